package io.flinkclickhouse.sink.write;

import io.flinkclickhouse.codec.BadValueException;
import io.flinkclickhouse.sink.batch.Batch;
import io.flinkclickhouse.sink.batch.BatchPipeline;
import io.flinkclickhouse.sink.batch.BatchPool;
import io.flinkclickhouse.sink.batch.Batcher;
import io.flinkclickhouse.sink.batch.BlockOutput;
import io.flinkclickhouse.sink.batch.HeapShare;
import io.flinkclickhouse.sink.batch.OpenBatchBudget;
import io.flinkclickhouse.sink.batch.UnroutedLetters;
import io.flinkclickhouse.sink.batch.WriterCounters;
import io.flinkclickhouse.sink.block.DeadLetters;
import io.flinkclickhouse.sink.block.SealedBlock;
import io.flinkclickhouse.sink.commit.Ledger;
import io.flinkclickhouse.sink.commit.PendingBatch;
import io.flinkclickhouse.sink.commit.PendingBatchWriter;
import io.flinkclickhouse.sink.commit.WriterIdentity;
import io.flinkclickhouse.sink.config.BadRowPolicy;
import io.flinkclickhouse.sink.config.JobSubmission;
import io.flinkclickhouse.sink.config.RoutedTable;
import io.flinkclickhouse.sink.config.RoutingSettings;
import io.flinkclickhouse.sink.config.WriterSettings;
import io.flinkclickhouse.sink.input.ChangeReader;
import io.flinkclickhouse.sink.input.ChangeRouter;
import io.flinkclickhouse.sink.prepare.RegistryWriter;
import io.flinkclickhouse.sink.prepare.TablePreparer;
import io.flinkclickhouse.sink.prepare.VersionSeed;
import io.flinkclickhouse.sink.prepare.check.VerifiedTable;
import io.flinkclickhouse.sink.prepare.ddl.SideTable;
import io.flinkclickhouse.sink.send.BadRowLog;
import io.flinkclickhouse.sink.send.BlockInserter;
import io.flinkclickhouse.sink.send.SenderPool;
import io.flinkclickhouse.sink.send.SinkConnections;
import io.flinkclickhouse.sink.send.SinkMetrics;
import io.flinkclickhouse.sink.spec.TableSpec;
import io.flinkclickhouse.sql.TableName;
import io.flinkclickhouse.transport.Endpoint;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One subtask of a sink: a table writer for each open table, which share one memory budget, one
 * pool of connections and senders, one batch sequence and one version counter. For at-least-once it
 * inserts its batches itself; for exactly-once it keeps them for the committer.
 */
@Internal
public final class WriteEngine<T> implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WriteEngine.class);
    private static final Duration MAINTENANCE_PERIOD = Duration.ofSeconds(10);

    private final WriterSettings settings;
    private final ChangeRouter<T> router;
    private final WriterInitContext context;
    private final SinkConnections connections;
    private final TablePreparer preparer;
    private final long restoredVersion;
    private final WriterCounters counters;
    private final BadRowLog badRows;
    private final SinkMetrics metrics;
    private final HeapShare share;
    private final OpenBatchBudget budget;
    private final SenderPool senders;
    private final @Nullable PendingBatchWriter pending;
    private final BatchPipeline pipeline;
    private final RegistryWriter registry;
    private final UnroutedLetters unrouted;

    private final Map<TableName, TableWriter<T>> tables = new LinkedHashMap<>();

    /**
     * The same writers, by the spec object that the router last gave for each. That spares hashing
     * a name and comparing all columns for each element.
     */
    private final IdentityHashMap<TableSpec, TableWriter<T>> bySpec = new IdentityHashMap<>();

    /** Starts an engine, and prepares the tables that the router knows of already. */
    public static <T> WriteEngine<T> open(
            WriterSettings settings,
            ChangeRouter<T> router,
            JobSubmission submission,
            WriterInitContext context,
            Collection<WriterState> restored)
            throws IOException {
        PendingBatchWriter.createSpool(settings);
        SinkMetrics metrics = new SinkMetrics(context.metricGroup(), settings.name());
        int subtask = context.getTaskInfo().getIndexOfThisSubtask();
        SinkConnections connections = new SinkConnections(settings, subtask, metrics);
        AutoCloseable opened = connections;
        try {
            WriteEngine<T> engine =
                    new WriteEngine<>(
                            settings, router, submission, context, restored, metrics, connections);
            opened = engine;
            for (TableSpec spec : router.knownTables()) {
                engine.openTable(spec, subtask == 0);
            }
            engine.scheduleMaintenance();
            return engine;
        } catch (IOException | RuntimeException e) {
            IOUtils.closeQuietly(opened);
            throw e;
        } catch (InterruptedException e) {
            IOUtils.closeQuietly(opened);
            Thread.currentThread().interrupt();
            throw new InterruptedIOException(
                    "Sink '" + settings.name() + "' was interrupted while it prepared its tables.");
        }
    }

    private WriteEngine(
            WriterSettings settings,
            ChangeRouter<T> router,
            JobSubmission submission,
            WriterInitContext context,
            Collection<WriterState> restored,
            SinkMetrics metrics,
            SinkConnections connections)
            throws IOException {
        this.settings = settings;
        this.router = router;
        this.context = context;
        this.connections = connections;
        this.preparer =
                TablePreparer.forTask(
                        connections.url(), settings, submission, context, sideTables(settings));
        connections.restrictTo(preparer.reachableHosts());
        WriterIdentity identity =
                WriterIdentity.start(submission, context, preparer.server().clockNanos());
        this.restoredVersion =
                restored.stream().mapToLong(WriterState::lastVersion).max().orElse(0);
        this.counters =
                new WriterCounters(
                        identity.writer(),
                        context.getProcessingTimeService()::getCurrentProcessingTime,
                        preparer.server()::clockNanosNow,
                        restored.stream().mapToLong(WriterState::lastTime).max().orElse(0),
                        restoredVersion);
        this.metrics = metrics;
        this.badRows = new BadRowLog(settings, metrics);
        this.registry = new RegistryWriter(settings);
        int slots = settings.batching().maxInFlight();
        this.senders = new SenderPool(slots);
        this.share = new HeapShare(slots);
        this.budget = new OpenBatchBudget(share::batchBytes);
        this.pending =
                settings.delivery().isExactlyOnce()
                        ? new PendingBatchWriter(
                                settings, submission, identity, connections, metrics, share)
                        : null;
        BlockOutput output =
                pending != null
                        ? pending
                        : inserting(
                                new BlockInserter(settings, connections, metrics, badRows),
                                metrics);
        this.pipeline = new BatchPipeline(output, senders, context.getMailboxExecutor(), slots);
        this.unrouted = new UnroutedLetters(settings, pipeline, counters);
    }

    /** Returns the tables that a sink needs beside those that it writes its rows to. */
    public static List<SideTable> sideTables(WriterSettings settings) {
        List<SideTable> tables = new ArrayList<>();
        if (settings.delivery().isExactlyOnce()) {
            tables.add(Ledger.table(settings));
        }
        if (settings.badRows().policy() == BadRowPolicy.DEAD_LETTER) {
            tables.add(DeadLetters.table(settings));
        }
        return tables;
    }

    private static BlockOutput inserting(BlockInserter inserter, SinkMetrics metrics) {
        return (spec, ordered, sequence, blocks, earlier) -> {
            if (ordered) {
                earlier.await();
            }
            for (SealedBlock block : blocks) {
                metrics.handedOver(block, inserter.insert(spec, block));
            }
        };
    }

    void write(T element) throws IOException, InterruptedException {
        TableSpec spec = router.tableOf(element);
        TableWriter<T> writer = bySpec.get(spec);
        if (writer != null) {
            writer.write(element);
        } else {
            writeUnderNewSpec(element, spec);
        }
    }

    private void writeUnderNewSpec(T element, TableSpec spec)
            throws IOException, InterruptedException {
        TableWriter<T> writer = tables.get(spec.name());
        if (writer != null && writer.spec().equals(spec)) {
            bySpec.values().remove(writer);
            bySpec.put(spec, writer);
            writer.write(element);
            return;
        }
        openOrRefuse(spec).write(element);
    }

    /** Returns the table's new writer, or one that sets rows aside if its name is refused. */
    private ElementWriter<T> openOrRefuse(TableSpec spec) throws IOException, InterruptedException {
        Optional<String> refusal =
                spec.route()
                        .flatMap(route -> settings.routing())
                        .flatMap(routing -> routing.refusalOf(spec.name()));
        return refusal.isPresent()
                ? element -> setAside(element, spec, refusal.get())
                : reopenTable(spec);
    }

    private void setAside(T element, TableSpec spec, String refusal)
            throws IOException, InterruptedException {
        TableName name = spec.name().sibling(String.format("%.1000s", spec.name().table()));
        if (badRows.needsLetter(new BadValueException(name.toString(), "", refusal))) {
            preparer.requireSideTables(spec);
            ChangeReader<T> reader = router.readerFor(spec);
            RowData row = reader.rowOf(element);
            unrouted.add(
                    letters ->
                            letters.add(
                                    name,
                                    reader.kindOf(element, row),
                                    "",
                                    refusal,
                                    reader.toJson(element, row)));
        }
    }

    ElementWriter<T> openTable(RoutedTable table) throws IOException, InterruptedException {
        return openOrRefuse(router.specOf(table));
    }

    /** Prepares a table that is new to this subtask, or whose schema has changed. */
    private TableWriter<T> reopenTable(TableSpec spec) throws IOException, InterruptedException {
        closeTable(spec.name());
        int most = settings.routing().map(RoutingSettings::maxTables).orElse(Integer.MAX_VALUE);
        if (tables.size() >= most) {
            throw new IOException(
                    String.format(
                            "Sink '%s' has %s tables, and a row is routed to one more, %s. Route to fewer tables, or raise 'sink.max-tables'.",
                            settings.name(), most, spec.name()));
        }
        // No other subtask need ever see this table, so this one reports it.
        return openTable(spec, true);
    }

    /** Sends the table's rows, before any DDL for a new schema runs, and forgets the table. */
    void closeTable(TableName name) throws IOException, InterruptedException {
        TableWriter<T> writer = tables.get(name);
        if (writer != null) {
            writer.closeBatch();
            pipeline.awaitAll();
            writer.discard();
            tables.remove(name);
            bySpec.values().remove(writer);
        }
    }

    /**
     * Prepares a table, and starts its writer.
     *
     * @param report whether this subtask logs the table and describes it in the registry
     */
    private TableWriter<T> openTable(TableSpec spec, boolean report)
            throws IOException, InterruptedException {
        VerifiedTable table = preparer.prepare(spec, report);
        counters.raiseVersionTo(
                VersionSeed.find(
                        connections.url().over(preparer.reachableHosts()),
                        table,
                        restoredVersion,
                        context.getTaskInfo().getAttemptNumber()));
        if (pending != null) {
            pending.check(table.spec());
        }
        if (!spec.sortBy().isEmpty()) {
            share.allowForSorting();
        }
        BatchPool pool = new BatchPool(settings, table, pipeline, share, metrics::datesClamped);
        Batcher<Batch> batcher =
                new Batcher<>(
                        settings.batching(),
                        pool,
                        counters,
                        budget,
                        context.getProcessingTimeService());
        TableWriter<T> writer =
                new TableWriter<>(
                        settings,
                        spec,
                        table,
                        router.readerFor(table.spec()),
                        badRows,
                        pool,
                        batcher);
        tables.put(spec.name(), writer);
        bySpec.put(spec, writer);
        if (report) {
            registry.registerLater(table);
            LOG.info(
                    "Sink '{}' has started: {}, server={}",
                    settings.name(),
                    table.spec().summary(settings),
                    preparer.reachableHosts().stream()
                            .map(Endpoint::toString)
                            .collect(Collectors.joining(",")));
        }
        return writer;
    }

    /** Returns once every row so far is stored, or ready for the next checkpoint. */
    void flush(boolean endOfInput) throws IOException, InterruptedException {
        for (TableWriter<T> table : tables.values()) {
            table.closeBatch();
        }
        unrouted.closeBatch();
        pipeline.awaitAll();
        if (endOfInput) {
            registry.inputEnded();
        }
    }

    /** Returns the batches for the committer; none for at-least-once. */
    List<PendingBatch> drainPendingBatches() {
        return pending == null ? List.of() : pending.drain();
    }

    WriterState checkpoint() {
        badRows.nextCheckpoint();
        return new WriterState(counters.lastTime(), counters.lastVersion());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The timer ends with the task.
    private void scheduleMaintenance() {
        ProcessingTimeService timers = context.getProcessingTimeService();
        timers.registerTimer(
                timers.getCurrentProcessingTime() + MAINTENANCE_PERIOD.toMillis(),
                time -> {
                    for (TableWriter<T> table : tables.values()) {
                        table.maintain();
                    }
                    unrouted.closeBatch();
                    scheduleMaintenance();
                });
    }

    /** Sends nothing more: Flink replays whatever no checkpoint has covered. */
    @Override
    public void close() {
        connections.close();
        senders.close();
        tables.values().forEach(TableWriter::discard);
        pipeline.discard();
        share.close();
        if (pending != null) {
            pending.close();
        }
        registry.close();
    }
}
