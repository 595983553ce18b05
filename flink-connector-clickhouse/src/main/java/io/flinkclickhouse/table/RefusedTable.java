package io.flinkclickhouse.table;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsTruncate;
import org.apache.flink.table.connector.source.ScanTableSource;

/**
 * Stands for a table with invalid options, and says so at the planner's first question. Were the
 * factory to throw instead, Flink would print every option, and with them a password in the URL.
 */
@Internal
public final class RefusedTable implements DynamicTableSink, SupportsTruncate, ScanTableSource {
    private final ValidationException refusal;

    public RefusedTable(ValidationException refusal) {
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
    public void executeTruncation() {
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
