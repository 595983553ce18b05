package io.flinkclickhouse.codec.write;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.StringData;

/**
 * The methods by which a generated {@link RowCopier} puts a string on the {@link Shelf}. Each notes
 * a word in {@code numbers[at]}, and returns the most bytes that the string takes with its length.
 *
 * <ul>
 *   <li>A negative word holds up to seven bytes itself, as in a binary row.
 *   <li>A length marked as Latin-1 is that of {@code strings[at]}, the array inside a Java string.
 *       That never changes, so it need not be copied.
 *   <li>Any other length is that of a copy in {@code strings[at + 1]}, which is reused.
 * </ul>
 */
@Internal
public final class ShelfSteps {
    /** Enough for the length of any string on a shelf. */
    private static final long LENGTH_BYTES = 3;

    private ShelfSteps() {}

    public static long putLatin1(byte[] text, byte[][] strings, long[] numbers, int at) {
        strings[at] = text;
        numbers[at] = CopierSteps.LATIN1 | text.length;
        return LENGTH_BYTES + text.length;
    }

    public static long putBytes(byte[] bytes, byte[][] strings, long[] numbers, int at) {
        return put(bytes, 0, bytes.length, strings, numbers, at);
    }

    public static long putFromRow(
            byte[] memory, int base, long word, byte[][] strings, long[] numbers, int at) {
        if (word >= 0) {
            return put(memory, base + (int) (word >> 32), (int) word, strings, numbers, at);
        }
        numbers[at] = word;
        return Long.BYTES;
    }

    public static long putEncoded(StringData value, byte[][] strings, long[] numbers, int at) {
        int length = Utf8Text.length(value);
        if (length < 0 || length > Shelf.MOST_ROW_BYTES) {
            return RowCopier.DECLINED;
        }
        Utf8Text.copy(value, room(length, strings, at + 1), 0, length);
        numbers[at] = length;
        return LENGTH_BYTES + length;
    }

    private static long put(
            byte[] source, int offset, int length, byte[][] strings, long[] numbers, int at) {
        if (length > Shelf.MOST_ROW_BYTES) {
            return RowCopier.DECLINED;
        }
        numbers[at] = length;
        System.arraycopy(source, offset, room(length, strings, at + 1), 0, length);
        return LENGTH_BYTES + length;
    }

    private static byte[] room(int length, byte[][] strings, int at) {
        byte[] room = strings[at];
        if (room == null || room.length < length) {
            room = new byte[length + (length >> 1)];
            strings[at] = room;
        }
        return room;
    }
}
