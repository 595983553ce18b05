package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.ColumnData;
import io.flinkclickhouse.codec.column.FixedColumn;
import io.flinkclickhouse.codec.column.NullableColumn;
import io.flinkclickhouse.codec.write.scalar.StringConverter;
import io.flinkclickhouse.codec.write.value.ColumnConverter;
import io.flinkclickhouse.codec.write.value.DirectCopyRange;
import io.flinkclickhouse.codec.write.value.FieldCursor;
import io.flinkclickhouse.codec.write.value.InvalidValueException;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Writes values that may be NULL to one column, which may also be an array's elements or a tuple's
 * field. It handles NULL itself, and gives all other values to its {@link ColumnConverter}.
 */
@Internal
public final class ColumnWriter {

    private final ColumnData column;
    private final @Nullable NullableColumn nullable;
    private final ColumnConverter converter;
    private final @Nullable String nullRefusal;
    private final @Nullable FixedColumn directCopyTarget;

    ColumnWriter(
            ColumnData column,
            @Nullable NullableColumn nullable,
            ColumnConverter converter,
            @Nullable String nullRefusal) {
        this.column = column;
        this.nullable = nullable;
        this.converter = converter;
        this.nullRefusal = nullRefusal;
        this.directCopyTarget =
                converter.directCopyRange() == DirectCopyRange.NONE
                        ? null
                        : (FixedColumn) (nullable == null ? column : nullable.values());
    }

    /** Returns a writer of the same column for which NULL makes a bad row, with this reason. */
    public ColumnWriter refusingNull(String reason) {
        return new ColumnWriter(column, nullable, converter, reason);
    }

    public ColumnData column() {
        return column;
    }

    public DirectCopyRange directCopyRange() {
        return converter.directCopyRange();
    }

    /**
     * The column that takes the values of the {@link #directCopyRange()}; null if there are none.
     */
    public @Nullable FixedColumn directCopyTarget() {
        return directCopyTarget;
    }

    public @Nullable StringConverter stringConverter() {
        return converter instanceof StringConverter ? (StringConverter) converter : null;
    }

    public @Nullable NullableColumn nullable() {
        return nullable;
    }

    public boolean refusesNull() {
        return nullRefusal != null;
    }

    public void write(FieldCursor in, int position) {
        if (in.isNull(position)) {
            writeNull();
        } else {
            if (nullable != null) {
                nullable.appendPresent();
            }
            converter.write(in, position);
        }
    }

    /**
     * Writes as one range the first elements of an array, as far as they need neither converting
     * nor refusing, and returns how many those are. The caller writes the others.
     */
    int writeLeading(FieldCursor elements) {
        if (nullable != null || !(converter instanceof StringConverter)) {
            return 0;
        }
        StringConverter strings = (StringConverter) converter;
        return strings.takesText() ? elements.copyLeadingTexts(strings.column()) : 0;
    }

    private void writeNull() {
        if (nullRefusal == null) {
            column.appendDefault();
        } else {
            throw new InvalidValueException(nullRefusal);
        }
    }
}
