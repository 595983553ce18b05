package io.flinkclickhouse.benchmarks;

/** The kinds of table that are written, each shaped as the sink would create it. */
enum Layout {
    APPEND("append", "", "", "MergeTree ORDER BY id"),
    NULL("append", "", "", "Null"),
    HISTORY(
            "stream-of-changes",
            ", time Int64, diff Int8",
            ", toInt64(1767225600000) AS time, sign AS diff",
            "MergeTree ORDER BY tuple()"),
    SNAPSHOT(
            "snapshot",
            ", version UInt64, is_deleted UInt8",
            ", toUInt64(1767225600000000000 + change) AS version, toUInt8(0) AS is_deleted",
            "ReplacingMergeTree(version, is_deleted) ORDER BY id");

    final String sinkMode;
    final String extraColumns;
    final String extraValues;
    final String engine;

    Layout(String sinkMode, String extraColumns, String extraValues, String engine) {
        this.sinkMode = sinkMode;
        this.extraColumns = extraColumns;
        this.extraValues = extraValues;
        this.engine = engine;
    }

    boolean storesRetractions() {
        return this == HISTORY;
    }
}
