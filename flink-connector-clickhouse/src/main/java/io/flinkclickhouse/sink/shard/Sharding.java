package io.flinkclickhouse.sink.shard;

import io.flinkclickhouse.codec.Block;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;

/** Which shard gets which rows. */
@Internal
public final class Sharding {
    private final Cluster cluster;
    private final ShardingKey key;
    private final List<Shard> shards;

    /** For each slot, an index into {@link #shards}. A shard has as many slots as it weighs. */
    private final int[] owners;

    public Sharding(Cluster cluster, ShardingKey key) {
        List<Shard> written = cluster.written();
        this.cluster = cluster;
        this.key = key;
        this.shards = written;
        this.owners =
                IntStream.range(0, written.size())
                        .flatMap(
                                i ->
                                        IntStream.generate(() -> i)
                                                .limit(Math.max(1, written.get(i).weight())))
                        .toArray();
    }

    public String cluster() {
        return cluster.name();
    }

    /** Returns the shards that get rows. */
    public List<Shard> shards() {
        return shards;
    }

    /** Returns, for each of {@link #shards()}, the indexes of its rows in ascending order. */
    public int[][] split(Block block) {
        int[] slots = key.slots(block, owners.length);
        int[] counts = new int[shards.size()];
        for (int slot : slots) {
            counts[owners[slot]]++;
        }
        int[][] rows = new int[counts.length][];
        Arrays.setAll(rows, shard -> new int[counts[shard]]);
        for (int row = slots.length - 1; row >= 0; row--) {
            int shard = owners[slots[row]];
            rows[shard][--counts[shard]] = row;
        }
        return rows;
    }
}
