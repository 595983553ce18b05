package io.flinkclickhouse.sink.batch;

import static java.util.Comparator.comparingLong;

import io.flinkclickhouse.sink.config.WriterSettings;
import io.flinkclickhouse.sink.prepare.check.VerifiedTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** One table's batches: recycles their buffers, and gives up those that are no longer needed. */
@Internal
public final class BatchPool implements BatchQueue<Batch> {
    /** Buffers this many times larger than any recent batch are given up. */
    private static final int OVERSIZE = 4;

    /** The small batches of a thousand tables must not fill the heap with this. */
    private static final long ALWAYS_KEPT_BYTES = 32 << 10;

    private final WriterSettings settings;
    private final VerifiedTable table;
    private final BatchPipeline pipeline;
    private final HeapShare share;
    private final LongConsumer clampedDates;
    private final List<Batch> spare = new ArrayList<>();

    /** Each batch with its capacity, which cannot be asked for while a sender has it. */
    private final IdentityHashMap<Batch, Long> inFlight = new IdentityHashMap<>();

    private @Nullable Batch filling;

    /** Whether a batch of twice the capacity has come back since {@link #filling} began. */
    private boolean roomierIsSpare;

    private long peakBytes;
    private long previousPeakBytes;
    private long reportedBytes;

    public BatchPool(
            WriterSettings settings,
            VerifiedTable table,
            BatchPipeline pipeline,
            HeapShare share,
            LongConsumer clampedDates) {
        this.settings = settings;
        this.table = table;
        this.pipeline = pipeline;
        this.share = share;
        this.clampedDates = clampedDates;
    }

    @Override
    public Batch emptyBatch() {
        spare.removeIf(this::isOversized);
        Batch batch =
                spare.stream()
                        .max(comparingLong(Batch::capacity))
                        .orElseGet(() -> new Batch(settings, table, clampedDates));
        spare.remove(batch);
        filling = batch;
        roomierIsSpare = false;
        reportHeld();
        return batch;
    }

    /**
     * Each of many tables fills a batch far more slowly than it sends one. It starts the next in
     * small buffers, and here returns to its large ones, so that it needs only one set of those.
     */
    @Override
    public Batch roomiestFor(Batch open) {
        if (!roomierIsSpare) {
            return open;
        }
        Batch roomier = emptyBatch();
        open.moveAll(roomier);
        spare.add(open);
        reportHeld();
        return roomier;
    }

    @Override
    public void awaitSlot() throws IOException, InterruptedException {
        pipeline.awaitSlot();
    }

    @Override
    public void submit(Batch batch, BatchStamp stamp) {
        inFlight.put(batch, batch.capacity());
        if (batch == filling) {
            filling = null;
        }
        reportHeld();
        peakBytes = Math.max(peakBytes, batch.bytes());
        pipeline.submit(
                table.spec(),
                table.needsOrder(),
                stamp.sequence(),
                () -> batch.seal(stamp),
                () -> recycle(batch));
    }

    private void recycle(Batch batch) {
        inFlight.remove(batch);
        batch.clear();
        if (!isOversized(batch) && !share.isExceeded()) {
            spare.add(batch);
            roomierIsSpare |= filling != null && batch.capacity() > 2 * filling.capacity();
        }
        reportHeld();
    }

    /**
     * Starts a new period, and gives up the buffers that the last two did not need. An idle table
     * keeps none.
     *
     * @param noOpenBatch whether the batcher has let go of the batch that it last got
     */
    public void trim(boolean noOpenBatch) {
        previousPeakBytes = peakBytes;
        peakBytes = 0;
        spare.removeIf(batch -> previousPeakBytes == 0 || isOversized(batch));
        if (noOpenBatch) {
            filling = null;
        }
        reportHeld();
    }

    /** Gives up all buffers. */
    public void discard() {
        spare.clear();
        inFlight.clear();
        filling = null;
        reportHeld();
    }

    private void reportHeld() {
        long held =
                (filling == null ? 0 : filling.capacity())
                        + spare.stream().mapToLong(Batch::capacity).sum()
                        + inFlight.values().stream().mapToLong(Long::longValue).sum();
        share.hold(share.heldBytes() + held - reportedBytes);
        reportedBytes = held;
    }

    /** Whether recent batches needed far less, or other writers have since joined the heap. */
    private boolean isOversized(Batch batch) {
        long needed = OVERSIZE * Math.max(peakBytes, previousPeakBytes);
        long allowed = share.bytes() / (settings.batching().maxInFlight() + 1);
        return batch.capacity() > ALWAYS_KEPT_BYTES + Math.min(needed, allowed);
    }
}
