package io.flinkclickhouse.codec;

import static io.flinkclickhouse.codec.RowEncoder.MAX_ROW_BYTES;

import io.flinkclickhouse.codec.column.Arena;
import io.flinkclickhouse.codec.write.Fields;
import io.flinkclickhouse.codec.write.JoinedRows;
import io.flinkclickhouse.codec.write.Rejection;
import io.flinkclickhouse.codec.write.Slot;
import org.apache.flink.table.data.RowData;

/** Writes a row field by field through its slots, and says which column refused it. */
final class FieldWriter {
    private final String tableLabel;
    private final ColumnBinding[] bindings;
    private final Slot[] slots;
    private final int[] positions;
    private final Arena arena;
    private final Fields fields = new Fields();

    FieldWriter(
            String tableLabel,
            ColumnBinding[] bindings,
            Slot[] slots,
            int[] positions,
            Arena arena) {
        this.tableLabel = tableLabel;
        this.bindings = bindings;
        this.slots = slots;
        this.positions = positions;
        this.arena = arena;
    }

    /**
     * Adds a value to some columns that have {@code rows} each, in at most {@code room} bytes.
     *
     * @throws BadValueException if one does not fit; the columns are then as they were
     */
    void write(RowData row, int[] columns, int rows, boolean tombstone, long room) {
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
                    writeOrDefault(column, position, rows);
                } else {
                    slots[column].write(fields, position);
                }
            } catch (RuntimeException e) {
                for (int written : columns) {
                    slots[written].column().truncate(rows);
                }
                throw explain(column, e);
            }
        }
    }

    private void writeOrDefault(int column, int position, int rows) {
        Slot slot = slots[column];
        // The arrays of a flattened Nested must be equally long, so all are left empty.
        if (bindings[column].isFlattened()
                || fields.isNull(position)
                || !tryWrite(slot, position, rows)) {
            arena.allowAny();
            slot.column().appendDefault();
        }
        // So that no value here can use up the room that the key needs.
        arena.allow(MAX_ROW_BYTES);
    }

    private boolean tryWrite(Slot slot, int position, int rows) {
        try {
            slot.write(fields, position);
            return true;
        } catch (Rejection | Arena.LimitExceeded e) {
            slot.column().truncate(rows);
            return false;
        }
    }

    private RuntimeException explain(int column, RuntimeException failure) {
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
}
