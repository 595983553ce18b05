package io.flinkclickhouse.sink.config;

import org.apache.flink.annotation.PublicEvolving;

/** How rows for a Distributed table reach its shards. */
@PublicEvolving
public enum ShardRouting {
    /** Through the Distributed table, which forwards them. */
    DISTRIBUTED,
    /** Straight into the local tables, each row where the Distributed table would put it. */
    DIRECT
}
