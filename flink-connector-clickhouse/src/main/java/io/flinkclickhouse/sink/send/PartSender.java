package io.flinkclickhouse.sink.send;

import io.flinkclickhouse.sink.block.BlockPart;
import io.flinkclickhouse.sink.block.BlockRoute;
import io.flinkclickhouse.sink.probe.RowProbe;
import io.flinkclickhouse.sink.probe.StoredRows;
import io.flinkclickhouse.sink.refit.FittedBlock;
import io.flinkclickhouse.sink.refit.LiveTable;
import io.flinkclickhouse.sink.refit.LiveTables;
import io.flinkclickhouse.sink.spec.BookkeepingColumn;
import io.flinkclickhouse.sql.TableName;
import io.flinkclickhouse.transport.Endpoint;
import io.flinkclickhouse.transport.client.Hosts;
import io.flinkclickhouse.transport.client.Transport;
import io.flinkclickhouse.transport.error.TransportException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Sends parts of one block along its route, with retries, and asks its table about them. */
final class PartSender {
    /** A limit of the user or of the server may be met because of other queries, which end. */
    private static final int MEMORY_FAILURES_BEFORE_SPLITTING = 3;

    private final SinkConnections connections;
    private final SinkMetrics metrics;
    private final LiveTables tables;
    private final InsertRunner inserts;
    private final FittedBlock block;

    /** Decides, just before each attempt, which rows it sends under which token. */
    @FunctionalInterface
    interface Preparation {
        BlockPart prepare(Hosts host) throws IOException;
    }

    /** Ends the retries of a part that is too large for the server's memory. */
    static final class TooLarge extends IOException {
        private static final long serialVersionUID = 1L;
        private final TransportException failure;

        private TooLarge(TransportException failure) {
            super(failure.getMessage(), failure);
            this.failure = failure;
        }

        TransportException failure() {
            return failure;
        }
    }

    PartSender(
            SinkConnections connections,
            SinkMetrics metrics,
            LiveTables tables,
            InsertRunner inserts,
            FittedBlock block) {

        this.connections = connections;
        this.metrics = metrics;
        this.tables = tables;
        this.inserts = inserts;
        this.block = block;
    }

    /**
     * Inserts what {@code preparation} gives, and returns its size as sent.
     *
     * @param maySplit whether a memory limit ends the retries early, with {@link TooLarge}
     */
    long send(InsertAttempts attempts, boolean maySplit, Preparation preparation)
            throws IOException {
        AtomicInteger memoryFailures = new AtomicInteger();
        Predicate<TransportException> isTooLarge =
                e ->
                        maySplit
                                && e.isOverMemoryLimit()
                                && (e.isOverQueryMemoryLimit()
                                        || memoryFailures.incrementAndGet()
                                                >= MEMORY_FAILURES_BEFORE_SPLITTING);
        Hosts.Call<Long> attempt = server -> attempt(server, attempts, preparation, isTooLarge);
        BlockRoute route = block.sealed().destination().route();
        Optional<Endpoint> onlyHost =
                attempts.host().filter(host -> attempts.mayHaveStored() && !route.sharesTokens());
        long start = System.nanoTime();
        metrics.insertStarted();
        try {
            return onlyHost.isPresent()
                    ? connections.url().on(onlyHost.get(), attempt)
                    : connections.call(route, attempt);
        } finally {
            metrics.insertEnded(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
        }
    }

    private long attempt(
            Transport server,
            InsertAttempts attempts,
            Preparation preparation,
            Predicate<TransportException> isTooLarge)
            throws IOException {
        Hosts host = connections.url().once(server.endpoint());
        TableName name = block.sealed().destination().table();
        boolean first = attempts.host().isEmpty();
        // This query also spares a block an unknown outcome on a connection that is already dead.
        LiveTable table =
                first
                        ? tables.currentOrDetached(host, name, block.spec())
                        : tables.current(host, name, block.spec());
        attempts.begin(server.endpoint(), table);
        block.fitTo(table, host);
        BlockPart part = preparation.prepare(host);
        try {
            return part.size() == 0 ? 0 : inserts.insert(server, block, part, attempts);
        } catch (TransportException e) {
            boolean mayBeDetached = first && e.isUnknownTable() && !table.isDistributed();
            if (mayBeDetached
                    || (e.isTypeMismatch() && tables.current(host, name, block.spec()) != table)) {
                return attempt(server, attempts, preparation, isTooLarge);
            }
            throw part.size() > 1 && isTooLarge.test(e) ? new TooLarge(e) : e;
        }
    }

    /** Returns the host of the last attempt. */
    Hosts lastHost(InsertAttempts attempts) {
        return connections.url().over(List.of(attempts.host().orElseThrow()));
    }

    /** Returns a probe of the block's rows, on the host of the last attempt. */
    RowProbe probe(InsertAttempts attempts) {
        return new RowProbe(lastHost(attempts), attempts.table().rules(), block.rows());
    }

    /** Asks the table which rows of the part it holds, if it can tell. */
    Optional<StoredRows> findStored(BlockPart part, InsertAttempts attempts) throws IOException {
        List<String> unique = new ArrayList<>();
        String counter = attempts.table().spec().bookkeeping().get(BookkeepingColumn.VERSION);
        if (counter != null) {
            unique.addAll(block.spec().input().primaryKey());
            unique.add(counter);
        }
        return StoredRows.find(probe(attempts), part.rows(), unique);
    }
}
