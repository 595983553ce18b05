package io.flinkclickhouse.codec.read;

import io.flinkclickhouse.type.ClickHouseType;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** A type or a value that a Flink type cannot hold. Whoever knows the column's name adds it. */
@Internal
public final class MisfitException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    MisfitException(String reason) {
        super(reason);
    }

    static MisfitException ofTypes(ClickHouseType type, LogicalType target) {
        return new MisfitException(type + " cannot be read as " + target.asSummaryString());
    }

    static MisfitException ofValue(Object value, LogicalType target) {
        return new MisfitException(
                "the value " + value + " does not fit " + target.asSummaryString());
    }

    /** Why it does not fit, as part of a sentence. */
    public String reason() {
        return String.valueOf(getMessage());
    }
}
