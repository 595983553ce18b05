package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.ArrayColumn;
import io.flinkclickhouse.codec.column.ColumnData;
import io.flinkclickhouse.type.FlinkTypes;
import io.flinkclickhouse.type.TypeKind;
import java.util.function.Function;
import org.apache.flink.table.types.logical.LogicalType;

/** ARRAY into Array, Nested and the geo types that are arrays. */
final class ArrayConverter extends Converter {

    private final ArrayColumn column;
    private final Slot element;
    private final Fields elements = new Fields();

    private ArrayConverter(
            LogicalType source, ColumnData column, Function<ColumnData, Slot> element) {
        if (!(column instanceof ArrayColumn) || column.type().kind() == TypeKind.MAP) {
            throw Misfit.needs(source, column.type(), "Array, Nested or a geo type");
        }
        this.column = (ArrayColumn) column;
        try {
            this.element = element.apply(this.column.elements());
        } catch (Misfit e) {
            throw e.inside("[]");
        }
    }

    static Converter of(LogicalType source, ColumnData column, Converters rules) {
        LogicalType element = FlinkTypes.elementType(source);
        return new ArrayConverter(source, column, elements -> rules.slot(element, elements));
    }

    /** Writes only one field of each of the array's rows. */
    static Converter ofMember(
            LogicalType source, String member, ColumnData column, Converters rules) {
        LogicalType row = FlinkTypes.elementType(source);
        return new ArrayConverter(
                source, column, elements -> RowConverter.ofMember(row, member, elements, rules));
    }

    @Override
    void write(Fields in, int position) {
        in.openArray(position, elements);
        int size = elements.size();
        for (int i = 0; i < size; i++) {
            try {
                element.write(elements, i);
            } catch (Rejection e) {
                throw e.inside("[" + (i + 1) + "]");
            }
        }
        column.endRow(size);
    }
}
