package io.flinkclickhouse.sink.staging;

import io.flinkclickhouse.schema.ConnectorTables;
import io.flinkclickhouse.schema.TableDefinition;
import io.flinkclickhouse.schema.ddl.DdlRunner;
import io.flinkclickhouse.schema.inspect.SystemTables;
import io.flinkclickhouse.sink.config.WriterSettings;
import io.flinkclickhouse.sink.spec.TableSpec;
import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.sql.TableName;
import io.flinkclickhouse.transport.Endpoint;
import io.flinkclickhouse.transport.client.Hosts;
import io.flinkclickhouse.transport.error.TransportException;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The staging tables of one run of a statement. They are named {@code flink_staging_<run>_...}, lie
 * in the target's database, and are not replicated, so all of them must be on one server.
 */
@Internal
public final class StagingTables implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(StagingTables.class);

    /** A run is taken for killed if none of its tables was created or renewed for this long. */
    static final Duration LEASE = Duration.ofMinutes(2);

    /** Version 1 of the names, which a later release must still recognise in order to drop them. */
    private static final String NAME =
            "^" + ConnectorTables.STAGING_PREFIX + "([0-9a-f]{32})_\\w+$";

    private final WriterSettings settings;
    private final TableName target;
    private final String cluster;
    private final String run = UUID.randomUUID().toString().replace("-", "");

    public StagingTables(WriterSettings settings, TableSpec spec) {
        this.settings = settings;
        this.target = spec.name();
        this.cluster = spec.shape().cluster();
    }

    /** Returns a name that no attempt has used. */
    public TableName newName() {
        return named(Long.toHexString(ThreadLocalRandom.current().nextLong()));
    }

    /** Returns the table that has all the rows, once each writer's have reached it. */
    TableName complete() {
        return named("complete");
    }

    private TableName lease() {
        return named("lease");
    }

    private TableName named(String suffix) {
        return target.sibling(ConnectorTables.STAGING_PREFIX + run + "_" + suffix);
    }

    /**
     * Returns the definition of an unreplicated table with the columns, keys, indexes and settings
     * of {@code table}.
     */
    static String like(TableDefinition table) {
        return " AS " + table.name() + " ENGINE = " + table.engine().unreplicated();
    }

    /** Returns a table that must be there. */
    public static TableDefinition require(Hosts hosts, TableName name) throws IOException {
        return SystemTables.findOnceLoaded(hosts, name)
                .orElseThrow(
                        () ->
                                new IOException(
                                        name
                                                + " is not on "
                                                + hosts.current()
                                                + ". A batch statement keeps its staging tables on one server, which must stay reachable, so the 'url' must name the replicas themselves and no load balancer. Run the statement again."));
    }

    /** Returns new connections to the hosts of the URL. */
    Hosts connect() {
        return new Hosts(
                settings.connection(),
                settings.connection().endpoints(),
                0,
                settings.delivery().retries(),
                failure ->
                        LOG.warn("Sink '{}' retries: {}", settings.name(), failure.getMessage()));
    }

    /**
     * Returns the server that has the run's rows; before any has, the first that can write to the
     * target.
     */
    Hosts serverAmong(Hosts url) throws IOException {
        Map<Endpoint, Integer> ranks =
                url.onEachUp(
                        host ->
                                tablesOn(host).stream().anyMatch(table -> !table.equals(lease()))
                                        ? 0
                                        : isReadOnly(host) ? 2 : 1);
        return url.over(
                List.of(Collections.min(ranks.entrySet(), Map.Entry.comparingByValue()).getKey()));
    }

    private boolean isReadOnly(Hosts host) throws IOException {
        try {
            return !host.queryText(
                            String.format(
                                    "SELECT table FROM system.replicas WHERE database = %s AND table = %s AND is_readonly",
                                    Sql.literal(target.database()), Sql.literal(target.table())))
                    .isEmpty();
        } catch (TransportException e) {
            if (!e.isAccessDenied()) {
                throw e;
            }
            return false;
        }
    }

    /**
     * Shows other runs that this one is alive. The server notes when a table's definition last
     * changed. CREATE OR REPLACE would need grants on a table of the server's own naming.
     */
    void renewLease(Hosts host) throws IOException {
        DdlRunner ddl = new DdlRunner(host, "");
        ddl.run("CREATE TABLE IF NOT EXISTS " + lease() + " (unused UInt8) ENGINE = Null");
        ddl.run(
                "ALTER TABLE "
                        + lease()
                        + " MODIFY COMMENT "
                        + Sql.literal("renewed " + Instant.now()));
    }

    /** Drops the tables of runs whose lease has run out, by the server's clock. */
    void dropAbandoned(Hosts host) throws IOException {
        drop(
                host,
                tables(
                        host,
                        "run != "
                                + Sql.literal(run)
                                + " AND renewed < now() - "
                                + LEASE.toSeconds()));
    }

    /** Drops this run's tables. What cannot be dropped now is left to a later run. */
    void dropAll(Hosts url) {
        for (Endpoint endpoint : url.endpoints()) {
            try {
                drop(url.once(endpoint), tablesOn(url.once(endpoint)));
            } catch (IOException e) {
                LOG.warn(
                        "The tables {}* may be left on {}. The next batch statement that stages rows in their database drops them. {}",
                        named("").table(),
                        endpoint,
                        e.getMessage());
            }
        }
    }

    private List<TableName> tablesOn(Hosts host) throws IOException {
        return tables(host, "run = " + Sql.literal(run));
    }

    private List<TableName> tables(Hosts host, String runs) throws IOException {
        return host
                .queryText(
                        String.format(
                                "SELECT arrayJoin(names) FROM (SELECT extract(name, %1$s) AS run, groupArray(name) AS names, max(metadata_modification_time) AS renewed FROM system.tables WHERE database = %2$s AND match(name, %1$s) GROUP BY run) WHERE %3$s",
                                Sql.literal(NAME), Sql.literal(target.database()), runs))
                .stream()
                .map(row -> target.sibling(row.get(0)))
                .collect(Collectors.toList());
    }

    /** ON CLUSTER, since the table that REPLACE TABLE AS has swapped out is on every server. */
    private void drop(Hosts host, List<TableName> tables) throws IOException {
        for (TableName table : tables) {
            new DdlRunner(host, cluster)
                    .run("DROP TABLE IF EXISTS " + table + DdlRunner.onCluster(cluster));
        }
    }
}
