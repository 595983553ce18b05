package io.flinkclickhouse.source.reader;

import io.flinkclickhouse.codec.BlockDecoder;
import io.flinkclickhouse.codec.read.ResultSlices;
import io.flinkclickhouse.schema.select.Comparison;
import io.flinkclickhouse.source.plan.OrderKey;
import io.flinkclickhouse.source.plan.OrderKeyColumns;
import io.flinkclickhouse.source.plan.ScanPlan;
import io.flinkclickhouse.source.split.ScanPosition;
import io.flinkclickhouse.source.split.ScanSplit;
import io.flinkclickhouse.transport.client.Hosts;
import io.flinkclickhouse.transport.client.ResultStream;
import io.flinkclickhouse.transport.client.Transport;
import io.flinkclickhouse.transport.error.TransportException;
import io.flinkclickhouse.transport.format.WireBlock;
import io.flinkclickhouse.transport.format.WireColumn;
import io.flinkclickhouse.transport.protocol.Statement;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Streams the rest of one split, and resumes after the last row when a connection breaks. */
final class SplitCursor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SplitCursor.class);

    /** TOO_MANY_ROWS, TOO_MANY_BYTES and TOO_MANY_ROWS_OR_BYTES. */
    private static final Set<Integer> ROW_OR_BYTE_LIMIT = Set.of(158, 307, 396);

    private final ScanSplit split;
    private final BlockDecoder decoder;
    private ScanPlan plan;
    private ScanPosition position;
    private long tiesToSkip;
    private @Nullable ResultSlices result;
    private @Nullable TransportException lastFailure;

    /** Empty once the server has refused max_block_size, as it does for a read-only user. */
    private OptionalInt blockRows;

    SplitCursor(ScanPlan current, ScanSplit split) throws IOException {
        this.plan = current.inOrderOf(split);
        this.split = split;
        this.decoder = plan.newDecoder();
        this.position = split.position();
        this.blockRows = plan.blockRows();
        if (!split.signature().equals(plan.signature())) {
            throw cannotResume(
                    String.format(
                            "the table or the query has changed (the read began on %s, and now it"
                                    + " would be %s)",
                            split.signature(), plan.signature()),
                    null);
        }
    }

    /** Returns the next rows, or null at the end of the split. */
    @Nullable RowBatch next(Hosts hosts) throws IOException {
        lastFailure = null;
        return hosts.onAny(this::attempt).orElse(null);
    }

    private Optional<RowBatch> attempt(Transport transport) throws IOException {
        try {
            if (result == null) {
                result = new ResultSlices(open(transport));
            }
            return read(result);
        } catch (TransportException e) {
            close();
            lastFailure = e;
            if (!relaxQuery(e)) {
                throw e;
            }
            return attempt(transport);
        }
    }

    /**
     * Removes from the query what the user's profile may have refused: first the block size, then
     * the sort. Returns false if nothing is left to remove.
     */
    private boolean relaxQuery(TransportException failure) {
        if (failure.isSettingRefused() && blockRows.isPresent()) {
            LOG.info("The server refused a setting. Retrying without 'scan.fetch-size'.", failure);
            blockRows = OptionalInt.empty();
            return true;
        } else if (ROW_OR_BYTE_LIMIT.contains(failure.code())
                && position.isStart()
                && plan.settings().ordered()
                && !plan.settings().changelog()) {
            LOG.warn(
                    "Reading {} of {} unsorted, so it cannot resume after a failure. Sorted, it is"
                            + " over a limit of the user's profile: {}",
                    split,
                    plan.select().table().name(),
                    failure.getMessage());
            plan = plan.notResumable();
            return true;
        }
        return false;
    }

    private ResultStream open(Transport transport) throws IOException {
        if (!position.isStart() && !(position.ordered() && plan.settings().ordered())) {
            throw cannotResume(
                    "the rows come in no order, since 'scan.resumable' is false or the user's profile did not allow sorting them",
                    lastFailure);
        }
        if (!position.isStart() && plan.isChecksummed()) {
            verifyEmittedRowsUnchanged(transport);
        }
        tiesToSkip = position.ties();
        Statement statement = plan.select().statement(plan.query(split, position));
        return transport.query(
                blockRows.isPresent()
                        ? statement.withSetting(
                                "max_block_size", Integer.toString(blockRows.getAsInt()))
                        : statement);
    }

    /** Makes sure that the rows emitted so far are still the first rows of the result. */
    private void verifyEmittedRowsUnchanged(Transport transport) throws IOException {
        OrderKey hash = plan.selectedKeys().get(0);
        byte[] last = position.keys().get(0);
        List<String> totals =
                List.of(
                        String.format(
                                "toString(sumIf(%s, %s))",
                                hash.expression(), hash.compare(Comparison.LESS, last)),
                        String.format(
                                "toString(countIf(%s))", hash.compare(Comparison.EQUAL, last)));
        List<String> found =
                transport
                        .queryText(
                                plan.select()
                                        .statement(plan.queryOnShard(split, totals, List.of())))
                        .get(0);
        long ofTies = position.ties() * WireColumn.littleEndian(last, false).longValue();
        if (Long.parseUnsignedLong(found.get(0)) + ofTies != position.checksum()
                || Long.parseLong(found.get(1)) < position.ties()) {
            throw cannotResume("it now gives other rows than those already read", null);
        }
    }

    private Optional<RowBatch> read(ResultSlices slices) throws IOException {
        for (WireBlock block; (block = slices.next()) != null; ) {
            OrderKeyColumns columns =
                    new OrderKeyColumns(block, plan.select().sources().size(), plan.selectedKeys());
            int first = skipEmitted(columns, block.rows());
            if (first < block.rows()) {
                List<RowData> rows = decode(block);
                RowBatch.Positions positions = positions(position, columns, first);
                position = positions.after(rows.size() - 1);
                return Optional.of(new RowBatch(split.splitId(), rows, first, positions));
            }
        }
        return Optional.empty();
    }

    /** Skips the emitted rows with which a resumed query begins: those that tie with the last. */
    private int skipEmitted(OrderKeyColumns columns, int rows) {
        int first = 0;
        while (tiesToSkip > 0 && first < rows && columns.hasValues(first, position.keys())) {
            tiesToSkip--;
            first++;
        }
        if (first < rows) {
            tiesToSkip = 0;
        }
        return first;
    }

    private List<RowData> decode(WireBlock block) throws IOException {
        List<RowData> rows = decoder.decode(block);
        if (plan.settings().changelog()) {
            WireColumn kinds = block.column(block.width() - 1);
            for (int row = 0; row < rows.size(); row++) {
                rows.get(row).setRowKind(plan.settings().history().toRowKind(kinds.signed(row)));
            }
        }
        return rows;
    }

    private RowBatch.Positions positions(ScanPosition before, OrderKeyColumns columns, int first) {
        boolean ordered = plan.settings().ordered();
        boolean checksummed = plan.isChecksummed();
        return row -> {
            long ties = row + 1L - Math.max(first, columns.startOfTies(row));
            if (columns.hasValues(row, before.keys())) {
                ties += before.ties();
            }
            long checksum = checksummed ? before.checksum() + columns.sum(first, row + 1) : 0;
            return new ScanPosition(ordered, columns.values(row), ties, checksum);
        };
    }

    private IOException cannotResume(String reason, @Nullable Throwable cause) {
        return new IOException(
                String.format(
                        "The read of %s cannot go on without losing or repeating rows: %s. Remove what the job has written, and run it again from the start, without its saved state.",
                        plan.select().table().name(), reason),
                cause);
    }

    @Override
    public void close() {
        ResultSlices open = result;
        result = null;
        if (open != null) {
            open.close();
        }
    }
}
