package io.flinkclickhouse.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.sink.ClickHouseSinkBuilder;
import io.flinkclickhouse.sink.config.ShardRouting;
import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.support.Changes;
import io.flinkclickhouse.support.Flink;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.types.Row;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DirectRoutingTest {
    private final Trio db = new Trio();

    private static ClickHouseSinkBuilder<Row> direct(ClickHouseSinkBuilder<Row> sink) {
        return sink.setShardRouting(ShardRouting.DIRECT).setMaxBatchRows(50);
    }

    /** With this constraint, the Distributed table would refuse every row. */
    private void closeTheDistributedTable(String cluster, String key) {
        db.everywhere(
                Trio.table("shard", SinkMode.APPEND),
                "CREATE TABLE $db.t (id Int32, v String, CONSTRAINT closed CHECK v = '') ENGINE = Distributed('"
                        + cluster
                        + "', $db, shard, "
                        + key
                        + ")");
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "tcp"})
    void aStringKeyPutsEachRowWhereTheDistributedTableWould(String scheme) throws Exception {
        closeTheDistributedTable("{cluster}", "cityHash64(v)");
        Changes.write(
                direct(db.sink(SinkMode.APPEND)).setUrl(Trio.url(scheme, Trio.port(scheme, 0))),
                Trio.inserts(-100, 100));
        db.on(
                0,
                "DROP TABLE $db.t",
                "CREATE TABLE $db.t AS $db.shard ENGINE = Distributed(three, $db, shard, cityHash64(v))");
        db.assertPlacedLikeTheServerWould(-100, 100);
    }

    @Test
    void sqlKeepsASnapshotOnTheShards() throws Exception {
        db.everywhere(
                "CREATE TABLE $db.shard (k LowCardinality(String), n Int64, version UInt64, is_deleted UInt8) ENGINE = ReplacingMergeTree(version, is_deleted) ORDER BY k",
                "CREATE TABLE $db.t AS $db.shard ENGINE = Distributed(three, $db, shard, sipHash64(k))");
        Flink.run(
                Flink.sql(),
                "CREATE TABLE t (k STRING, n BIGINT, PRIMARY KEY (k) NOT ENFORCED)"
                        + db.first().with("sink.shard-routing= Direct ", "sink.batch-size=2"),
                "INSERT INTO t SELECT k, COUNT(*) FROM (VALUES ('a'), ('b'), ('a'), ('c'), ('d'), ('b'), ('a')) AS v(k) GROUP BY k");
        assertThat(
                        db.rows(
                                0,
                                "SELECT k, n, _shard_num = [1, 2, 2, 3, 3, 3, 3][sipHash64(k) % 7 + 1] FROM $db.t FINAL ORDER BY k"))
                .containsExactly("a 3 1", "b 2 1", "c 1 1", "d 1 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"uneven", "mirrored", "behind"})
    void followsWeightsAndCopiesRowsToPlainReplicas(String cluster) throws Exception {
        db.distributed(SinkMode.APPEND, cluster, "id");
        Changes.write(
                direct(db.sink(SinkMode.APPEND))
                        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE),
                Trio.inserts(-100, 100));
        db.assertPlacedLikeTheServerWould(-100, 100);
    }

    @Test
    void withoutTheRemoteGrantTheUrlOrTheClusterTellsTheAddresses() throws Exception {
        db.distributed(SinkMode.APPEND, "three", "intHash64(id)");
        Changes.write(
                direct(db.sinkAs("router", SinkMode.APPEND)).setUrl(Trio.urlOfAll("http")),
                Trio.inserts(0, 100));
        Changes.write(
                direct(db.sinkAs("router", SinkMode.APPEND)).setUrl(Trio.server(1).tcpUrl()),
                Trio.inserts(100, 200));
        db.assertPlacedLikeTheServerWould(0, 200);
    }

    @Test
    void aGuessedAddressThatIsAnotherShardGetsNoRows() {
        db.distributed(SinkMode.APPEND, "three", "id");
        Flink.assertFailure(
                        () ->
                                Changes.write(
                                        direct(db.sinkAs("router", SinkMode.APPEND)),
                                        Trio.inserts(0, 10)))
                .contains(
                        "was looked for at",
                        "Name every server of the cluster in 'url'",
                        "GRANT REMOTE");
        assertThat(db.allRows("SELECT id FROM $db.shard")).isEmpty();
    }

    @Test
    void anUnknownKeyIsRefusedWithTheWayOut() {
        db.distributed(SinkMode.APPEND, "three", "farmHash64(v)");
        refusal(db.sink(SinkMode.APPEND))
                .contains("sharding key farmHash64(v)", "set the option to 'distributed'");
    }

    @Test
    void theMissingGrantIsNamed() {
        db.distributed(SinkMode.APPEND, "three", "id");
        refusal(db.sinkAs("inserter", SinkMode.APPEND))
                .contains("GRANT SELECT ON system.clusters TO `inserter`");
    }

    @Test
    void needsADistributedTableAndCreatesNone() {
        refusal(db.sink(SinkMode.APPEND)).contains("creates no Distributed table");
        db.on(0, Trio.table("t", SinkMode.APPEND));
        refusal(db.sink(SinkMode.APPEND))
                .contains("needs a Distributed table, but the engine is MergeTree");
    }

    @Test
    void everyShardIsCheckedBeforeTheFirstRow() {
        db.distributed(SinkMode.APPEND, "three", "id");
        db.on(2, "ALTER TABLE $db.shard MODIFY COLUMN v Nullable(String)");
        refusal(db.sink(SinkMode.APPEND))
                .contains(
                        ":" + Trio.port("http", 2),
                        "its column `v` is Nullable(String), not String");
    }

    private static AbstractStringAssert<?> refusal(ClickHouseSinkBuilder<Row> sink) {
        return Flink.assertFailure(() -> Changes.write(direct(sink), "+I 1 a"));
    }
}
