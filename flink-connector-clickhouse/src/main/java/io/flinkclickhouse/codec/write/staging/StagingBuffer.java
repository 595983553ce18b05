package io.flinkclickhouse.codec.write.staging;

import io.flinkclickhouse.codec.write.ColumnWriter;
import io.flinkclickhouse.codec.write.value.DirectCopyRange;
import java.util.Arrays;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySection;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * The fast path for a row's strings and for the values in a {@link DirectCopyRange}. The values of
 * a row that has getters, and the end offset of each string, are collected in a small array. A
 * binary row is copied whole. The values move to their columns many rows at a time, which costs a
 * fraction of growing every column for every row. The buffer only takes a row or declines it: the
 * column writers do all converting and refusing.
 */
@Internal
public final class StagingBuffer {

    private static final int MAX_BYTES = 128 << 10;
    private static final int MAX_BINARY_ROW_BYTES = 64 << 10;
    private static final int NOT_BINARY = -1;

    private final StagingLayout layout;
    private final ColumnWriter[] writers;
    private final long[] staged;

    /** The staged bytes of each string column. */
    private final byte[][] strings;

    private final StagedBinaryRows binaryRows = new StagedBinaryRows();

    /**
     * The arity of the staged rows if they are binary, else {@link #NOT_BINARY}. A row of another
     * form is declined while any rows wait.
     */
    private int form;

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
                + binaryRows.bytes().length
                + Arrays.stream(strings).mapToLong(array -> array.length).sum();
    }

    /** The indexes of the columns that the caller must write itself. */
    public int[] unstagedColumns() {
        return layout.unstagedColumns;
    }

    /** An upper bound of the staged rows' bytes in their columns, where Latin-1 text may double. */
    public long mostBytes() {
        return form == NOT_BINARY ? 2 * bytes : bytes;
    }

    /**
     * Reads a row, and returns its size, or a negative number if the row is declined. The row
     * counts only after {@link #keep}. Until it is flushed, Latin-1 text counts a byte for each
     * char, and a binary row counts all its bytes.
     */
    public long read(RowData row) {
        int arity = row.getArity();
        boolean binary = row instanceof BinarySection && BinaryRowData.LITTLE_ENDIAN;
        int rowForm = binary ? arity : NOT_BINARY;
        if (arity <= layout.lastPosition || (rowForm != form && rows > 0)) {
            return StagedStringColumn.DECLINED;
        }
        form = rowForm;
        return layout.bytesPerRow + (binary ? readBytes((BinarySection) row) : readFields(row));
    }

    private long readBytes(BinarySection row) {
        if (row.getSizeInBytes() > MAX_BINARY_ROW_BYTES) {
            return StagedStringColumn.DECLINED;
        }
        binaryRows.put(rows, row, form);
        if (binaryRows.hasNullAmong(rows, layout.refusedNulls)) {
            return StagedStringColumn.DECLINED;
        }
        for (StagedFixedColumn column : layout.boundedColumns) {
            if (!column.isInRange(binaryRows, rows)) {
                return StagedStringColumn.DECLINED;
            }
        }
        return row.getSizeInBytes();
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
        if (rows > 0 && form == NOT_BINARY) {
            flushFields();
        } else if (rows > 0) {
            flushBytes();
        }
        clear();
    }

    private void flushFields() {
        for (StagedFixedColumn column : layout.fixedColumns) {
            column.flush(staged, rows, writers[column.index]);
        }
        for (StagedStringColumn column : layout.stringColumns) {
            column.flush(staged, strings, rows, writers[column.index]);
        }
    }

    private void flushBytes() {
        for (StagedFixedColumn column : layout.fixedColumns) {
            column.flush(binaryRows, staged, rows, writers[column.index]);
        }
        for (StagedStringColumn column : layout.stringColumns) {
            column.flush(binaryRows, staged, rows, writers[column.index]);
        }
    }

    /** Drops the staged rows. */
    public void clear() {
        rows = 0;
        bytes = 0;
    }
}
