package io.flinkclickhouse.sink.send;

import io.flinkclickhouse.codec.Block;
import io.flinkclickhouse.codec.InsertSettings;
import io.flinkclickhouse.sink.config.BadRowPolicy;
import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.sink.config.SinkSettings;
import io.flinkclickhouse.transport.Payload;
import io.flinkclickhouse.transport.Statement;
import io.flinkclickhouse.transport.TransportException;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.annotation.Internal;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Gets a sealed block into its table, once. A block that the server will not take whole is halved
 * until it does, or until a single row is left to blame. Any thread may call.
 */
@Internal
public final class BlockInserter {
    private static final String PARTITION_LIMIT = "max_partitions_per_insert_block";

    private static final String NOT_SPLIT =
            " A block for a Distributed table is not split, as other shards may have stored their rows. With 'sink.shard-routing' = 'direct' it is.";

    private final SinkSettings settings;
    private final Connections connections;
    private final SinkMetrics metrics;
    private final BadRowLog badRows;

    /** Cleared once the server has refused to lift its partition limit. */
    private volatile boolean mayLiftPartitionLimit;

    public BlockInserter(
            SinkSettings settings,
            Connections connections,
            SinkMetrics metrics,
            BadRowLog badRows) {
        this.settings = settings;
        this.connections = connections;
        this.metrics = metrics;
        this.badRows = badRows;
        this.mayLiftPartitionLimit = !settings.connection().settings().containsKey(PARTITION_LIMIT);
    }

    /** Returns the bytes sent for the block as a whole. */
    public long insert(SealedBlock block, SplitLog splits) throws IOException {
        Payload payload = block.payload().compressOnTheWay(connections.compression());
        if (splits.wasSplit(block.token()) || refusal(block, block.token(), payload) != null) {
            Block rows = Block.parse(block.payload().toPlainBytes());
            new Halving(block, rows, splits).split(block.token(), 0, block.rows());
        }
        return payload.size();
    }

    /** Sends rows of {@code block}, and returns the refusal if fewer of them might go in. */
    private @Nullable TransportException refusal(SealedBlock block, String token, Payload payload)
            throws IOException {
        try {
            sendAcrossPartitions(block.destination(), token, payload);
            return null;
        } catch (TransportException e) {
            boolean setAside =
                    settings.badRows().policy() != BadRowPolicy.FAIL && !block.holdsDeadLetters();
            boolean partsMayGoIn = e.isTooManyPartitions() || (e.isRowRejection() && setAside);
            // The other shards have stored their rows, and only a snapshot can take them twice.
            boolean wouldDouble =
                    block.destination().route().fansOut()
                            && settings.layout().mode() != SinkMode.SNAPSHOT;
            if (partsMayGoIn && !wouldDouble) {
                return e;
            }
            throw new IOException(
                    String.format(
                            "Sink '%s' could not insert %s rows into %s: %s%s",
                            settings.name(),
                            block.rows(),
                            block.destination().table(),
                            e.getMessage(),
                            partsMayGoIn
                                    ? NOT_SPLIT
                                    : e.isRowRejection()
                                            ? " 'sink.on-bad-row' = 'dead-letter' sets such rows aside."
                                            : ""),
                    e);
        }
    }

    /** Whole, a block makes one part per partition; halves would make many times as many. */
    private void sendAcrossPartitions(Destination destination, String token, Payload payload)
            throws IOException {
        Statement statement = statement(destination, token);
        try {
            send(destination, statement, payload);
        } catch (TransportException limited) {
            if (!limited.isTooManyPartitions() || !mayLiftPartitionLimit) {
                throw limited;
            }
            try {
                send(destination, statement.withSetting(PARTITION_LIMIT, "0"), payload);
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
        if (settings.layout().mode() == SinkMode.SNAPSHOT && settings.batching().coalesce()) {
            // The server's own search for a key's last row would find nothing, and cost it more
            // than all the rest of the insert.
            statement = unlessUserSet(statement, "optimize_on_insert", "0");
        }
        return unlessUserSet(statement, "log_comment", settings.name());
    }

    private Statement unlessUserSet(Statement statement, String setting, String value) {
        return settings.connection().settings().containsKey(setting)
                ? statement
                : statement.withSetting(setting, value);
    }

    private void send(Destination destination, Statement statement, Payload payload)
            throws IOException {
        long start = System.nanoTime();
        metrics.insertStarted();
        try {
            connections.insert(destination.route(), statement, payload);
        } finally {
            metrics.insertEnded(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
        }
    }

    /** The parts of one block. Their bounds and tokens follow from the block alone. */
    private final class Halving {
        private final SealedBlock block;
        private final Block rows;
        private final SplitLog splits;

        Halving(SealedBlock block, Block rows, SplitLog splits) {
            this.block = block;
            this.rows = rows;
            this.splits = splits;
        }

        void split(String token, int from, int to) throws IOException {
            if (!splits.wasSplit(token)) {
                splits.recordSplit(token);
            }
            int middle = (from + to) >>> 1;
            if (to - from > 2 && kind(middle - 1) == RowKind.UPDATE_BEFORE) {
                middle++;
            }
            insertPart(from, middle);
            insertPart(middle, to);
        }

        private void insertPart(int from, int to) throws IOException {
            if (from == to) {
                return;
            }
            String token = block.token() + "/" + from + "-" + to;
            if (splits.wasSplit(token)) {
                split(token, from, to);
                return;
            }
            Payload payload =
                    Payload.plain(rows.slice(from, to).toNative())
                            .compressOnTheWay(connections.compression());
            TransportException refusal = refusal(block, token, payload);
            if (refusal != null && to - from > 1) {
                split(token, from, to);
            } else if (refusal != null) {
                setAside(token, from, refusal);
            }
        }

        private void setAside(String token, int row, TransportException refusal)
                throws IOException {
            if (!refusal.isRowRejection()) {
                throw refusal;
            }
            RejectedDelete.refuseIfLost(settings, kind(row), refusal);
            badRows.note(refusal);
            if (settings.badRows().policy() == BadRowPolicy.DEAD_LETTER) {
                DeadLetters letter = new DeadLetters(settings);
                letter.add(
                        kind(row), "", String.valueOf(refusal.getMessage()), rows.rowAsJson(row));
                insert(letter.seal(token + "/rejected", Route.toUrl(false)), SplitLog.NONE);
            }
        }

        private @Nullable RowKind kind(int row) {
            return block.holdsDeadLetters() ? null : RowKind.fromByteValue(block.kinds()[row]);
        }
    }
}
