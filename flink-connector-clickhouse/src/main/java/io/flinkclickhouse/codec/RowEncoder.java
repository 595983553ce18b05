package io.flinkclickhouse.codec;

import io.flinkclickhouse.codec.column.Arena;
import io.flinkclickhouse.codec.write.Fields;
import io.flinkclickhouse.codec.write.JoinedRows;
import io.flinkclickhouse.codec.write.Misfit;
import io.flinkclickhouse.codec.write.Rejection;
import io.flinkclickhouse.codec.write.Slot;
import io.flinkclickhouse.codec.write.Stage;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Turns rows into one set of reusable columns. It copies all it needs, so rows may be reused. One
 * thread uses it at a time.
 */
@Internal
public final class RowEncoder {

    /** The most memory that one row may take in the columns. */
    public static final int MAX_ROW_BYTES = 128 << 20;

    private final String tableLabel;
    private final ColumnBinding[] bindings;
    private final Slot[] slots;
    private final int[] positions;
    private final int[] allSlots;
    private final Arena arena = new Arena();
    private final Arena scratch = new Arena();
    private final Fields fields = new Fields();
    private final Stage stage;
    private final boolean hasOtherSlots;
    private int rows;

    /** The bindings must have no {@link ColumnBinding#misfit()}. */
    public RowEncoder(String tableLabel, List<ColumnBinding> bindings, ZoneId serverZone) {
        this.tableLabel = tableLabel;
        this.bindings = bindings.toArray(new ColumnBinding[0]);
        this.positions = bindings.stream().mapToInt(ColumnBinding::field).toArray();
        this.slots = bindings.stream().map(each -> slot(each, serverZone)).toArray(Slot[]::new);
        this.allSlots = IntStream.range(0, slots.length).toArray();
        this.stage =
                new Stage(
                        slots,
                        positions,
                        bindings.stream()
                                .map(ColumnBinding::flinkType)
                                .toArray(LogicalType[]::new));
        this.hasOtherSlots = stage.otherSlots().length > 0;
        scratch.allow(MAX_ROW_BYTES);
    }

    private Slot slot(ColumnBinding binding, ZoneId serverZone) {
        try {
            return binding.slot(arena, scratch, serverZone);
        } catch (Misfit e) {
            throw new IllegalArgumentException(
                    "Table " + tableLabel + ", column " + binding.name() + ": " + e.describe(), e);
        }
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
        long staged = stage.read(row);
        if (staged < 0 || staged > MAX_ROW_BYTES) {
            settle();
            write(row, allSlots, tombstone, MAX_ROW_BYTES);
        } else {
            if (hasOtherSlots) {
                write(row, stage.otherSlots(), tombstone, MAX_ROW_BYTES - staged);
            }
            if (!stage.keep(staged)) {
                settle();
            }
        }
        rows++;
    }

    /** Brings all columns to the same length, for whatever is to use them directly. */
    private void settle() {
        arena.allowAny();
        stage.flush();
    }

    /** Writes some of a row's fields through their slots, in at most {@code room} bytes. */
    private void write(RowData row, int[] columns, boolean tombstone, long room) {
        boolean joined = JoinedRows.isJoined(row);
        if (!joined) {
            fields.pointTo(row);
        }
        arena.allow(room);
        for (int column : columns) {
            try {
                int position =
                        joined
                                ? JoinedRows.locate(row, positions[column], fields)
                                : positions[column];
                if (tombstone && !bindings[column].key()) {
                    writeOrDefault(column, position);
                } else {
                    slots[column].write(fields, position);
                }
            } catch (RuntimeException e) {
                throw rollBack(column, e);
            }
        }
    }

    private void writeOrDefault(int column, int position) {
        Slot slot = slots[column];
        // The arrays of a flattened Nested must be equally long, so all are left empty.
        if (bindings[column].isFlattened()
                || fields.isNull(position)
                || !tryWrite(slot, position)) {
            arena.allowAny();
            slot.column().appendDefault();
        }
        // So that no value here can use up the room that the key needs.
        arena.allow(MAX_ROW_BYTES);
    }

    private boolean tryWrite(Slot slot, int position) {
        try {
            slot.write(fields, position);
            return true;
        } catch (Rejection | Arena.LimitExceeded e) {
            slot.column().truncate(rows);
            return false;
        }
    }

    private RuntimeException rollBack(int column, RuntimeException failure) {
        truncate(rows);
        if (failure instanceof Rejection) {
            Rejection rejection = (Rejection) failure;
            return new BadValueException(
                    tableLabel, bindings[column].name() + rejection.path(), rejection.reason());
        }
        if (failure instanceof Arena.LimitExceeded) {
            return new BadValueException(
                    tableLabel,
                    bindings[column].name(),
                    "this value takes the row past "
                            + (MAX_ROW_BYTES >> 20)
                            + " MiB, which is the limit for one row. Split it over several rows.");
        }
        return failure;
    }

    /** Appends rows of an encoder that has the same bindings. */
    public void appendRows(RowEncoder from, int fromRow, int toRow) {
        Objects.checkFromToIndex(fromRow, toRow, from.rows);
        from.settle();
        settle();
        for (int i = 0; i < slots.length; i++) {
            slots[i].column().appendRange(from.slots[i].column(), fromRow, toRow);
        }
        rows += toRow - fromRow;
    }

    public int rows() {
        return rows;
    }

    /** The memory that the rows occupy. Asking moves the waiting ones into their columns. */
    public long bytes() {
        settle();
        return arena.used();
    }

    /** No less than {@link #bytes}, and cheap enough to ask for after each row. */
    public long mostBytes() {
        return arena.used() + stage.mostBytes();
    }

    /** The memory that is held, in use or not. */
    public long capacity() {
        return arena.capacity() + scratch.capacity();
    }

    /**
     * Takes at once the memory that an encoder of the same bindings has grown to. Another thread
     * may be reading that one.
     */
    public void reserveLike(RowEncoder other) {
        settle();
        arena.reserveLike(other.arena);
    }

    /** Keeps the first {@code count} rows. */
    public void truncate(int count) {
        Objects.checkFromToIndex(0, count, rows);
        settle();
        for (Slot slot : slots) {
            slot.column().truncate(count);
        }
        rows = count;
    }

    /** Drops all rows and keeps the memory for the next ones. */
    public void clear() {
        stage.clear();
        arena.clear();
        rows = 0;
    }

    /** A view of the rows, valid until the next change. */
    public Block block() {
        settle();
        Map<String, Column> columns = new LinkedHashMap<>();
        for (int i = 0; i < slots.length; i++) {
            columns.put(bindings[i].name(), new Column(slots[i].column()));
        }
        return new Block(columns, rows);
    }
}
