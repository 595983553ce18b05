package io.flinkclickhouse.cdc.write;

import io.flinkclickhouse.cdc.config.PipelineSettings;
import io.flinkclickhouse.cdc.config.RoutedChange;
import io.flinkclickhouse.cdc.ddl.SchemaHistory;
import io.flinkclickhouse.cdc.ddl.SchemaLog;
import io.flinkclickhouse.cdc.ddl.TargetServers;
import io.flinkclickhouse.sink.commit.PendingBatch;
import io.flinkclickhouse.sink.spec.TableSpec;
import io.flinkclickhouse.sink.write.ClickHouseWriter;
import io.flinkclickhouse.sql.TableName;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.cdc.common.event.CreateTableEvent;
import org.apache.flink.cdc.common.event.DataChangeEvent;
import org.apache.flink.cdc.common.event.DropTableEvent;
import org.apache.flink.cdc.common.event.Event;
import org.apache.flink.cdc.common.event.SchemaChangeEvent;
import org.apache.flink.cdc.common.event.TableId;
import org.apache.flink.cdc.common.schema.Column;
import org.apache.flink.cdc.common.schema.Schema;
import org.apache.flink.cdc.common.utils.SchemaUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows each source table's schema, and passes its rows to the write engine. Every subtask gets
 * every schema change, after the DDL for it has run.
 */
final class EventWriter
        implements StatefulSinkWriter<Event, EventWriterState>,
                CommittingSinkWriter<Event, PendingBatch> {
    private static final Logger LOG = LoggerFactory.getLogger(EventWriter.class);

    private final PipelineSettings settings;
    private final ClickHouseWriter<RoutedChange> engine;
    private final TargetServers servers;

    /**
     * Whether this subtask keeps the registry and the schema log up to date, also for tables
     * without rows.
     */
    private final boolean reports;

    private final Map<TableId, Schema> schemas = new HashMap<>();
    private final Map<TableName, TableId> sources = new HashMap<>();
    private final Map<TableId, TableEvents> open = new HashMap<>();
    private final Set<TableName> dropped = new HashSet<>();

    /** How many steps of its {@link SchemaHistory} each table's stream has behind it. */
    private final Map<TableName, Integer> positions = new HashMap<>();

    private final UUID run;

    /** The table of the last row, which the next row most often has too. */
    private @Nullable TableEvents latest;

    EventWriter(
            PipelineSettings settings,
            ClickHouseWriter<RoutedChange> engine,
            int subtask,
            UUID run,
            Collection<EventWriterState> restored) {
        this.settings = settings;
        this.engine = engine;
        this.servers = new TargetServers(settings);
        this.reports = subtask == 0;
        this.run = run;
        restored.forEach(state -> dropped.addAll(state.droppedTables()));
        restored.forEach(state -> positions.putAll(state.positions()));
    }

    @Override
    public void write(Event event, Context context) throws IOException, InterruptedException {
        if (event instanceof DataChangeEvent) {
            TableId id = ((DataChangeEvent) event).tableId();
            if (latest == null || !latest.id().equals(id)) {
                TableEvents table = open.get(id);
                latest = table != null ? table : open(id);
            }
            latest.write((DataChangeEvent) event);
        } else if (event instanceof SchemaChangeEvent) {
            follow((SchemaChangeEvent) event);
        }
    }

    private void follow(SchemaChangeEvent event) throws IOException, InterruptedException {
        TableId id = event.tableId();
        TableName name = settings.nameOf(id);
        TableId other = sources.putIfAbsent(name, id);
        if (other != null && !other.equals(id)) {
            throw new IOException(
                    String.format(
                            "The source tables %s and %s would both become %s. Add a 'route' rule that gives one of them another name, or one that merges them.",
                            other, id, name));
        }
        // A CreateTableEvent may come at any time, and says what the schema is now.
        boolean announced = event instanceof CreateTableEvent;
        Schema schema = SchemaUtils.applySchemaChangeEvent(schemas.get(id), event);
        Schema previous = schemas.put(id, schema);
        if (schema.equals(previous) && announced) {
            return;
        }
        if (announced && settings.mayRenameOrDrop() && settings.accepts(name)) {
            locate(name, schema.getColumnNames());
        } else if (previous != null && !previous.getColumnNames().equals(schema.getColumnNames())) {
            positions.computeIfPresent(name, (table, position) -> position + 1);
        }
        open.remove(id);
        latest = null;
        engine.closeTable(name);
        if (event instanceof DropTableEvent) {
            dropped.add(name);
        } else if (reports && settings.accepts(name) && !dropped.contains(name)) {
            open(id);
        }
    }

    /** Finds the stream's place in the table's history, and tells the applier of it. */
    private void locate(TableName name, List<String> columns) throws IOException {
        SchemaLog log = servers.schemaLog(name);
        Integer restored = positions.get(name);
        int position =
                log.history().positionOf(columns, restored != null ? restored : log.originOf(run));
        positions.put(name, position);
        if (reports) {
            if (restored == null) {
                log.noteOrigin(run, position);
            }
            log.notePosition(columns, position);
        }
    }

    private TableEvents open(TableId id) throws IOException, InterruptedException {
        Schema schema =
                Objects.requireNonNull(
                        schemas.get(id), () -> "A row of " + id + " came before its schema.");
        TableName name = settings.nameOf(id);
        Map<String, String> namesNow =
                settings.accepts(name)
                        ? prepare(name, schema)
                        : SchemaHistory.unchanged(schema.getColumnNames());
        List<Column> columns = schema.getColumns();
        int[] kept =
                IntStream.range(0, columns.size())
                        .filter(i -> namesNow.containsKey(columns.get(i).getName()))
                        .toArray();
        TableSpec spec =
                settings.specOf(
                        name,
                        schema.copy(
                                Arrays.stream(kept)
                                        .mapToObj(columns::get)
                                        .map(column -> column.copy(namesNow.get(column.getName())))
                                        .collect(Collectors.toList())));
        TableEvents table =
                new TableEvents(
                        id, schema, spec, kept, engine.openTable(spec.route().orElseThrow()));
        open.put(id, table);
        return table;
    }

    /**
     * Sees that the table exists, and returns the name that each column of {@code schema} has in
     * it.
     */
    private Map<String, String> prepare(TableName name, Schema schema)
            throws IOException, InterruptedException {
        if (servers.find(name).isEmpty()) {
            if (dropped.contains(name)) {
                throw new IOException(
                        String.format(
                                "%s was dropped at the source, and has rows again. Flink CDC does not pass on the columns of a table that is created a second time. Start the pipeline again without its state, which copies the new table.",
                                name));
            }
            // A failover replays the rows from before a DROP TABLE, and then that event.
            servers.create(name, schema);
        }
        dropped.remove(name);
        Map<String, String> unchanged = SchemaHistory.unchanged(schema.getColumnNames());
        Map<String, String> now =
                settings.mayRenameOrDrop()
                        ? servers.schemaLog(name)
                                .history()
                                .namesNow(
                                        schema.getColumnNames(),
                                        positions.getOrDefault(name, SchemaHistory.UNKNOWN))
                        : unchanged;
        if (!now.equals(unchanged)) {
            LOG.warn(
                    "Rows of {} come with the columns {}, which it had before a rename or a drop. They are written as {} until those changes have come again.",
                    name,
                    schema.getColumnNames(),
                    now.values());
        }
        return now;
    }

    @Override
    public void flush(boolean endOfInput) throws IOException, InterruptedException {
        engine.flush(endOfInput);
    }

    @Override
    public Collection<PendingBatch> prepareCommit() {
        return engine.prepareCommit();
    }

    @Override
    public List<EventWriterState> snapshotState(long checkpointId) {
        return List.of(
                new EventWriterState(
                        engine.snapshotState(checkpointId).get(0), dropped, positions));
    }

    @Override
    public void close() {
        servers.close();
        engine.close();
    }
}
