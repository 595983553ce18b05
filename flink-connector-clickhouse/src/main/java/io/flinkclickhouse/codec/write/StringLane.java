package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.NativeOutput;
import io.flinkclickhouse.codec.column.StringColumn;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.StringData;

/**
 * The strings of one column on the {@link Stage}. They wait in an array of their own, each after
 * its length, and a row's number is where its string ends.
 */
final class StringLane extends Lane {

    /** Longer strings are left to the slot, which minds the limit on a row's size. */
    private static final int LONGEST = 64 << 10;

    private static final VarHandle INTS =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private final StringColumn column;
    private final boolean text;

    /** The column's place among the stage's string columns. */
    private final int index;

    StringLane(Slot slot, StringConverter converter, int position, int index, int start) {
        super(slot, position, Integer.BYTES, start);
        this.column = converter.column();
        this.text = converter.takesText();
        this.index = index;
    }

    @Override
    List<Object> ownIdentity() {
        return List.of(text, index);
    }

    @Override
    FieldCopier fromBinary(int field, int arity) {
        int flags = flagsAt;
        int ends = valuesAt;
        int own = index;
        boolean nullFits = takesNull;
        int offset = wordOffset(field, arity);
        return (in, memory, base, waiting, row, strings) -> {
            boolean isNull = isNull(memory, base, field);
            if (isNull && !nullFits) {
                return FieldCopier.DECLINED;
            }
            setFlag(waiting, flags, row, isNull);
            long word = isNull ? Long.MIN_VALUE : (long) LONGS.get(memory, base + offset);
            int end = ends + row * Integer.BYTES;
            // The top bit marks up to seven bytes that lie in the word itself, beside their length.
            return word < 0
                    ? putShort(word, (int) (word >>> 56) & 0x7F, strings, own, waiting, end)
                    : put(
                            memory,
                            base + (int) (word >> 32),
                            (int) word,
                            strings,
                            own,
                            waiting,
                            end);
        };
    }

    @Override
    FieldCopier fromGetters(int field) {
        int flags = flagsAt;
        int ends = valuesAt;
        int own = index;
        boolean nullFits = takesNull;
        boolean isText = text;
        return (in, memory, base, waiting, row, strings) -> {
            boolean isNull = in.isNullAt(field);
            setFlag(waiting, flags, row, isNull);
            int end = ends + row * Integer.BYTES;
            if (isNull) {
                return nullFits ? putShort(0, 0, strings, own, waiting, end) : FieldCopier.DECLINED;
            } else if (isText) {
                return putText(in.getString(field), strings, own, waiting, end);
            }
            byte[] bytes = in.getBinary(field);
            return put(bytes, 0, bytes.length, strings, own, waiting, end);
        };
    }

    // Each of these puts one string after the last, and notes its end at waiting[end].

    private static long putText(
            StringData value, byte[][] strings, int own, byte[] waiting, int end) {
        byte[] latin1 = Utf8Text.latin1(value);
        if (latin1 != null && latin1.length <= LONGEST) {
            int start = start(waiting, end);
            byte[] target = room(strings, own, start, latin1.length + Integer.BYTES);
            int at = NativeOutput.putVarInt(target, start, latin1.length);
            if (AsciiStrings.copy(latin1, target, at)) {
                return noteEnd(start, at + latin1.length, waiting, end);
            }
        }
        return putEncoded(value, strings, own, waiting, end);
    }

    private static long putShort(
            long bytes, int length, byte[][] strings, int own, byte[] waiting, int end) {
        int start = start(waiting, end);
        LONGS.set(room(strings, own, start, Long.BYTES), start, (bytes << Byte.SIZE) | length);
        return noteEnd(start, start + 1 + length, waiting, end);
    }

    private static long put(
            byte[] source,
            int offset,
            int length,
            byte[][] strings,
            int own,
            byte[] waiting,
            int end) {
        if (length > LONGEST) {
            return FieldCopier.DECLINED;
        }
        int start = start(waiting, end);
        byte[] target = room(strings, own, start, length + Integer.BYTES);
        int at = NativeOutput.putVarInt(target, start, length);
        System.arraycopy(source, offset, target, at, length);
        return noteEnd(start, at + length, waiting, end);
    }

    private static long putEncoded(
            StringData value, byte[][] strings, int own, byte[] waiting, int end) {
        int length = Utf8Text.length(value);
        if (length < 0 || length > LONGEST) {
            return FieldCopier.DECLINED;
        }
        int start = start(waiting, end);
        byte[] target = room(strings, own, start, length + Integer.BYTES);
        int at = NativeOutput.putVarInt(target, start, length);
        Utf8Text.copy(value, target, at, length);
        return noteEnd(start, at + length, waiting, end);
    }

    /** Returns the lane's array, with room for {@code count} bytes and a long at {@code start}. */
    private static byte[] room(byte[][] strings, int own, int start, int count) {
        int needed = start + count + Long.BYTES;
        if (strings[own].length < needed) {
            strings[own] = Arrays.copyOf(strings[own], 2 * needed);
        }
        return strings[own];
    }

    private static int start(byte[] waiting, int end) {
        return (int) INTS.get(waiting, end - Integer.BYTES);
    }

    private static long noteEnd(int from, int to, byte[] waiting, int end) {
        INTS.set(waiting, end, to);
        return (long) to - from;
    }

    @Override
    void flushValues(byte[] waiting, byte[][] strings, int rows) {
        column.appendPacked(strings[index], waiting, valuesAt, rows);
    }
}
