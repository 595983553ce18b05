package io.flinkclickhouse.sink.batch;

import java.io.IOException;
import org.apache.flink.annotation.Internal;

/** Where a {@link Batcher} gets empty batches, and leaves closed ones. */
@Internal
public interface BatchQueue<B> {
    B emptyBatch();

    /**
     * Returns the batch to go on with: {@code open}, or one with larger buffers into which all its
     * rows have moved.
     */
    B roomiestFor(B open);

    /** Waits until another batch may be in flight. This is the sink's backpressure. */
    void awaitSlot() throws IOException, InterruptedException;

    /** Sends the batch on its way; a slot must be free. */
    void submit(B batch, BatchStamp stamp);
}
