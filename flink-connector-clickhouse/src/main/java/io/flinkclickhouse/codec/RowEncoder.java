package io.flinkclickhouse.codec;

import io.flinkclickhouse.codec.column.Arena;
import io.flinkclickhouse.codec.column.ColumnData;
import io.flinkclickhouse.codec.write.Misfit;
import io.flinkclickhouse.codec.write.Shelf;
import io.flinkclickhouse.codec.write.Slot;
import io.flinkclickhouse.codec.write.Stage;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Turns rows into one set of reusable columns. It copies all it needs, so rows may be reused. One
 * thread uses it at a time.
 */
@Internal
public final class RowEncoder {

    /** The most memory that one row may take in the columns. */
    public static final int MAX_ROW_BYTES = 128 << 20;

    /** The most that converted values may take before the held rows must be released. */
    private static final int MOST_HELD_BYTES = 4 << 20;

    private final ColumnBinding[] bindings;
    private final Slot[] slots;
    private final int[] allSlots;
    private final Arena arena = new Arena();
    private final Arena scratch = new Arena();
    private final FieldWriter writer;
    private final Stage stage;

    /** The slots that neither the stage nor the shelf serves. */
    private final int[] otherSlots;

    private @Nullable Shelf shelf;
    private long heldBytes;
    private int rows;

    /** The bindings must have no {@link ColumnBinding#misfit()}. */
    public RowEncoder(String tableLabel, List<ColumnBinding> bindings, ZoneId serverZone) {
        this.bindings = bindings.toArray(new ColumnBinding[0]);
        this.slots =
                bindings.stream()
                        .map(each -> slot(tableLabel, each, serverZone))
                        .toArray(Slot[]::new);
        this.allSlots = IntStream.range(0, slots.length).toArray();
        this.writer = new FieldWriter(tableLabel, this.bindings, slots, positions(), arena);
        this.stage = new Stage(slots, positions(), flinkTypes());
        this.otherSlots = stage.otherSlots();
        scratch.allow(MAX_ROW_BYTES);
    }

    private int[] positions() {
        return Arrays.stream(bindings).mapToInt(ColumnBinding::field).toArray();
    }

    private LogicalType[] flinkTypes() {
        return Arrays.stream(bindings).map(ColumnBinding::flinkType).toArray(LogicalType[]::new);
    }

    private Slot slot(String tableLabel, ColumnBinding binding, ZoneId serverZone) {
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
            writer.write(row, allSlots, rows, tombstone, MAX_ROW_BYTES);
        } else {
            if (otherSlots.length > 0) {
                writer.write(row, otherSlots, rows, tombstone, MAX_ROW_BYTES - staged);
            }
            if (!stage.keep(staged)) {
                settle();
            }
        }
        rows++;
    }

    /** Whether {@link #hold} may be called, which is unless a key's values must be converted. */
    public boolean canHold() {
        return Arrays.stream(otherSlots).noneMatch(slot -> bindings[slot].key());
    }

    /**
     * Checks a row and holds it back on the {@link Shelf}, where a later row of its key may replace
     * it. Held rows must be {@link #release released} before the columns are used in any other way.
     *
     * @return false if the row is declined, and must be appended after a release
     * @throws BadValueException if a value does not fit; no row is replaced then
     */
    public boolean hold(RowData row, boolean tombstone) {
        Shelf onto = shelf();
        long bytes = onto.read(row);
        if (bytes < 0 || heldBytes > MOST_HELD_BYTES) {
            return false;
        }
        // Converting a value is what checks it, so these columns get every row until the release.
        if (otherSlots.length > 0) {
            long before = arena.used();
            writer.write(row, otherSlots, rows + onto.taken(), tombstone, MAX_ROW_BYTES - bytes);
            heldBytes += arena.used() - before;
        }
        onto.keep(bytes);
        return true;
    }

    /** How many rows were held since the last release, replaced or not. */
    public int held() {
        return shelf == null ? 0 : shelf.taken();
    }

    private Shelf shelf() {
        if (shelf == null) {
            shelf = new Shelf(slots, positions(), flinkTypes(), slot -> bindings[slot].key());
        }
        return shelf;
    }

    /** Appends the rows that are still held, and returns as {@link Shelf#release} does. */
    public int[] release() {
        settle();
        int taken = held();
        int[] released = shelf().release();
        if (released.length < taken) {
            thinOtherSlots(Arrays.stream(released).map(place -> rows + place).toArray());
        }
        heldBytes = 0;
        rows += released.length;
        return released;
    }

    /** Of the values past {@link #rows}, keeps these. */
    private void thinOtherSlots(int[] kept) {
        for (int slot : otherSlots) {
            ColumnData column = slots[slot].column();
            ColumnData values = column.select(kept, kept.length);
            column.truncate(rows);
            column.appendRange(values, 0, kept.length);
        }
    }

    /** Brings all columns to the same length, for whatever is to use them directly. */
    private void settle() {
        arena.allowAny();
        stage.flush();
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
        return arena.used() + stage.mostBytes() + (shelf == null ? 0 : shelf.mostBytes());
    }

    /** The memory that is held, in use or not. */
    public long capacity() {
        return arena.capacity() + scratch.capacity() + shelfCapacity();
    }

    /** The part of the {@link #capacity} that serves to hold rows back. */
    public long shelfCapacity() {
        return shelf == null ? 0 : shelf.capacity();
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
