package io.flinkclickhouse.sink.config;

import org.apache.flink.annotation.PublicEvolving;

/** What happens to a row that does not fit the table, or that the server rejects. */
@PublicEvolving
public enum BadRowPolicy {
    /** The job fails, and names the column and the value. */
    FAIL,

    /** The row goes to the dead-letter table; the rest of its batch is stored. */
    DEAD_LETTER,

    /** The row is counted, logged at a limited rate, and dropped. */
    SKIP
}
