package io.flinkclickhouse.codec.write.staging;

import io.flinkclickhouse.transport.format.LittleEndian;
import java.util.Arrays;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySection;
import org.apache.flink.table.data.binary.BinarySegmentUtils;

/**
 * The binary rows of a {@link StagingBuffer}, each copied whole. A row is only checked when it
 * comes. Its values are read later, one column at a time, in loops that do the same for each row.
 */
final class StagedBinaryRows {
    private final int[] starts = new int[StagingLayout.ROWS + 1];
    private byte[] bytes = StagedStringColumn.NO_BYTES;

    /** Where a row's first slot is, after its kind and its NULL bits. */
    private int firstSlot;

    /** Copies a row to the given place. All rows that wait together must have one arity. */
    void put(int row, BinarySection source, int arity) {
        int start = starts[row];
        int size = source.getSizeInBytes();
        int end = start + size;
        if (end > bytes.length) {
            bytes = Arrays.copyOf(bytes, end + end / 2);
        }
        starts[row + 1] = end;
        firstSlot = BinaryRowData.calculateBitSetWidthInBytes(arity);
        BinarySegmentUtils.copyToBytes(
                source.getSegments(), source.getOffset(), bytes, start, size);
    }

    /** Returns 1 if the field is NULL, else 0. A row begins with its kind, and then these bits. */
    int nullBit(int row, int position) {
        return (bytes[starts[row] + 1 + (position >>> 3)] >> (position & 7)) & 1;
    }

    boolean hasNullAmong(int row, long[] nullBits) {
        long found = 0;
        for (int i = 0; i < nullBits.length; i++) {
            found |= LittleEndian.getLong(bytes, starts[row] + i * Long.BYTES) & nullBits[i];
        }
        return found != 0;
    }

    /** Returns the field's eight bytes: its value, or the offset and the length of its value. */
    long slot(int row, int position) {
        return LittleEndian.getLong(bytes, starts[row] + firstSlot + position * Long.BYTES);
    }

    /** Where a row begins in {@link #bytes()}, which is where the row before it ends. */
    int start(int row) {
        return starts[row];
    }

    byte[] bytes() {
        return bytes;
    }
}
