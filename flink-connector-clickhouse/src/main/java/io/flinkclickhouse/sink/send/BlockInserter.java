package io.flinkclickhouse.sink.send;

import io.flinkclickhouse.codec.Block;
import io.flinkclickhouse.sink.config.BadRowPolicy;
import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.sink.config.SinkSettings;
import io.flinkclickhouse.transport.Payload;
import io.flinkclickhouse.transport.TransportException;
import java.io.IOException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Gets a sealed block into its table, once. A block that the server will not take whole is halved
 * until it does, or until a single row is left to blame. Any thread may call.
 */
@Internal
public final class BlockInserter {

    private static final String NOT_SPLIT =
            " A block for a Distributed table is not split, as other shards may have stored their rows. With 'sink.shard-routing' = 'direct' it is.";

    private final SinkSettings settings;
    private final Connections connections;
    private final Inserts inserts;
    private final BadRowLog badRows;

    public BlockInserter(
            SinkSettings settings,
            Connections connections,
            SinkMetrics metrics,
            BadRowLog badRows,
            boolean coalesced) {
        this.settings = settings;
        this.connections = connections;
        this.inserts = new Inserts(settings, connections, metrics, coalesced);
        this.badRows = badRows;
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
            inserts.insert(block, token, payload);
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
