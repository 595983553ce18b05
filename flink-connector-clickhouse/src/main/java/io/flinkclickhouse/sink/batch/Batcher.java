package io.flinkclickhouse.sink.batch;

import io.flinkclickhouse.sink.config.BatchSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ScheduledFuture;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Decides where one batch of a table ends and the next begins, and gives the changes their
 * versions. It never parts a -U from the +U directly after it, except in {@link #closeBatch}. It
 * does no I/O itself, and runs on the task thread, its timers included.
 */
@Internal
public final class Batcher<B extends OpenBatch<B>> {
    /** A version is at most this much later than its change, however long the batch stays open. */
    private static final Duration VERSION_RUN = Duration.ofMillis(100);

    /** The memory budget and the free buffers are looked up again after this many rows. */
    private static final int REFRESH_MASK = 255;

    /** Less than what {@link BatchPool} takes for oversized, should the batch close early. */
    private static final double MOST_GROWTH = 3;

    private final BatchQueue<B> queue;
    private final WriterCounters counters;
    private final OpenBatchBudget budget;
    private final ProcessingTimeService timers;
    private final int maxRows;
    private final long maxBytes;
    private final BatchSettings batching;

    private @Nullable B open;
    private long openBytes;
    private boolean reserved;

    /** The first version of each run of the open batch's changes, by the run's first change. */
    private NavigableMap<Integer, Long> versions = new TreeMap<>();

    private int changesWithVersion;
    private boolean inRun;
    private @Nullable ScheduledFuture<?> flushTimer;

    /** Tells a timer that was cancelled too late from the current one. */
    private long closedBatches;

    public Batcher(
            BatchSettings batching,
            BatchQueue<B> queue,
            WriterCounters counters,
            OpenBatchBudget budget,
            ProcessingTimeService timers) {
        this.queue = queue;
        this.counters = counters;
        this.budget = budget;
        this.timers = timers;
        this.maxRows = batching.maxRows();
        this.maxBytes = batching.maxBytes();
        this.batching = batching;
    }

    /**
     * Copies a change into the open batch.
     *
     * @throws io.flinkclickhouse.codec.BadValueException if it does not fit the table
     */
    public void add(RowData row, RowKind kind) throws IOException, InterruptedException {
        B batch = open();
        int inseparable = kind == RowKind.UPDATE_AFTER && batch.endsWithUpdateBefore() ? 2 : 1;
        batch.append(row, kind);
        int rows = batch.rows();
        if ((rows & REFRESH_MASK) == 1) {
            budget.refresh();
            batch = withRoom(batch);
            open = batch;
        }
        reportSize();
        if (rows >= maxRows || openBytes >= byteLimit()) {
            if (rows > maxRows || batch.bytes() > byteLimit()) {
                close(inseparable);
            }
            closeIfFull();
        }
        startFlushTimer();
        if (!inRun) {
            startRun();
        }
        budget.enforce();
    }

    /** Adds a bad row to the open batch, so that it is as safe as the rows around it. */
    public void addDeadLetter(Consumer<B> addTo) throws IOException, InterruptedException {
        addTo.accept(open());
        reportSize();
        closeIfFull();
        startFlushTimer();
        budget.enforce();
    }

    /** Submits every row so far. */
    public void closeBatch() throws IOException, InterruptedException {
        close(0);
    }

    /** Lets go of the open batch if it has no rows, and returns whether there is none now. */
    public boolean dropEmptyBatch() {
        if (open != null && open.rows() == 0) {
            discard();
        }
        return open == null;
    }

    /** Gives up the open batch, and the rows in it. */
    public void discard() {
        open = null;
        reportSize();
    }

    long openBytes() {
        return openBytes;
    }

    void closeBeforeOpenUpdate() throws IOException, InterruptedException {
        close(open != null && open.endsWithUpdateBefore() ? 1 : 0);
    }

    private B open() {
        if (open == null) {
            open = queue.emptyBatch();
            reserved = false;
        }
        return open;
    }

    /**
     * Returns the batch in the largest buffers that are free. Once it has a third of the size at
     * which it is likely to close, they grow to that size in one step. Growing on in small steps
     * would copy each byte twice, and the garbage of many tables would keep the collector marking.
     */
    private B withRoom(B batch) {
        B roomiest = queue.roomiestFor(batch);
        double growth =
                Math.min(
                        (double) maxRows / roomiest.rows(),
                        (double) Math.min(maxBytes, budget.likelyBatchBytes())
                                / roomiest.mostBytes());
        if (!reserved && growth <= MOST_GROWTH) {
            reserved = true;
            roomiest.reserveTimes(growth);
        }
        return roomiest;
    }

    private long byteLimit() {
        return Math.min(maxBytes, budget.limit());
    }

    private void reportSize() {
        long now = open == null ? 0 : open.mostBytes();
        budget.resize(this, openBytes, now);
        openBytes = now;
    }

    private void closeIfFull() throws IOException, InterruptedException {
        if (open != null && (open.rows() >= maxRows || open.bytes() >= byteLimit())) {
            closeBeforeOpenUpdate();
        }
    }

    /** Closes the open batch, but for its last {@code carried} changes, which start the next. */
    private void close(int carried) throws IOException, InterruptedException {
        B batch = open;
        if (batch == null || batch.rows() == carried) {
            return;
        }
        endRun(batch.changes() - carried);
        queue.awaitSlot();
        open = null;
        if (carried > 0) {
            batch.moveTail(carried, open());
        }
        queue.submit(batch, counters.stamp(versions));
        versions = new TreeMap<>();
        changesWithVersion = 0;
        reportSize();
        closedBatches++;
        if (flushTimer != null) {
            flushTimer.cancel(false);
            flushTimer = null;
        }
    }

    private void startFlushTimer() {
        if (flushTimer != null || open == null) {
            return;
        }
        Duration shortest = batching.interval(1);
        if (!shortest.isZero()) {
            long now = timers.getCurrentProcessingTime();
            setFlushTimer(now, now + Math.max(1, shortest.toMillis()));
        }
    }

    /**
     * The timer asks for the interval again when it fires, as other tables may have got rows
     * meanwhile.
     */
    private void setFlushTimer(long openedAt, long firesAt) {
        long closedBefore = closedBatches;
        flushTimer =
                timers.registerTimer(
                        firesAt,
                        time -> {
                            if (closedBefore != closedBatches) {
                                return;
                            }
                            long due =
                                    openedAt + batching.interval(budget.openBatches()).toMillis();
                            if (due > firesAt) {
                                setFlushTimer(openedAt, due);
                            } else {
                                flushTimer = null;
                                closeBeforeOpenUpdate();
                            }
                        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The timer ends with the task.
    private void startRun() {
        inRun = true;
        timers.registerTimer(
                timers.getCurrentProcessingTime() + VERSION_RUN.toMillis(),
                time -> {
                    inRun = false;
                    if (open != null) {
                        endRun(open.changes());
                    }
                });
    }

    /** Gives versions to those of the first {@code changes} that have none yet. */
    private void endRun(int changes) {
        if (changes > changesWithVersion) {
            versions.put(
                    changesWithVersion, counters.reserveVersions(changes - changesWithVersion));
            changesWithVersion = changes;
        }
    }
}
