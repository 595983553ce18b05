package io.flinkclickhouse.sink.shard;

import io.flinkclickhouse.transport.Endpoint;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** One shard of a cluster. */
@Internal
public final class Shard {
    private final int number;
    private final int weight;
    private final boolean internalReplication;
    private final List<Endpoint> replicas;

    Shard(int number, int weight, boolean internalReplication, List<Endpoint> replicas) {
        this.number = number;
        this.weight = weight;
        this.internalReplication = internalReplication;
        this.replicas = List.copyOf(replicas);
    }

    /** Returns the number that {@code _shard_num} gives, from 1. */
    public int number() {
        return number;
    }

    public int weight() {
        return weight;
    }

    /** Returns whether the cluster leaves it to the tables to copy rows between replicas. */
    public boolean hasInternalReplication() {
        return internalReplication;
    }

    /** Returns the addresses at which the servers reach each other: native ports. */
    public List<Endpoint> replicas() {
        return replicas;
    }
}
