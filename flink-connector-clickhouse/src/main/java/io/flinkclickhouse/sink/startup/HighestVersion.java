package io.flinkclickhouse.sink.startup;

import io.flinkclickhouse.schema.Distribution;
import io.flinkclickhouse.schema.FreshRead;
import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.transport.Hosts;
import io.flinkclickhouse.transport.Statement;
import io.flinkclickhouse.transport.TransportException;
import java.io.IOException;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a table's highest version from every replica within reach, as any one may be stale. */
final class HighestVersion {
    private static final Logger LOG = LoggerFactory.getLogger(HighestVersion.class);

    private final Target target;
    private final String column;
    private BigInteger highest = BigInteger.ZERO;

    /** Takes the column quoted. */
    HighestVersion(Target target, String column) {
        this.target = target;
        this.column = column;
    }

    /** Returns zero if the user may not read the table. */
    BigInteger read(Hosts hosts) throws IOException {
        Statement query = max(target.table().name().toString());
        Optional<Distribution> distribution = target.table().distribution();
        try {
            if (distribution.isEmpty()) {
                FreshRead read = new FreshRead(target.table(), query);
                hosts.onEachUp(
                                host ->
                                        host.onAny(
                                                server -> {
                                                    read.tryCatchUp(server);
                                                    return read.rows(server);
                                                }))
                        .values()
                        .forEach(this::add);
            } else {
                FreshRead read =
                        new FreshRead(
                                target.storage(),
                                query.withSetting(
                                        "max_replica_delay_for_distributed_queries", "1"));
                add(hosts.onAny(read::rows));
                if (FreshRead.needsCatchUp(target.storage().engine())) {
                    add(hosts.onAny(server -> server.queryText(onAllReplicas(distribution.get()))));
                }
            }
        } catch (TransportException e) {
            if (!e.isAccessDenied()) {
                throw e;
            }
            LOG.info(
                    "Versions of {} that the user cannot read are taken to be below the clock. {}",
                    target.table().name(),
                    e.getMessage());
        }
        return highest;
    }

    private Statement onAllReplicas(Distribution distribution) {
        return max(String.format(
                        "clusterAllReplicas(%s, %s)",
                        Sql.literal(distribution.cluster()), distribution.localTable()))
                .withSetting("skip_unavailable_shards", "1");
    }

    private Statement max(String from) {
        return Statement.of("SELECT toString(max(" + column + ")) FROM " + from)
                // FINAL would hide the tombstones and their versions.
                .withSetting("final", "0");
    }

    private void add(List<List<String>> answer) {
        highest = highest.max(new BigInteger(answer.get(0).get(0)));
    }
}
