package io.flinkclickhouse.sink.batch;

import org.apache.flink.annotation.Internal;

/** What a batch is given when it closes. */
@Internal
public final class Stamp {
    private final String writer;
    private final long sequence;
    private final long time;
    private final long firstVersion;

    Stamp(String writer, long sequence, long time, long firstVersion) {
        this.writer = writer;
        this.sequence = sequence;
        this.time = time;
        this.firstVersion = firstVersion;
    }

    /** Returns the batch's place among those of its writer, from 1. */
    public long sequence() {
        return sequence;
    }

    /**
     * Returns a name that no other batch has. Each start of a writer has an id of its own, because
     * a replay may batch the same rows differently.
     */
    String token() {
        return writer + "-" + sequence;
    }

    long time() {
        return time;
    }

    long firstVersion() {
        return firstVersion;
    }
}
