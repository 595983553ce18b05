package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.ColumnData;
import io.flinkclickhouse.codec.column.FixedColumn;
import io.flinkclickhouse.type.TypeKind;
import org.apache.flink.table.types.logical.LogicalType;

/** BOOLEAN into Bool or UInt8. */
final class BooleanConverter extends Converter {

    private final FixedColumn column;

    BooleanConverter(LogicalType source, ColumnData column) {
        TypeKind kind = column.type().kind();
        if (kind != TypeKind.BOOL && kind != TypeKind.UINT8) {
            throw Misfit.needs(source, column.type(), "Bool or UInt8");
        }
        this.column = (FixedColumn) column;
    }

    @Override
    Verbatim verbatim() {
        return new Verbatim(1, 0, 1);
    }

    @Override
    void write(Fields in, int position) {
        column.append(in.getBoolean(position) ? 1 : 0);
    }
}
