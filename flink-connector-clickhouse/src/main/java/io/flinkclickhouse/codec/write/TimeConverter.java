package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.ColumnData;
import io.flinkclickhouse.codec.column.FixedColumn;
import io.flinkclickhouse.type.TypeKind;
import org.apache.flink.table.types.logical.LogicalType;

/** TIME into Time64 or Time, or into Int32 or Int64 as milliseconds. */
final class TimeConverter extends Converter {

    private final FixedColumn column;
    private final Ticks ticks;
    private final boolean key;

    TimeConverter(LogicalType source, ColumnData column, boolean key) {
        TypeKind kind = column.type().kind();
        boolean millis = kind == TypeKind.INT32 || kind == TypeKind.INT64;
        if (!millis && kind != TypeKind.TIME && kind != TypeKind.TIME64) {
            throw Misfit.needs(source, column.type(), "Time64, Time, Int32 or Int64");
        }
        this.column = (FixedColumn) column;
        this.ticks = new Ticks(millis ? Ticks.MILLI_DIGITS : column.type().scale());
        this.key = key;
    }

    @Override
    void write(Fields in, int position) {
        // No range check: an int of milliseconds is under 597 hours, and Time holds 999.
        int millis = (int) in.getInteger(position, Integer.BYTES);
        if (key && !ticks.isExact(millis, 0)) {
            throw Ticks.roundedKey(FlinkJson.time(millis), column.type());
        }
        column.append(ticks.of(millis, 0));
    }
}
