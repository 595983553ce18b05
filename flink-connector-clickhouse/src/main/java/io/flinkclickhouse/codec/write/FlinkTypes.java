package io.flinkclickhouse.codec.write;

import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DistinctType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** What the codec needs to know of Flink's types, on every supported version of Flink. */
@Internal
public final class FlinkTypes {

    private FlinkTypes() {}

    /** The type behind any distinct types. */
    static LogicalType resolve(LogicalType type) {
        return type instanceof DistinctType ? resolve(((DistinctType) type).getSourceType()) : type;
    }

    /** By name, since Flink has no such constant before 2.1. */
    static boolean isVariant(LogicalType type) {
        return type.getTypeRoot().name().equals("VARIANT");
    }

    static boolean isRow(LogicalType type) {
        return type.is(LogicalTypeRoot.ROW) || type.is(LogicalTypeRoot.STRUCTURED_TYPE);
    }

    /** A map's value type, or the type of a multiset's counts. */
    static LogicalType valueType(LogicalType map) {
        return map instanceof MapType ? ((MapType) map).getValueType() : new IntType(false);
    }

    /** An array's or multiset's element type, or a map's key type. */
    static LogicalType elementType(LogicalType collection) {
        return resolve(collection.getChildren().get(0));
    }

    /** The field names of an array of rows; none for any other type. */
    public static List<String> elementFieldNames(LogicalType type) {
        LogicalType array = resolve(type);
        return array.is(LogicalTypeRoot.ARRAY) && isRow(elementType(array))
                ? LogicalTypeChecks.getFieldNames(elementType(array))
                : List.of();
    }
}
