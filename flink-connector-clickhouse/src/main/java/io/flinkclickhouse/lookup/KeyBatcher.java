package io.flinkclickhouse.lookup;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/**
 * Gathers waiting keys into queries. Flink's async operator bounds how many wait. A key never joins
 * a query that has already been sent, so its answer is no older than its request.
 */
final class KeyBatcher implements AutoCloseable {
    /** A batch is sent once no key has come for this long. A query takes several times longer. */
    private static final long LULL_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

    private static final int MAX_LULLS = 10;

    private final RowFinder finder;
    private final int maxBatchSize;
    private final ExecutorService workers;
    private final BlockingQueue<Request> waiting = new LinkedBlockingQueue<>();

    /** One worker gathers at a time, or a burst of keys would be shared out among them. */
    private final ReentrantLock gathering = new ReentrantLock();

    private KeyBatcher(RowFinder finder, int maxBatchSize, int maxInFlight) {
        this.finder = finder;
        this.maxBatchSize = maxBatchSize;
        this.workers =
                Executors.newFixedThreadPool(
                        maxInFlight, new ExecutorThreadFactory("clickhouse-lookup"));
    }

    static KeyBatcher start(RowFinder finder, int maxBatchSize, int maxInFlight) {
        KeyBatcher batcher = new KeyBatcher(finder, maxBatchSize, maxInFlight);
        for (int i = 0; i < maxInFlight; i++) {
            batcher.workers.execute(batcher::work);
        }
        return batcher;
    }

    CompletableFuture<Collection<RowData>> submit(Key key) {
        Request request = new Request(key);
        waiting.add(request);
        return request.rows;
    }

    private void work() {
        try {
            while (!workers.isShutdown()) {
                answer(gather());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private List<Request> gather() throws InterruptedException {
        gathering.lockInterruptibly();
        try {
            List<Request> batch = new ArrayList<>(List.of(waiting.take()));
            waiting.drainTo(batch, maxBatchSize - 1);
            for (int lull = 0; lull < MAX_LULLS && batch.size() < maxBatchSize; lull++) {
                LockSupport.parkNanos(LULL_NANOS);
                if (waiting.drainTo(batch, maxBatchSize - batch.size()) == 0) {
                    break;
                }
            }
            return batch;
        } finally {
            gathering.unlock();
        }
    }

    private void answer(List<Request> batch) {
        try {
            Map<Key, List<RowData>> found =
                    finder.find(batch.stream().map(each -> each.key).collect(Collectors.toSet()));
            batch.forEach(each -> each.rows.complete(found.getOrDefault(each.key, List.of())));
        } catch (IOException | RuntimeException | Error e) {
            batch.forEach(each -> each.rows.completeExceptionally(e));
        }
    }

    @Override
    public void close() {
        workers.shutdownNow();
        finder.close();
    }

    /** A key and the answer that Flink waits for. */
    private static final class Request {
        final Key key;
        final CompletableFuture<Collection<RowData>> rows = new CompletableFuture<>();

        Request(Key key) {
            this.key = key;
        }
    }
}
