package io.flinkclickhouse.source;

import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceSplit;

/** A range of one shard's rows, and how far it has been read. */
@Internal
public final class ScanSplit implements SourceSplit {
    /** Stands for all shards, and for a table that has none. */
    static final int WHOLE_TABLE = 0;

    private final String id;
    private final String signature;
    private final int shard;
    private final List<byte[]> from;
    private final List<byte[]> before;
    private final Position position;

    ScanSplit(
            String id,
            String signature,
            int shard,
            List<byte[]> from,
            List<byte[]> before,
            Position position) {
        this.id = id;
        this.signature = signature;
        this.shard = shard;
        this.from = from;
        this.before = before;
        this.position = position;
    }

    static List<String> onShard(int shard) {
        return shard == WHOLE_TABLE ? List.of() : List.of("_shard_num = " + shard);
    }

    ScanSplit at(Position reached) {
        return new ScanSplit(id, signature, shard, from, before, reached);
    }

    @Override
    public String splitId() {
        return id;
    }

    /** The table and the order that the bounds and the position refer to. */
    String signature() {
        return signature;
    }

    int shard() {
        return shard;
    }

    /** The first keys that belong to the split; empty if it has no lower bound. */
    List<byte[]> from() {
        return from;
    }

    /** The first keys that belong to the next split; empty if there is none. */
    List<byte[]> before() {
        return before;
    }

    Position position() {
        return position;
    }

    @Override
    public String toString() {
        return "split " + id;
    }
}
