package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.ColumnData;
import io.flinkclickhouse.codec.column.FixedColumn;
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
    private final @Nullable FixedColumn verbatimTarget;

    private final int width;
    private final long lowest;
    private final long highest;

    Slot(
            ColumnData column,
            @Nullable NullableColumn nullable,
            Converter converter,
            @Nullable String nullRefusal) {
        this.column = column;
        this.nullable = nullable;
        this.converter = converter;
        this.nullRefusal = nullRefusal;
        Verbatim verbatim = converter.verbatim();
        this.verbatimTarget =
                verbatim == Verbatim.NONE
                        ? null
                        : (FixedColumn) (nullable == null ? column : nullable.values());
        this.width = verbatim.width;
        this.lowest = verbatim.lowest;
        this.highest = verbatim.highest;
    }

    /** The same slot, in which NULL makes a bad row for this reason. */
    public Slot refusingNull(String reason) {
        return new Slot(column, nullable, converter, reason);
    }

    public ColumnData column() {
        return column;
    }

    Verbatim verbatim() {
        return converter.verbatim();
    }

    /** The column that takes the {@link #verbatim()} values, if there are any. */
    @Nullable FixedColumn verbatimTarget() {
        return verbatimTarget;
    }

    @Nullable StringConverter stringConverter() {
        return converter instanceof StringConverter ? (StringConverter) converter : null;
    }

    @Nullable NullableColumn nullable() {
        return nullable;
    }

    boolean refusesNull() {
        return nullRefusal != null;
    }

    public void write(Fields in, int position) {
        if (in.isNull(position)) {
            writeNull();
        } else {
            if (nullable != null) {
                nullable.appendPresent();
            }
            writeValue(in, position);
        }
    }

    private void writeNull() {
        if (nullRefusal == null) {
            column.appendDefault();
        } else {
            throw new Rejection(nullRefusal);
        }
    }

    private void writeValue(Fields in, int position) {
        if (verbatimTarget != null && in.isBinary()) {
            long bits = in.getBits(position, width);
            if (bits >= lowest && bits <= highest) {
                verbatimTarget.append(bits);
                return;
            }
        }
        // A type test that is predicted costs a fraction of a call that has many targets.
        if (converter instanceof StringConverter) {
            ((StringConverter) converter).write(in, position);
        } else if (converter instanceof IntegerConverter) {
            ((IntegerConverter) converter).write(in, position);
        } else if (converter instanceof FloatConverter) {
            ((FloatConverter) converter).write(in, position);
        } else if (converter instanceof TimestampConverter) {
            ((TimestampConverter) converter).write(in, position);
        } else if (converter instanceof DecimalConverter) {
            ((DecimalConverter) converter).write(in, position);
        } else {
            converter.write(in, position);
        }
    }
}
