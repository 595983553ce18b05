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

    private final long maxBytes;

    /** How many times a batch's size the writer may need. */
    private final long copies;

    public HeapShare(Batching batching) {
        this.maxBytes = batching.maxBytes();
        // Buffers have room to grow, and sending may copy them; sorting always does.
        this.copies = (batching.maxInFlight() + 1L) * (batching.sortBy().isEmpty() ? 2 : 3);
        WRITERS.incrementAndGet();
    }

    public long bytes() {
        return BUDGET / Math.max(1, WRITERS.get());
    }

    /** Returns the size at which a batch closes, which changes as writers come and go. */
    long batchBytes() {
        return Math.min(maxBytes, bytes() / copies);
    }

    @Override
    public void close() {
        WRITERS.decrementAndGet();
    }
}
