package io.flinkclickhouse.codec.write.staging;

import io.flinkclickhouse.codec.write.ColumnWriter;
import io.flinkclickhouse.codec.write.value.DirectCopyRange;
import io.flinkclickhouse.codec.write.value.FieldCursor;
import io.flinkclickhouse.transport.format.LittleEndian;
import java.util.Arrays;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySection;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * The fast path for a row's strings and for the values in a {@link DirectCopyRange}. The values,
 * and the end offset of each string, are collected in a small array. They move to their columns
 * many rows at a time, which costs a fraction of growing every column for every row. The buffer
 * only takes a row or declines it: the column writers do all converting and refusing.
 */
@Internal
public final class StagingBuffer {

    private static final int MAX_BYTES = 128 << 10;

    private final StagingLayout layout;
    private final ColumnWriter[] writers;
    private final long[] staged;

    /** The staged bytes of each string column. */
    private final byte[][] strings;

    private final FieldCursor copies = new FieldCursor();
    private int rows;
    private long bytes;

    /** Creates the buffer. The three arrays have one entry for each column. */
    public StagingBuffer(ColumnWriter[] writers, int[] positions, LogicalType[] types) {
        this.layout = StagingLayout.of(writers, positions, types);
        this.writers = writers;
        this.staged = new long[layout.numbers];
        this.strings = new byte[layout.stringColumns.length][];
        Arrays.fill(strings, StagedStringColumn.NO_BYTES);
    }

    /** Returns the memory that the buffer itself takes. */
    public long capacity() {
        return (long) Long.BYTES * staged.length
                + Arrays.stream(strings).mapToLong(array -> array.length).sum();
    }

    /** The indexes of the columns that the caller must write itself. */
    public int[] unstagedColumns() {
        return layout.unstagedColumns;
    }

    /** An upper bound of the staged rows' bytes in their columns, where Latin-1 text may double. */
    public long mostBytes() {
        return 2 * bytes;
    }

    /**
     * Reads a row, and returns its size, or a negative number if the row is declined. The row
     * counts only after {@link #keep}. Latin-1 text counts a byte for each char until it is
     * flushed.
     */
    public long read(RowData row) {
        if (row.getArity() <= layout.lastPosition) {
            return StagedStringColumn.DECLINED;
        }
        return layout.bytesPerRow + (FieldCursor.isBinary(row) ? readBytes(row) : readFields(row));
    }

    private long readBytes(RowData row) {
        byte[] memory = copies.bytes((BinarySection) row);
        int base = FieldCursor.offset((BinarySection) row);
        int slots = base + BinaryRowData.calculateBitSetWidthInBytes(row.getArity());
        for (StagedFixedColumn column : layout.fixedColumns) {
            if (!column.stage(
                    isNull(memory, base, column), slot(memory, slots, column), staged, rows)) {
                return StagedStringColumn.DECLINED;
            }
        }
        long size = 0;
        for (StagedStringColumn column : layout.stringColumns) {
            size +=
                    column.stage(
                            isNull(memory, base, column),
                            slot(memory, slots, column),
                            memory,
                            base,
                            staged,
                            strings,
                            rows);
        }
        return size;
    }

    /** A binary row begins with a byte for its kind, and then a bit for each field. */
    private static boolean isNull(byte[] memory, int base, StagedColumn column) {
        return (memory[base + 1 + (column.position >>> 3)] & (1 << (column.position & 7))) != 0;
    }

    private static long slot(byte[] memory, int slots, StagedColumn column) {
        return LittleEndian.getLong(memory, slots + column.position * Long.BYTES);
    }

    private long readFields(RowData row) {
        for (StagedFixedColumn column : layout.fixedColumns) {
            if (!column.stage(row, staged, rows)) {
                return StagedStringColumn.DECLINED;
            }
        }
        long size = 0;
        for (StagedStringColumn column : layout.stringColumns) {
            size += column.stage(row, staged, strings, rows);
        }
        return size;
    }

    /** Keeps the row that was just read, and tells whether there is room for another. */
    public boolean keep(long rowBytes) {
        bytes += rowBytes;
        return ++rows < StagingLayout.ROWS && bytes < MAX_BYTES;
    }

    /** Moves the staged rows into their columns. */
    public void flush() {
        if (rows > 0) {
            for (StagedFixedColumn column : layout.fixedColumns) {
                column.flush(staged, rows, writers[column.index]);
            }
            for (StagedStringColumn column : layout.stringColumns) {
                column.flush(staged, strings, rows, writers[column.index]);
            }
        }
        clear();
    }

    /** Drops the staged rows. */
    public void clear() {
        rows = 0;
        bytes = 0;
    }
}
