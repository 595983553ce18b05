package io.flinkclickhouse.sink.commit;

import io.flinkclickhouse.schema.inspect.MultiHostRead;
import io.flinkclickhouse.sql.TableName;
import io.flinkclickhouse.transport.Endpoint;
import io.flinkclickhouse.transport.client.Hosts;
import io.flinkclickhouse.transport.error.TransportException;
import io.flinkclickhouse.transport.protocol.Statement;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The ledger on the hosts of the URL. A read asks all that are up. Unless they are replicas of one
 * table, a record goes to two of them, so that no single outage hides it.
 */
final class LedgerHosts {
    private static final Logger LOG = LoggerFactory.getLogger(LedgerHosts.class);
    private static final int COPIES = 2;

    /** How long a host that failed is skipped, as each try may cost a connect timeout. */
    private static final Duration BACK_OFF = Duration.ofSeconds(30);

    private final Hosts hosts;
    private final TableName ledger;
    private final Map<Endpoint, Long> failedAt = new ConcurrentHashMap<>();

    /** Whether the last read found one replicated ledger, which copies its records itself. */
    private volatile boolean replicatesItself;

    /** Takes the result of a read, and returns whether it settles the question. */
    @FunctionalInterface
    interface Question {
        boolean isSettledBy(MultiHostRead read) throws IOException;
    }

    LedgerHosts(Hosts hosts, TableName ledger) {
        this.hosts = hosts;
        this.ledger = ledger;
    }

    List<Endpoint> endpoints() {
        return hosts.endpoints();
    }

    void write(Statement insert) throws IOException {
        if (replicatesItself) {
            try {
                hosts.execute(insert);
                return;
            } catch (TransportException e) {
                // A host that was down when the ledger was created has none.
                if (!e.isUnknownTable()) {
                    throw e;
                }
                replicatesItself = false;
            }
        }
        writeCopies(insert);
    }

    private void writeCopies(Statement insert) throws IOException {
        List<Endpoint> order = new ArrayList<>(hosts.endpoints());
        Collections.rotate(order, -order.indexOf(hosts.current()));
        int copies = 0;
        List<TransportException> failures = new ArrayList<>();
        for (Endpoint host : order) {
            if (order.size() > 1 && copies < COPIES && !isBackingOff(host)) {
                try {
                    hosts.once(host).execute(insert);
                    copies++;
                } catch (TransportException e) {
                    failedAt.put(host, System.nanoTime());
                    failures.add(e);
                }
            }
        }
        if (copies == 0) {
            failedAt.clear();
            hosts.execute(insert);
        }
        if (copies < COPIES) {
            failures.forEach(
                    failure ->
                            LOG.warn(
                                    "The ledger {} is written to one host only. Unless it is replicated, a restore needs that host, and stores rows twice if the host has lost it. The second copy failed: {}",
                                    ledger,
                                    failure.getMessage()));
        }
    }

    private boolean isBackingOff(Endpoint host) {
        Long failed = failedAt.get(host);
        return failed != null && System.nanoTime() - failed < BACK_OFF.toNanos();
    }

    MultiHostRead read(Statement query) throws IOException {
        MultiHostRead read = MultiHostRead.run(hosts, ledger, query);
        replicatesItself = read.isOneReplicatedTable();
        return read;
    }

    /** Reads, with the sink's retries, until the question is settled or no host can know more. */
    void readUntil(Statement query, Question question) throws IOException {
        hosts.on(
                hosts.current(),
                unused -> {
                    MultiHostRead read = read(query);
                    if (!question.isSettledBy(read) && read.gap().isPresent()) {
                        throw read.gap().get();
                    }
                    return read;
                });
    }
}
