package io.flinkclickhouse.sink.config;

import org.apache.flink.annotation.PublicEvolving;

/** What the sink does about its table when a job starts. */
@PublicEvolving
public enum InitMode {
    /** Expects the table, and creates nothing. */
    DEFAULT,

    /** Creates the table if it is missing. */
    CREATE_IF_NOT_EXISTS,

    /**
     * Swaps the table for an empty one, once per fresh submission; never on failover or restore.
     */
    REPLACE
}
