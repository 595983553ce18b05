package io.flinkclickhouse.benchmarks;

import com.sun.management.GarbageCollectionNotificationInfo;
import io.flinkclickhouse.testkit.ClickHouseServer;
import java.lang.management.CompilationMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** Times one run, with the CPU time of this whole JVM and of the whole server. */
final class Meter {
    private static final int CALM_POLLS = 6;
    private static final long CALM_NANOS = 100_000_000;
    private static final AtomicLong PEAK_HEAP = watchHeap();

    private final ProcessHandle server;
    private boolean started;
    private long startNanos;
    private double jvmAtStart;
    private double serverAtStart;

    Meter(ClickHouseServer server) {
        this.server = ProcessHandle.of(server.pid()).orElseThrow();
    }

    /** Starts the clock once the JIT compiler has worked off what planning the job left it. */
    synchronized void startWhenCalm() {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        long compiled = -1;
        for (int i = 0;
                !started && i < CALM_POLLS && compiled != compiler.getTotalCompilationTime();
                i++) {
            compiled = compiler.getTotalCompilationTime();
            LockSupport.parkNanos(CALM_NANOS);
        }
        start();
    }

    /** Starts the clock, unless another subtask has. */
    synchronized void start() {
        if (!started) {
            started = true;
            PEAK_HEAP.set(0);
            jvmAtStart = cpuSeconds(ProcessHandle.current());
            serverAtStart = cpuSeconds(server);
            startNanos = System.nanoTime();
        }
    }

    synchronized Measurement stop(long rows) {
        return new Measurement(
                rows,
                (System.nanoTime() - startNanos) / 1e9,
                cpuSeconds(ProcessHandle.current()) - jvmAtStart,
                cpuSeconds(server) - serverAtStart,
                PEAK_HEAP.get());
    }

    private static double cpuSeconds(ProcessHandle process) {
        return process.info().totalCpuDuration().map(cpu -> cpu.toNanos() / 1e9).orElse(Double.NaN);
    }

    private static AtomicLong watchHeap() {
        AtomicLong peak = new AtomicLong();
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            ((NotificationEmitter) collector)
                    .addNotificationListener(
                            (event, unused) ->
                                    peak.accumulateAndGet(
                                            heapAfter((CompositeData) event.getUserData()),
                                            Math::max),
                            null,
                            null);
        }
        return peak;
    }

    private static long heapAfter(CompositeData collection) {
        Map<String, MemoryUsage> pools =
                GarbageCollectionNotificationInfo.from(collection)
                        .getGcInfo()
                        .getMemoryUsageAfterGc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> Objects.requireNonNull(pools.get(pool.getName())).getUsed())
                .sum();
    }
}
