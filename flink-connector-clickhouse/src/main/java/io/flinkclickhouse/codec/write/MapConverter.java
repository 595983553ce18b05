package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.ArrayColumn;
import io.flinkclickhouse.codec.column.ColumnData;
import io.flinkclickhouse.codec.column.TupleColumn;
import io.flinkclickhouse.type.FlinkTypes;
import io.flinkclickhouse.type.TypeKind;
import org.apache.flink.table.types.logical.LogicalType;

/** MAP and MULTISET into Map. */
final class MapConverter extends Converter {

    private final ArrayColumn column;
    private final LogicalType keyType;
    private final Slot key;
    private final Slot value;
    private final Fields keys = new Fields();
    private final Fields values = new Fields();

    MapConverter(LogicalType source, ColumnData column, Converters rules) {
        if (column.type().kind() != TypeKind.MAP) {
            throw Misfit.needs(source, column.type(), "Map");
        }
        this.column = (ArrayColumn) column;
        this.keyType = FlinkTypes.elementType(source);
        TupleColumn entries = (TupleColumn) this.column.elements();
        this.key =
                rules.forMapKeys()
                        .slotAt(".keys", keyType, entries.field(0))
                        .refusingNull("NULL cannot be the key of a Map. Remove that entry.");
        this.value = rules.slotAt(".values", FlinkTypes.valueType(source), entries.field(1));
    }

    @Override
    void write(Fields in, int position) {
        in.openMap(position, keys, values);
        int size = keys.size();
        for (int i = 0; i < size; i++) {
            try {
                key.write(keys, i);
            } catch (Rejection e) {
                throw e.inside(".keys[" + (i + 1) + "]");
            }
            try {
                value.write(values, i);
            } catch (Rejection e) {
                throw e.inside("[" + Rejection.shorten(FlinkJson.of(keys, i, keyType)) + "]");
            }
        }
        column.endRow(size);
    }
}
