package io.flinkclickhouse.sink.send;

import io.flinkclickhouse.sink.config.BadRowPolicy;
import io.flinkclickhouse.sink.config.SinkSettings;
import java.time.Duration;
import org.apache.flink.annotation.Internal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts every bad row that is set aside, and logs some. */
@Internal
public final class BadRowLog {
    private static final Logger LOG = LoggerFactory.getLogger(BadRowLog.class);
    private static final long PAUSE = Duration.ofSeconds(10).toNanos();

    private final SinkSettings settings;
    private final SinkMetrics metrics;
    private long count;
    private long loggedAt = System.nanoTime() - PAUSE;

    public BadRowLog(SinkSettings settings, SinkMetrics metrics) {
        this.settings = settings;
        this.metrics = metrics;
    }

    public synchronized void note(Exception reason) {
        metrics.badRow();
        count++;
        if (System.nanoTime() - loggedAt >= PAUSE) {
            loggedAt = System.nanoTime();
            LOG.warn(
                    "Sink '{}' {} a bad row ({} so far): {}",
                    settings.name(),
                    settings.badRows().policy() == BadRowPolicy.SKIP ? "skipped" : "set aside",
                    count,
                    reason.getMessage());
        }
    }
}
