package io.flinkclickhouse.sink.write;

import io.flinkclickhouse.codec.BadValueException;
import io.flinkclickhouse.sink.batch.Batch;
import io.flinkclickhouse.sink.batch.BatchPool;
import io.flinkclickhouse.sink.batch.Batcher;
import io.flinkclickhouse.sink.config.WriterSettings;
import io.flinkclickhouse.sink.input.ChangeReader;
import io.flinkclickhouse.sink.prepare.check.VerifiedTable;
import io.flinkclickhouse.sink.send.BadRowLog;
import io.flinkclickhouse.sink.spec.TableSpec;
import java.io.IOException;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Writes the elements of one open table into its batches, and sets its bad rows aside. */
final class TableWriter<T> implements ElementWriter<T> {
    private final WriterSettings settings;
    private final TableSpec spec;
    private final ChangeReader<T> reader;
    private final BadRowLog badRows;
    private final BatchPool pool;
    private final Batcher<Batch> batcher;

    private final Set<RowKind> ignored = EnumSet.noneOf(RowKind.class);

    /** Why the table cannot take changes of some kinds. */
    private final Map<RowKind, String> refusals = new EnumMap<>(RowKind.class);

    private final @Nullable UnmatchedRetractions retractions;

    /** Spares inserts the checks of {@link #takes}, whose objects are seldom in the cache. */
    private final boolean takesEveryInsert;

    TableWriter(
            WriterSettings settings,
            TableSpec spec,
            VerifiedTable table,
            ChangeReader<T> reader,
            BadRowLog badRows,
            BatchPool pool,
            Batcher<Batch> batcher) {
        this.settings = settings;
        this.spec = spec;
        this.reader = reader;
        this.badRows = badRows;
        this.pool = pool;
        this.batcher = batcher;
        for (RowKind kind : RowKind.values()) {
            if (table.spec().ignores(kind)) {
                ignored.add(kind);
            }
            table.refusalOf(kind).ifPresent(why -> refusals.put(kind, why));
        }
        this.retractions =
                refusals.containsKey(RowKind.UPDATE_BEFORE)
                                && table.spec().mode().keepsCurrentState()
                        ? new UnmatchedRetractions(spec.input())
                        : null;
        this.takesEveryInsert =
                retractions == null
                        && !ignored.contains(RowKind.INSERT)
                        && !refusals.containsKey(RowKind.INSERT);
    }

    /** Returns the spec that this writer was opened for. */
    TableSpec spec() {
        return spec;
    }

    @Override
    public void write(T element) throws IOException, InterruptedException {
        RowData row = reader.rowOf(element);
        RowKind kind = reader.kindOf(element, row);
        if ((kind == RowKind.INSERT && takesEveryInsert) || takes(row, kind)) {
            add(element, row, kind);
        }
    }

    private void add(T element, RowData row, @Nullable RowKind kind)
            throws IOException, InterruptedException {
        try {
            batcher.add(row, reader.check(row, kind));
        } catch (BadValueException e) {
            if (badRows.needsLetter(e)) {
                batcher.addDeadLetter(
                        batch ->
                                batch.deadLetters()
                                        .add(
                                                spec.destination(),
                                                kind,
                                                e.column(),
                                                e.reason(),
                                                reader.toJson(element, row)));
            }
        }
    }

    /** Returns whether the change is to be written. It throws if the table refuses the change. */
    private boolean takes(RowData row, @Nullable RowKind kind) throws IOException {
        if (ignored.contains(kind)) {
            return false;
        }
        if (retractions != null && kind == RowKind.UPDATE_BEFORE) {
            requireMatched(retractions.retract(row));
            return false;
        }
        if (kind != null && refusals.containsKey(kind)) {
            throw refusal(kind, "");
        }
        if (retractions != null) {
            retractions.insert(row);
        }
        return true;
    }

    private void requireMatched(boolean matched) throws IOException {
        if (!matched) {
            throw refusal(RowKind.UPDATE_BEFORE, " that no +U of the same key follows");
        }
    }

    private IOException refusal(RowKind kind, String detail) {
        return new IOException(
                String.format(
                        "Sink '%s' cannot write a %s%s. %s",
                        settings.name(), kind.shortString(), detail, refusals.get(kind)));
    }

    /** Submits every row so far. */
    void closeBatch() throws IOException, InterruptedException {
        requireMatched(retractions == null || retractions.isEmpty());
        batcher.closeBatch();
    }

    /** Runs every few seconds. It gives up the buffers that recent batches did not need. */
    void maintain() throws IOException {
        requireMatched(retractions == null || !retractions.anyOverdue());
        pool.trim(batcher.dropEmptyBatch());
    }

    /** Gives up all buffers, and the rows in them. */
    void discard() {
        batcher.discard();
        pool.discard();
    }
}
