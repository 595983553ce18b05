package io.flinkclickhouse.codec;

import io.flinkclickhouse.codec.column.Arena;
import io.flinkclickhouse.codec.write.ColumnWriter;
import io.flinkclickhouse.codec.write.staging.StagingBuffer;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Encodes rows into one set of reusable columns. It copies every value, so the caller may reuse its
 * rows. One thread uses an encoder at a time.
 */
@Internal
public final class RowEncoder {

    /** The most memory that one row may take in the columns. */
    public static final int MAX_ROW_BYTES = 128 << 20;

    private final ColumnBinding[] bindings;
    private final ColumnWriter[] writers;
    private final int[] allColumns;
    private final Arena arena = new Arena();
    private final Arena scratch = new Arena();
    private final FieldWriter fieldWriter;
    private final StagingBuffer staging;

    /** The indexes of the columns that the staging buffer does not serve. */
    private final int[] unstagedColumns;

    private int rows;

    /** Creates an encoder. No binding may have a {@link ColumnBinding#typeMismatch()}. */
    public RowEncoder(String tableLabel, List<ColumnBinding> bindings, ZoneId serverZone) {
        this(tableLabel, bindings, serverZone, count -> {});
    }

    /**
     * Creates an encoder that tells {@code clampedDates} how many values of a row it has clamped.
     */
    public RowEncoder(
            String tableLabel,
            List<ColumnBinding> bindings,
            ZoneId serverZone,
            LongConsumer clampedDates) {
        this.bindings = bindings.toArray(new ColumnBinding[0]);
        this.fieldWriter =
                new FieldWriter(
                        tableLabel, this.bindings, serverZone, arena, scratch, clampedDates);
        this.writers = fieldWriter.writers();
        this.allColumns = IntStream.range(0, writers.length).toArray();
        int[] positions = bindings.stream().mapToInt(ColumnBinding::field).toArray();
        LogicalType[] types =
                bindings.stream().map(ColumnBinding::flinkType).toArray(LogicalType[]::new);

        this.staging = new StagingBuffer(writers, positions, types);
        this.unstagedColumns = staging.unstagedColumns();
        scratch.allow(MAX_ROW_BYTES);
    }

    /**
     * Appends a row.
     *
     * @throws BadValueException if a value does not fit; the columns are then as they were
     */
    public void append(RowData row) {
        append(row, false);
    }

    /**
     * Appends a deleted row, in which only the key must fit: other values fall back to defaults.
     */
    public void appendTombstone(RowData row) {
        append(row, true);
    }

    private void append(RowData row, boolean tombstone) {
        long stagedBytes = staging.read(row);
        if (stagedBytes < 0 || stagedBytes > MAX_ROW_BYTES) {
            flushStaged();
            fieldWriter.write(row, allColumns, rows, tombstone, MAX_ROW_BYTES);
        } else {
            if (unstagedColumns.length > 0) {
                fieldWriter.write(
                        row, unstagedColumns, rows, tombstone, MAX_ROW_BYTES - stagedBytes);
            }
            if (!staging.keep(stagedBytes)) {
                flushStaged();
            }
        }
        rows++;
    }

    /** Moves the staged rows into their columns, which must precede any direct use of those. */
    private void flushStaged() {
        arena.allowAny();
        staging.flush();
    }

    /** Appends rows of an encoder that has the same bindings. */
    public void appendRows(RowEncoder from, int fromRow, int toRow) {
        Objects.checkFromToIndex(fromRow, toRow, from.rows);
        from.flushStaged();
        flushStaged();
        for (int i = 0; i < writers.length; i++) {
            writers[i].column().appendRange(from.writers[i].column(), fromRow, toRow);
        }
        rows += toRow - fromRow;
    }

    public int rows() {
        return rows;
    }

    /** The memory that the rows occupy. This call flushes the staging buffer. */
    public long bytes() {
        flushStaged();
        return arena.used();
    }

    /** An upper bound of {@link #bytes}, which is cheap enough to ask for after each row. */
    public long mostBytes() {
        return arena.used() + staging.mostBytes();
    }

    /** The memory that is held, in use or not. */
    public long capacity() {
        return arena.capacity() + scratch.capacity() + staging.capacity();
    }

    /** Makes room for about {@code factor} times the rows that it has. */
    public void reserveTimes(double factor) {
        flushStaged();
        arena.reserveTimes(factor);
    }

    /** Keeps the first {@code count} rows. */
    public void truncate(int count) {
        Objects.checkFromToIndex(0, count, rows);
        flushStaged();
        for (ColumnWriter writer : writers) {
            writer.column().truncate(count);
        }
        rows = count;
    }

    /** Drops all rows and keeps the memory for the next ones. */
    public void clear() {
        staging.clear();
        arena.clear();
        rows = 0;
    }

    /** A view of the rows, valid until the next change. */
    public Block block() {
        flushStaged();
        Map<String, Column> columns = new LinkedHashMap<>();
        for (int i = 0; i < writers.length; i++) {
            columns.put(bindings[i].name(), new Column(writers[i].column()));
        }
        return new Block(columns, rows);
    }
}
