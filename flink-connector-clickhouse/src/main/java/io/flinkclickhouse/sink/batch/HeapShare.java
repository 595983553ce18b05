package io.flinkclickhouse.sink.batch;

import io.flinkclickhouse.sink.config.Batching;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.annotation.Internal;

/**
 * One writer's part of the heap. The writers of a TaskManager divide half of it between them, so
 * batches are as large as the heap allows and no default can exhaust it.
 */
@Internal
public final class HeapShare implements AutoCloseable {
    private static final AtomicInteger WRITERS = new AtomicInteger();
    private static final long BUDGET = Runtime.getRuntime().maxMemory() / 2;

    private final Batching batching;

    public HeapShare(Batching batching) {
        this.batching = batching;
        WRITERS.incrementAndGet();
    }

    public long bytes() {
        return BUDGET / Math.max(1, WRITERS.get());
    }

    /** Returns the size at which a batch closes, which changes as writers come and go. */
    long batchBytes() {
        // Buffers have room to grow, and sending may copy them; sorting always does.
        int copies = batching.sortBy().isEmpty() ? 2 : 3;
        return Math.min(batching.maxBytes(), bytes() / ((batching.maxInFlight() + 1L) * copies));
    }

    @Override
    public void close() {
        WRITERS.decrementAndGet();
    }
}
