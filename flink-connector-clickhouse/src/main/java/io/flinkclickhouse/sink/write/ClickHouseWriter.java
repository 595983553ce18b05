package io.flinkclickhouse.sink.write;

import io.flinkclickhouse.sink.commit.PendingBatch;
import io.flinkclickhouse.sink.config.RoutedTable;
import io.flinkclickhouse.sql.TableName;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;

/** Adapts a {@link WriteEngine} to Flink's sink interfaces. */
@Internal
public final class ClickHouseWriter<T>
        implements StatefulSinkWriter<T, WriterState>, CommittingSinkWriter<T, PendingBatch> {
    private final WriteEngine<T> engine;

    public ClickHouseWriter(WriteEngine<T> engine) {
        this.engine = engine;
    }

    @Override
    public void write(T element, Context context) throws IOException, InterruptedException {
        engine.write(element);
    }

    /**
     * Prepares a table, and describes it in the registry. The result takes that table's elements
     * without routing each, until {@link #closeTable}. If the table's name is refused, they are bad
     * rows.
     */
    public ElementWriter<T> openTable(RoutedTable table) throws IOException, InterruptedException {
        return engine.openTable(table);
    }

    /** Sends the table's rows, and forgets the table. Its next row prepares it again. */
    public void closeTable(TableName name) throws IOException, InterruptedException {
        engine.closeTable(name);
    }

    @Override
    public void flush(boolean endOfInput) throws IOException, InterruptedException {
        engine.flush(endOfInput);
    }

    @Override
    public Collection<PendingBatch> prepareCommit() {
        return engine.drainPendingBatches();
    }

    @Override
    public List<WriterState> snapshotState(long checkpointId) {
        return List.of(engine.checkpoint());
    }

    @Override
    public void close() {
        engine.close();
    }
}
