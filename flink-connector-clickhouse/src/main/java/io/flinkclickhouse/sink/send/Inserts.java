package io.flinkclickhouse.sink.send;

import io.flinkclickhouse.codec.InsertSettings;
import io.flinkclickhouse.sink.config.SinkSettings;
import io.flinkclickhouse.transport.Payload;
import io.flinkclickhouse.transport.Statement;
import io.flinkclickhouse.transport.TransportException;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs one INSERT, with the settings that help it as far as the server allows them. */
final class Inserts {
    private static final String PARTITION_LIMIT = "max_partitions_per_insert_block";
    private static final String MERGE_ON_INSERT = "optimize_on_insert";

    private final SinkSettings settings;
    private final Connections connections;
    private final SinkMetrics metrics;

    // Each is cleared once the server has refused its setting.
    private volatile boolean mayLiftPartitionLimit;
    private volatile boolean maySkipMerging;

    Inserts(
            SinkSettings settings,
            Connections connections,
            SinkMetrics metrics,
            boolean coalesced) {
        Map<String, String> given = settings.connection().settings();
        this.settings = settings;
        this.connections = connections;
        this.metrics = metrics;
        this.mayLiftPartitionLimit = !given.containsKey(PARTITION_LIMIT);
        this.maySkipMerging = coalesced && !given.containsKey(MERGE_ON_INSERT);
    }

    /** Lifts the partition limit if need be: halves would make many times as many parts. */
    long insert(SealedBlock block, String token, Payload payload) throws IOException {
        Statement statement = statement(block.destination(), token);
        try {
            return sendUnmerged(block, statement, payload);
        } catch (TransportException limited) {
            if (!limited.isTooManyPartitions() || !mayLiftPartitionLimit) {
                throw limited;
            }
            try {
                return sendUnmerged(block, statement.withSetting(PARTITION_LIMIT, "0"), payload);
            } catch (TransportException e) {
                if (!e.isSettingRefused()) {
                    throw e;
                }
                mayLiftPartitionLimit = false;
                throw limited;
            }
        }
    }

    private Statement statement(Destination destination, String token) {
        Statement statement =
                Statement.of(destination.insertStatement())
                        .withColumnTypes(
                                destination.table().database(),
                                destination.table().table(),
                                destination.columns())
                        .withSetting("insert_deduplication_token", token);
        for (Map.Entry<String, String> setting :
                InsertSettings.of(destination.serverDefaults()).entrySet()) {
            statement = statement.withSetting(setting.getKey(), setting.getValue());
        }
        return settings.connection().settings().containsKey("log_comment")
                ? statement
                : statement.withSetting("log_comment", settings.name());
    }

    /** In a coalesced block the server finds nothing to merge, and looking doubles its work. */
    private long sendUnmerged(SealedBlock block, Statement statement, Payload payload)
            throws IOException {
        if (!maySkipMerging || block.holdsDeadLetters()) {
            return send(block, statement, payload);
        }
        try {
            return send(block, statement.withSetting(MERGE_ON_INSERT, "0"), payload);
        } catch (TransportException e) {
            if (!e.isSettingRefused()
                    || !String.valueOf(e.getMessage()).contains(MERGE_ON_INSERT)) {
                throw e;
            }
            maySkipMerging = false;
            return send(block, statement, payload);
        }
    }

    private long send(SealedBlock block, Statement statement, Payload payload) throws IOException {
        long start = System.nanoTime();
        metrics.insertStarted();
        try {
            return connections.insert(block.destination().route(), statement, payload);
        } finally {
            metrics.insertEnded(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
        }
    }
}
