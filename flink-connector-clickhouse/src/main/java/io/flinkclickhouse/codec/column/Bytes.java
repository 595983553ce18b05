package io.flinkclickhouse.codec.column;

import static org.apache.flink.util.Preconditions.checkState;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing array of little-endian values. */
final class Bytes {

    /** Spare room after the last value, so that any value can be read or written as one long. */
    private static final int SLACK = Long.BYTES;

    private static final int MAX_CAPACITY = Integer.MAX_VALUE - 16;
    private static final int MIN_CAPACITY = 64;
    private static final byte[] EMPTY = new byte[0];
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private final Arena arena;
    private byte[] array = EMPTY;
    private int size;

    Bytes(Arena arena) {
        this.arena = arena;
    }

    /** The backing array, which {@link #extend} may replace. */
    byte[] array() {
        return array;
    }

    int size() {
        return size;
    }

    /** Adds {@code count} bytes of unspecified content, and returns where they start. */
    int extend(long count) {
        arena.take(count);
        int start = size;
        if (start + count + SLACK > array.length) {
            grow(start + count + SLACK);
        }
        size = start + (int) count;
        return start;
    }

    private void grow(long needed) {
        checkState(
                needed <= MAX_CAPACITY,
                "One column of a batch has outgrown 2 GiB. Lower 'sink.buffer-flush.max-size'.");
        long wanted = Math.max(Math.max(needed, MIN_CAPACITY), array.length * 3L / 2);
        array = Arrays.copyOf(array, (int) Math.min(wanted, MAX_CAPACITY));
    }

    /** Appends the low {@code width} bytes of a value; at most eight. */
    void append(long value, int width) {
        arena.take(width);
        int start = size;
        if (array.length - start < Long.BYTES + SLACK) {
            grow((long) start + Long.BYTES + SLACK);
        }
        setLong(start, value);
        size = start + width;
    }

    void append(byte[] source, int offset, int length) {
        int start = extend(length);
        System.arraycopy(source, offset, array, start, length);
    }

    void append(ByteBuffer source, long length) {
        if (length < 0 || length > source.remaining()) {
            throw new BufferUnderflowException();
        }
        int start = extend(length);
        source.get(array, start, (int) length);
    }

    long getLong(int offset) {
        return (long) LONGS.get(array, offset);
    }

    void setLong(int offset, long value) {
        LONGS.set(array, offset, value);
    }

    int getInt(int offset) {
        return (int) INTS.get(array, offset);
    }

    /** Whether no byte from this offset to the end has its top bit set. */
    boolean isAscii(int from) {
        long seen = 0;
        int at = from;
        for (; size - at > Long.BYTES; at += Long.BYTES) {
            seen |= getLong(at);
        }
        if (at < size) {
            seen |= getLong(at) << (64 - 8 * (size - at));
        }
        return (seen & 0x8080808080808080L) == 0;
    }

    long hash(int from, int to) {
        long hash = (long) to - from;
        int at = from;
        for (; to - at > Long.BYTES; at += Long.BYTES) {
            hash = ColumnData.mix(hash, getLong(at));
        }
        return at == to ? hash : ColumnData.mix(hash, getLong(at) << (64 - 8 * (to - at)));
    }

    /** Drops everything past {@code newSize}, if there is anything. */
    void truncate(int newSize) {
        if (newSize < size) {
            arena.giveBack(size - newSize);
            size = newSize;
        }
    }

    void release() {
        truncate(0);
        array = EMPTY;
    }
}
