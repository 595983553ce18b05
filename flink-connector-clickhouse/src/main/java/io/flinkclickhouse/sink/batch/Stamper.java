package io.flinkclickhouse.sink.batch;

import java.util.function.LongSupplier;
import org.apache.flink.annotation.Internal;

/** One writer's counters: they only ever rise. */
@Internal
public final class Stamper {
    private final String writer;
    private final LongSupplier clock;
    private long sequence;
    private long lastTime;
    private long lastVersion;

    public Stamper(String writer, LongSupplier clock, long lastTime, long lastVersion) {
        this.writer = writer;
        this.clock = clock;
        this.lastTime = lastTime;
        this.lastVersion = lastVersion;
    }

    Stamp next(int changes) {
        lastTime = Math.max(lastTime + 1, clock.getAsLong());
        Stamp stamp = new Stamp(writer, ++sequence, lastTime, lastVersion + 1);
        lastVersion = Math.addExact(lastVersion, changes);
        return stamp;
    }

    public long lastTime() {
        return lastTime;
    }

    public long lastVersion() {
        return lastVersion;
    }
}
