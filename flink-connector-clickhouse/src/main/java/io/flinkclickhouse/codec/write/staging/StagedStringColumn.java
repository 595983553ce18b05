package io.flinkclickhouse.codec.write.staging;

import static java.util.Objects.requireNonNull;

import io.flinkclickhouse.codec.column.Latin1;
import io.flinkclickhouse.codec.column.NativeOutput;
import io.flinkclickhouse.codec.column.StringColumn;
import io.flinkclickhouse.codec.write.ColumnWriter;
import io.flinkclickhouse.codec.write.scalar.StringConverter;
import io.flinkclickhouse.codec.write.value.FieldCursor;
import io.flinkclickhouse.codec.write.value.Utf8Text;
import io.flinkclickhouse.transport.format.LittleEndian;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;

/**
 * A staged String column. Strings from getters are collected in a small array, each after its
 * length, and the staged number of a row is the offset at which its string ends. Writing them
 * straight into the column would spare a copy, but miss the cache for each string once rows go to
 * many tables.
 */
final class StagedStringColumn extends StagedColumn {

    /**
     * The result for a declined row. It is so far below zero that adding sizes leaves it negative.
     */
    static final long DECLINED = -(1L << 40);

    /** Marks the end offset of a Latin-1 string, which is valid UTF-8 only if it is ASCII. */
    private static final long LATIN1 = 1L << Integer.SIZE;

    /** Longer strings are left to the column writer, which enforces the limit on a row's size. */
    private static final int MAX_STRING_BYTES = 64 << 10;

    /** Room for a string's length. */
    private static final int MARGIN = Integer.BYTES;

    /** The empty string in a binary row. */
    private static final long EMPTY_SLOT = Long.MIN_VALUE;

    static final byte[] NO_BYTES = {};

    /** The place of the column's array among those of all string columns. */
    private final int array;

    private final boolean text;

    StagedStringColumn(int index, ColumnWriter writer, int position, int start, int array) {
        super(index, writer, position, Integer.BYTES, start);
        this.array = array;
        this.text = converterOf(writer).takesText();
    }

    private static StringConverter converterOf(ColumnWriter writer) {
        return requireNonNull(writer.stringConverter());
    }

    @Override
    List<Object> valueTraits() {
        return List.of(array, text);
    }

    /** Appends the field of binary rows that have been checked. */
    void flush(StagedBinaryRows in, long[] staged, int rows, ColumnWriter writer) {
        stageSlots(in, rows, EMPTY_SLOT, staged);
        flushFlags(staged, rows, writer);
        StringColumn column = converterOf(writer).column();
        for (int row = 0; row < rows; row++) {
            FieldCursor.copyString(in.bytes(), in.start(row), staged[valuesAt + row], column);
        }
    }

    /** Stages the string through the row's getter, and returns its size. */
    long stage(RowData in, long[] staged, byte[][] strings, int row) {
        boolean isNull = in.isNullAt(position);
        if (!stageFlag(isNull, staged, row)) {
            return DECLINED;
        }
        if (isNull || !text) {
            byte[] bytes = isNull ? NO_BYTES : in.getBinary(position);
            return put(bytes, 0, staged, strings, row);
        }
        StringData value = in.getString(position);
        byte[] latin1 = Utf8Text.latin1(value);
        return latin1 != null
                ? put(latin1, LATIN1, staged, strings, row)
                : putEncoded(value, staged, strings, row);
    }

    private long put(byte[] source, long mark, long[] staged, byte[][] strings, int row) {
        int length = source.length;
        if (length > MAX_STRING_BYTES) {
            return DECLINED;
        }
        int start = (int) staged[valuesAt + row - 1];
        byte[] target = withRoom(strings, start, length);
        int at = NativeOutput.putVarInt(target, start, length);
        staged[valuesAt + row] = mark | (at + length);
        System.arraycopy(source, 0, target, at, length);
        return (long) at + length - start;
    }

    private long putEncoded(StringData value, long[] staged, byte[][] strings, int row) {
        int length = Utf8Text.length(value);
        if (length < 0 || length > MAX_STRING_BYTES) {
            return DECLINED;
        }
        int start = (int) staged[valuesAt + row - 1];
        byte[] target = withRoom(strings, start, length);
        int at = NativeOutput.putVarInt(target, start, length);
        Utf8Text.copy(value, target, at, length);
        staged[valuesAt + row] = (long) at + length;
        return (long) at + length - start;
    }

    /** Returns the array, with room for one more string from {@code start} on. */
    private byte[] withRoom(byte[][] strings, int start, int length) {
        int needed = start + length + MARGIN;
        if (needed > strings[array].length) {
            strings[array] = Arrays.copyOf(strings[array], needed + needed / 2);
        }
        return strings[array];
    }

    /** Appends the staged rows. One ASCII test for all of them costs far less than one for each. */
    void flush(long[] staged, byte[][] arrays, int rows, ColumnWriter writer) {
        flushFlags(staged, rows, writer);
        StringColumn column = converterOf(writer).column();
        byte[] strings = arrays[array];
        int end = (int) staged[valuesAt + rows - 1];
        if (!LittleEndian.isAscii(strings, 0, end) && needsEncoding(staged, strings, rows)) {
            encode(staged, strings, rows, column);
        } else {
            column.appendAll(strings, staged, valuesAt, rows);
        }
    }

    /** Whether any Latin-1 string is not ASCII. Other high bytes are UTF-8, or long lengths. */
    private boolean needsEncoding(long[] staged, byte[] strings, int rows) {
        for (int at = valuesAt; at < valuesAt + rows; at++) {
            if (staged[at] >= LATIN1
                    && !LittleEndian.isAscii(
                            strings,
                            StringColumn.afterLength(strings, (int) staged[at - 1]),
                            (int) staged[at])) {
                return true;
            }
        }
        return false;
    }

    /** Appends the strings one by one, since Latin-1 text grows as UTF-8. */
    private void encode(long[] staged, byte[] strings, int rows, StringColumn column) {
        for (int at = valuesAt; at < valuesAt + rows; at++) {
            int from = StringColumn.afterLength(strings, (int) staged[at - 1]);
            if (staged[at] >= LATIN1) {
                Latin1.append(strings, from, (int) staged[at], column);
            } else {
                column.append(strings, from, (int) staged[at]);
            }
        }
    }
}
