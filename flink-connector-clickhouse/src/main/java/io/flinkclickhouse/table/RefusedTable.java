package io.flinkclickhouse.table;

import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.ScanTableSource;

/**
 * Stands for a table with invalid options, and says so at the planner's first question. Were the
 * factory to throw instead, Flink would print every option, and with them a password in the URL.
 */
final class RefusedTable implements DynamicTableSink, ScanTableSource {
    private final ValidationException refusal;

    RefusedTable(ValidationException refusal) {
        this.refusal = refusal;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        throw refusal;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        throw refusal;
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
        throw refusal;
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        throw refusal;
    }

    @Override
    public RefusedTable copy() {
        return this;
    }

    @Override
    public String asSummaryString() {
        throw refusal;
    }
}
