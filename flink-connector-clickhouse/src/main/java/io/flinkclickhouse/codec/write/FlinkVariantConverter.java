package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.ColumnData;
import io.flinkclickhouse.codec.column.StringColumn;
import io.flinkclickhouse.type.TypeKind;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.variant.Variant;
import org.jspecify.annotations.Nullable;

/**
 * Flink's VARIANT into JSON or String. This is the only class that names it, and it is loaded only
 * for a column of that type, which Flink before 2.1 cannot have.
 */
final class FlinkVariantConverter extends Converter {

    private final LogicalType source;
    private final StringColumn column;
    private final @Nullable JsonConverter json;

    FlinkVariantConverter(LogicalType source, ColumnData column, Converters rules) {
        if (!(column instanceof StringColumn)) {
            throw Misfit.needs(source, column.type(), "JSON or String");
        }
        this.source = source;
        this.column = (StringColumn) column;
        this.json =
                column.type().kind() == TypeKind.JSON
                        ? new JsonConverter(this.column, rules)
                        : null;
    }

    @Override
    void write(Fields in, int position) {
        Utf8Text.append(StringData.fromString(toJson(in.getObject(position, source))), column);
        if (json != null) {
            json.checkLastRow();
        }
    }

    static String toJson(Object variant) {
        return ((Variant) variant).toJson();
    }
}
