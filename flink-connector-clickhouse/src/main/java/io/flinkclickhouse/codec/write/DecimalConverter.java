package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.ColumnData;
import io.flinkclickhouse.codec.column.FixedColumn;
import io.flinkclickhouse.type.TypeKind;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.DecimalType;

/** DECIMAL into any Decimal, or into any integer if its scale is 0. */
final class DecimalConverter extends Converter {

    private final int precision;
    private final int scale;
    private final ExactNumbers numbers;

    DecimalConverter(DecimalType source, ColumnData column) {
        this.precision = source.getPrecision();
        this.scale = source.getScale();
        TypeKind kind = column.type().kind();
        if (kind != TypeKind.DECIMAL && !(kind.isInteger() && scale == 0)) {
            throw Misfit.needs(
                    source, column.type(), scale == 0 ? "a Decimal, Int or UInt type" : "Decimal");
        }
        this.numbers = new ExactNumbers((FixedColumn) column, scale);
    }

    @Override
    Verbatim verbatim() {
        return DecimalData.isCompact(precision) ? numbers.verbatim(Long.BYTES) : Verbatim.NONE;
    }

    @Override
    void write(Fields in, int position) {
        if (!in.isBinary()) {
            DecimalData value = in.getDecimal(position, precision, scale);
            // Nothing makes a source give its values the scale that it declares.
            if (value.isCompact() && value.scale() == scale) {
                numbers.append(value.toUnscaledLong());
            } else {
                numbers.append(value.toBigDecimal());
            }
        } else if (DecimalData.isCompact(precision)) {
            numbers.append(in.getBits(position, Long.BYTES));
        } else {
            numbers.append(
                    in.getWideDecimalHalf(position, false), in.getWideDecimalHalf(position, true));
        }
    }
}
