package io.flinkclickhouse.codec.column;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** Allocates the buffers of one set of columns, and keeps a running total of their size. */
@Internal
public final class Arena {

    /** How far a full column's size may differ from what its first rows suggest. */
    private static final double FORECAST_ERROR = 1.1;

    private final List<GrowableBytes> buffers = new ArrayList<>();
    private long used;
    private long limit = Long.MAX_VALUE;

    GrowableBytes allocate() {
        GrowableBytes bytes = new GrowableBytes(this);
        buffers.add(bytes);
        return bytes;
    }

    /** The bytes that values occupy. */
    public long used() {
        return used;
    }

    /** The bytes held from the heap. */
    public long capacity() {
        return buffers.stream().mapToLong(bytes -> bytes.array().length).sum();
    }

    /**
     * Limits all further appends to this many bytes; past that they throw {@link LimitExceeded}.
     */
    public void allow(long bytes) {
        limit = used + bytes;
    }

    public void allowAny() {
        limit = Long.MAX_VALUE;
    }

    /** Makes room in each column for about {@code factor} times the bytes that it has. */
    public void reserveTimes(double factor) {
        for (GrowableBytes bytes : buffers) {
            double expected = bytes.size() * factor;
            if (bytes.array().length < expected / FORECAST_ERROR) {
                bytes.reserve((int) (expected * FORECAST_ERROR));
            }
        }
    }

    /** Empties every column and keeps its memory. */
    public void clear() {
        buffers.forEach(bytes -> bytes.truncate(0));
    }

    void take(long bytes) {
        if (used + bytes > limit) {
            throw new LimitExceeded();
        }
        used += bytes;
    }

    void giveBack(int bytes) {
        used -= bytes;
    }

    /** Thrown before any memory is taken for the value that goes past the limit. */
    @Internal
    public static final class LimitExceeded extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }
}
