package io.flinkclickhouse.sink.send;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/** The threads that work on blocks while the task thread goes on. */
@Internal
public final class Senders implements AutoCloseable {
    private static final long IDLE_SECONDS = 60;
    private static final long CLOSE_SECONDS = 10;

    private final ThreadPoolExecutor threads;

    public Senders(int count) {
        threads =
                new ThreadPoolExecutor(
                        count,
                        count,
                        IDLE_SECONDS,
                        TimeUnit.SECONDS,
                        new LinkedBlockingQueue<>(),
                        new ExecutorThreadFactory("clickhouse-sender"));
        threads.allowCoreThreadTimeOut(true);
    }

    public <T> Future<T> submit(Callable<T> work) {
        return threads.submit(work);
    }

    public void execute(Runnable work) {
        threads.execute(work);
    }

    /** Waits for {@code work}, and throws what it threw. */
    public static <T> T await(Future<T> work) throws IOException, InterruptedException {
        try {
            return work.get();
        } catch (ExecutionException e) {
            ExceptionUtils.rethrowIOException(ExceptionUtils.stripExecutionException(e));
            throw new AssertionError(e);
        }
    }

    /** Interrupts the threads. Close their connections first, or they may not notice. */
    @Override
    public void close() {
        threads.shutdownNow();
        try {
            threads.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
