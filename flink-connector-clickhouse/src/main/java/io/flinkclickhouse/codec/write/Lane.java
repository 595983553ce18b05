package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.NullableColumn;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;

/**
 * One column's part of an array of numbers, the {@link Stage}'s or the {@link Shelf}'s: a number
 * for each row, and a NULL flag too if the column has them.
 */
abstract class Lane {

    /** The field that feeds the column. */
    final int position;

    final int valuesAt;

    private final int flagsAt;
    private final @Nullable NullableColumn nullable;
    private final boolean takesNull;
    private final int columnWidth;

    Lane(Slot slot, int position, int columnWidth, Places places) {
        this.position = position;
        this.nullable = slot.nullable();
        this.takesNull = nullable != null && !slot.refusesNull();
        this.columnWidth = columnWidth;
        this.flagsAt = nullable == null ? 0 : places.next();
        this.valuesAt = places.next();
    }

    /** The place of the NULL flags, if there are any. */
    final IntStream flagPlaces() {
        return nullable == null ? IntStream.empty() : IntStream.of(flagsAt);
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
            code.setNumber(flagsAt, () -> code.out.push(flag));
        }
    }

    /** Moves the flags of a stage's first {@code rows} rows into the column. */
    final void flushFlags(long[] numbers, int rows) {
        if (nullable != null) {
            nullable.flags().appendAll(numbers, flagsAt, rows);
        }
    }

    /** Moves the flag of the row that starts at {@code row} of a shelf into the column. */
    final void releaseFlag(long[] numbers, int row) {
        if (nullable != null) {
            nullable.flags().append(numbers[row + flagsAt]);
        }
    }
}
