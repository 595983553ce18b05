package io.flinkclickhouse.faults;

import io.flinkclickhouse.sink.config.SinkMode;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.function.SerializableFunction;

/**
 * Counts how often Flink hands each change to the writers of a lane. That tells a replay, which
 * at-least-once may store again, from a retry, which it may not.
 */
final class Intake {
    private static final Map<UUID, Intake> INTAKES = new ConcurrentHashMap<>();

    private final UUID id = UUID.randomUUID();
    private final Map<Object, Integer> counts = new ConcurrentHashMap<>();
    private final AtomicInteger waiting = new AtomicInteger();
    private volatile CountDownLatch gate = new CountDownLatch(0);
    private volatile Row fatal;

    Intake() {
        INTAKES.put(id, this);
    }

    /** Returns a function for the sink, which calls it once for each element that it is given. */
    SerializableFunction<Row, RowKind> kindFunction(SinkMode mode) {
        UUID key = id;
        return change -> {
            INTAKES.get(key).take(change);
            return mode == SinkMode.APPEND ? RowKind.INSERT : change.getKind();
        };
    }

    private void take(Row change) {
        waiting.incrementAndGet();
        try {
            gate.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException("The task was cancelled at the gate.", e);
        } finally {
            waiting.decrementAndGet();
        }
        if (counts.merge(change.getField(1), 1, Integer::sum) == 1 && change.equals(fatal)) {
            throw new IllegalStateException("The test fails this writer.");
        }
    }

    int times(Row change) {
        return counts.getOrDefault(change.getField(1), 0);
    }

    /** Fails the first writer that is handed this change. */
    void failOnce(Row change) {
        fatal = change;
    }

    /** Makes the writers wait at their next element. */
    void block() {
        gate = new CountDownLatch(1);
    }

    int blockedWriters() {
        return waiting.get();
    }

    void unblock() {
        gate.countDown();
    }
}
