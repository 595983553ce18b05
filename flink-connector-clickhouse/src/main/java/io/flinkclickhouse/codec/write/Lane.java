package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.NullableColumn;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;

/**
 * One column's part of the {@link Stage}'s array: a NULL flag for each row if the column has them,
 * and then a number for each row.
 */
abstract class Lane {

    /** The field that feeds the column. */
    final int position;

    final int valuesAt;

    private final int flagsAt;
    private final @Nullable NullableColumn nullable;
    private final boolean takesNull;
    private final int columnWidth;

    Lane(Slot slot, int position, int columnWidth, int start) {
        this.position = position;
        this.nullable = slot.nullable();
        this.takesNull = nullable != null && !slot.refusesNull();
        this.columnWidth = columnWidth;
        this.flagsAt = start;
        // There is room for a number before the first row's.
        this.valuesAt = start + (nullable == null ? 0 : Stage.ROWS) + 1;
    }

    /** Where the next lane may start. */
    final int end() {
        return valuesAt + Stage.ROWS;
    }

    /** What a row takes in the column, apart from the bytes of a string. */
    final int bytesPerRow() {
        return columnWidth + (nullable == null ? 0 : 1);
    }

    /** Writes the code that copies a field of a row into this lane. */
    abstract void copy(CopierCode code, int field);

    /** Writes the code that sets the field's flag, and then takes one of two ways. */
    final void branchOnNull(CopierCode code, int field, Runnable present, Runnable absent) {
        if (!takesNull) {
            code.declineIfNull(field);
            setFlag(code, 0);
            present.run();
            return;
        }
        Label isNull = new Label();
        Label end = new Label();
        code.jumpIfNull(field, isNull);
        setFlag(code, 0);
        present.run();
        code.out.goTo(end);
        code.out.mark(isNull);
        setFlag(code, 1);
        absent.run();
        code.out.mark(end);
    }

    private void setFlag(CopierCode code, long flag) {
        if (nullable != null) {
            code.setWaiting(flagsAt, () -> code.out.push(flag));
        }
    }

    /** Moves the first {@code rows} rows into the column. */
    final void flush(long[] waiting, int rows) {
        if (nullable != null) {
            nullable.flags().appendAll(waiting, flagsAt, rows);
        }
        flushValues(waiting, rows);
    }

    abstract void flushValues(long[] waiting, int rows);
}
