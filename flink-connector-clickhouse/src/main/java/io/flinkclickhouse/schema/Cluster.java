package io.flinkclickhouse.schema;

import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.transport.Hosts;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;

/** The shards of a cluster, as {@code system.clusters} describes them. */
@Internal
public final class Cluster {
    private final List<Integer> shardNumbers;

    private Cluster(List<Integer> shardNumbers) {
        this.shardNumbers = shardNumbers;
    }

    public static Cluster load(Hosts hosts, String name) throws IOException {
        return new Cluster(
                hosts
                        .queryText(
                                "SELECT toString(shard_num) FROM system.clusters WHERE cluster = "
                                        + Sql.literal(name)
                                        + " GROUP BY shard_num ORDER BY shard_num")
                        .stream()
                        .map(row -> Integer.parseInt(row.get(0)))
                        .collect(Collectors.toUnmodifiableList()));
    }

    /** Returns the shards' numbers, as {@code _shard_num} gives them. */
    public List<Integer> shardNumbers() {
        return shardNumbers;
    }
}
