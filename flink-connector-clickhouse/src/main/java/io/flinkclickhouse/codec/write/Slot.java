package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.ColumnData;
import io.flinkclickhouse.codec.column.NullableColumn;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** A place for a value that may be NULL: a column, an array's elements, a tuple's field. */
@Internal
public final class Slot {

    private final ColumnData column;
    private final @Nullable NullableColumn nullable;
    private final Converter converter;
    private final @Nullable String nullRefusal;

    Slot(
            ColumnData column,
            @Nullable NullableColumn nullable,
            Converter converter,
            @Nullable String nullRefusal) {
        this.column = column;
        this.nullable = nullable;
        this.converter = converter;
        this.nullRefusal = nullRefusal;
    }

    /** The same slot, in which NULL makes a bad row for this reason. */
    public Slot refusingNull(String reason) {
        return new Slot(column, nullable, converter, reason);
    }

    public ColumnData column() {
        return column;
    }

    public void write(Fields in, int position) {
        if (!in.isNull(position)) {
            if (nullable != null) {
                nullable.appendPresent();
            }
            converter.write(in, position);
        } else if (nullRefusal == null) {
            column.appendDefault();
        } else {
            throw new Rejection(nullRefusal);
        }
    }
}
