package io.flinkclickhouse.source;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.io.GenericInputFormat;
import org.apache.flink.api.common.io.NonParallelInput;
import org.apache.flink.core.io.GenericInputSplit;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** The whole table as one split of Flink's older interface, which its full lookup cache needs. */
@Internal
public final class ScanInputFormat extends GenericInputFormat<RowData> implements NonParallelInput {
    private static final long serialVersionUID = 1L;

    private final Scan scan;
    private transient @Nullable ReaderSession session;
    private transient @Nullable SplitCursor cursor;
    private transient @Nullable RowBatch batch;

    public ScanInputFormat(Scan scan) {
        this.scan = scan;
    }

    @Override
    public void open(GenericInputSplit split) throws IOException {
        session = new ReaderSession(scan, 0);
        ScanPlan plan = session.plan();
        cursor =
                new SplitCursor(
                        plan,
                        new ScanSplit(
                                "all",
                                plan.signature(),
                                ScanSplit.WHOLE_TABLE,
                                List.of(),
                                List.of(),
                                Position.START));
        fetch();
    }

    private void fetch() throws IOException {
        batch = Objects.requireNonNull(cursor).next(Objects.requireNonNull(session).hosts());
    }

    @Override
    public boolean reachedEnd() {
        return batch == null;
    }

    @Override
    public RowData nextRecord(RowData reuse) throws IOException {
        RowBatch current = Objects.requireNonNull(batch);
        RowData row = Objects.requireNonNull(current.nextRecordFromSplit()).row();
        if (current.isExhausted()) {
            fetch();
        }
        return row;
    }

    @Override
    public void close() {
        if (cursor != null) {
            cursor.close();
        }
        if (session != null) {
            session.close();
        }
    }
}
