package io.flinkclickhouse.codec.write.staging;

import io.flinkclickhouse.codec.column.NullableColumn;
import io.flinkclickhouse.codec.write.ColumnWriter;
import java.util.List;

/**
 * One column's part of the {@link StagingBuffer}'s array: a run with a number for each row, after a
 * run of NULL flags if the column is Nullable. It holds no values itself.
 */
abstract class StagedColumn {
    /** The column's place among the table's column writers. */
    final int index;

    /** The field that feeds the column. */
    final int position;

    final int valuesAt;
    private final int flagsAt;
    private final boolean nullable;
    private final boolean takesNull;
    private final int columnWidth;

    StagedColumn(int index, ColumnWriter writer, int position, int columnWidth, int start) {
        this.index = index;
        this.position = position;
        this.nullable = writer.nullable() != null;
        this.takesNull = nullable && !writer.refusesNull();
        this.columnWidth = columnWidth;
        this.flagsAt = start;
        this.valuesAt = nullable ? start + StagingLayout.STRIDE : start;
    }

    /** Returns all that sets this column apart. Columns with equal traits stage rows alike. */
    final List<Object> traits() {
        return List.of(index, position, flagsAt, nullable, takesNull, columnWidth, valueTraits());
    }

    /** Returns the subclass's part of the {@link #traits}. */
    abstract List<Object> valueTraits();

    /** The bytes that a row takes in the column, apart from the bytes of a string. */
    final int bytesPerRow() {
        return columnWidth + (nullable ? 1 : 0);
    }

    /** Stages a row's NULL flag, and returns false if the row is declined. */
    final boolean stageFlag(boolean isNull, long[] staged, int row) {
        if (nullable) {
            staged[flagsAt + row] = isNull ? 1 : 0;
        }
        return takesNull || !isNull;
    }

    final boolean takesNull() {
        return takesNull;
    }

    /** Stages the NULL flags of binary rows, and their slots, with {@code ifNull} for a NULL. */
    final void stageSlots(StagedBinaryRows in, int rows, long ifNull, long[] staged) {
        for (int row = 0; row < rows; row++) {
            staged[valuesAt + row] = in.slot(row, position);
        }
        if (nullable) {
            for (int row = 0; row < rows; row++) {
                // Where NULLs come at random, a branch would cost more than all the rest.
                long flag = in.nullBit(row, position);
                staged[flagsAt + row] = flag;
                staged[valuesAt + row] = (staged[valuesAt + row] & (flag - 1)) | (ifNull & -flag);
            }
        }
    }

    /** Moves the flags of the first {@code rows} staged rows into the writer's column. */
    final void flushFlags(long[] numbers, int rows, ColumnWriter writer) {
        NullableColumn column = writer.nullable();
        if (column != null) {
            column.flags().appendAll(numbers, flagsAt, rows);
        }
    }

    /** Where the next column starts in the array. */
    final int end() {
        return valuesAt + StagingLayout.STRIDE;
    }
}
