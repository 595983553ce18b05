package io.flinkclickhouse.codec.read;

import io.flinkclickhouse.type.ClickHouseType;
import io.flinkclickhouse.type.TypeKind;
import java.io.IOException;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.variant.BinaryVariantInternalBuilder;

/** Reads JSON text as Flink's VARIANT. Must not be loaded before Flink 2.1. */
final class VariantConversion {
    private VariantConversion() {}

    static Conversion of(ClickHouseType type, LogicalType target) {
        if (type.kind() != TypeKind.JSON && type.kind() != TypeKind.STRING) {
            throw MisfitException.ofTypes(type, target);
        }
        return (column, row, out, position) -> {
            String json =
                    TextConversions.utf8(column, column.start(row), column.end(row)).toString();
            try {
                out.writeVariant(position, BinaryVariantInternalBuilder.parseJson(json, false));
            } catch (IOException | RuntimeException e) {
                throw new MisfitException(
                        "a value is not JSON that VARIANT can hold (" + e.getMessage() + ")");
            }
        };
    }
}
