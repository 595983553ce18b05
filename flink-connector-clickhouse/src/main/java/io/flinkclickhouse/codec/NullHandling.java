package io.flinkclickhouse.codec;

import org.apache.flink.annotation.Internal;

/** What becomes of a NULL where the ClickHouse type has none. In a key it is always refused. */
@Internal
public enum NullHandling {
    /** It makes a bad row. */
    REFUSE,

    /** The type's default is written: zero, or an empty string, array or map. */
    TYPE_DEFAULT,

    /**
     * The column is sent as Nullable, and the server computes its DEFAULT expression. Where the
     * type cannot be Nullable, it makes a bad row. NULLs further inside take their type's default.
     */
    SERVER_DEFAULT
}
