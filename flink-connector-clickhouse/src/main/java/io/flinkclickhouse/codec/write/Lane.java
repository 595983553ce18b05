package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.NullableColumn;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * One column's part of the {@link Stage}'s array: a NULL flag for each row if the column has them,
 * and then a number for each row.
 *
 * <p>Its copiers serve every stage of the same columns. So they capture only numbers, which {@link
 * #identity} must all tell, and never the lane.
 */
abstract class Lane {

    static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** Stands for {@link #flagsAt} in a column without flags. */
    private static final int NO_FLAGS = -1;

    /** The field that feeds the column. */
    final int position;

    final int flagsAt;
    final int valuesAt;
    final boolean takesNull;

    /** The bytes of each number. */
    final int width;

    private final @Nullable NullableColumn nullable;
    private final int columnWidth;

    Lane(Slot slot, int position, int columnWidth, int start) {
        this.position = position;
        this.nullable = slot.nullable();
        this.takesNull = nullable != null && !slot.refusesNull();
        this.columnWidth = columnWidth;
        this.width = Math.min(columnWidth, Long.BYTES);
        this.flagsAt = nullable == null ? NO_FLAGS : start;
        // The number before the first row is always zero.
        this.valuesAt = start + (nullable == null ? 0 : Stage.ROWS) + Long.BYTES;
    }

    /** Where the next lane may start. Each number is written as a long, whatever its width. */
    final int end() {
        return valuesAt + Stage.ROWS * width + Long.BYTES;
    }

    /** What a row takes in the column, apart from the bytes of a string. */
    final int bytesPerRow() {
        return columnWidth + (nullable == null ? 0 : 1);
    }

    /** Lanes of one identity have copiers that do the same. */
    final List<Object> identity() {
        return List.of(position, flagsAt, valuesAt, takesNull, width, ownIdentity());
    }

    abstract List<Object> ownIdentity();

    /** Returns a copier that reads a field from the bytes of a binary row. */
    abstract FieldCopier fromBinary(int field, int arity);

    /** Returns a copier that reads a field of any other row. */
    abstract FieldCopier fromGetters(int field);

    /** Moves the first {@code rows} rows into the column. */
    final void flush(byte[] waiting, byte[][] strings, int rows) {
        if (nullable != null) {
            nullable.flags().appendPacked(waiting, flagsAt, rows);
        }
        flushValues(waiting, strings, rows);
    }

    abstract void flushValues(byte[] waiting, byte[][] strings, int rows);

    static void setFlag(byte[] waiting, int flagsAt, int row, boolean isNull) {
        if (flagsAt != NO_FLAGS) {
            waiting[flagsAt + row] = (byte) (isNull ? 1 : 0);
        }
    }

    /** A binary row begins with a byte for its kind, and then a bit for each field. */
    static boolean isNull(byte[] memory, int base, int field) {
        return (memory[base + 1 + (field >>> 3)] & (1 << (field & 7))) != 0;
    }

    /** Where a binary row has its eight bytes for a field. */
    static int wordOffset(int field, int arity) {
        return BinaryRowData.calculateBitSetWidthInBytes(arity) + field * Long.BYTES;
    }
}
