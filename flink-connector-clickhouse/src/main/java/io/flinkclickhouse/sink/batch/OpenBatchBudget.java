package io.flinkclickhouse.sink.batch;

import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.LongSupplier;
import org.apache.flink.annotation.Internal;

/** The memory that the open batches of one writer's tables share. Runs on the task thread. */
@Internal
public final class OpenBatchBudget {
    private final LongSupplier currentLimit;
    private final Set<Batcher<?>> open = new LinkedHashSet<>();
    private long limit;
    private long used;

    /** Takes the limit in bytes, which may change as other writers come and go. */
    public OpenBatchBudget(LongSupplier currentLimit) {
        this.currentLimit = currentLimit;
        refresh();
    }

    /** Looks the limit up again, which is too slow to do for each row. */
    void refresh() {
        limit = currentLimit.getAsLong();
    }

    long limit() {
        return limit;
    }

    /**
     * Returns the size at which the limit closes a batch if all tables get rows equally fast. As it
     * is the largest that closes, the open batches have half that size on average.
     */
    long likelyBatchBytes() {
        return 2 * limit / Math.max(2, open.size());
    }

    int openBatches() {
        return open.size();
    }

    /** Notes that the open batch of {@code batcher} has changed its size. */
    void resize(Batcher<?> batcher, long from, long to) {
        used += to - from;
        if (to == 0) {
            open.remove(batcher);
        } else if (from == 0) {
            open.add(batcher);
        }
    }

    /**
     * Closes the largest batch if several together are over the limit. A single one closes itself.
     */
    void enforce() throws IOException, InterruptedException {
        if (used > limit && open.size() > 1) {
            Collections.max(open, Comparator.comparingLong(Batcher::openBytes))
                    .closeBeforeOpenUpdate();
        }
    }
}
