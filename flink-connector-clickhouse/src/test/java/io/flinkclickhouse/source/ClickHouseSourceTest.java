package io.flinkclickhouse.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Flink;
import io.flinkclickhouse.testkit.ClickHouseServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClickHouseSourceTest {
    private static final DataType NUMBERS = DataTypes.ROW(DataTypes.FIELD("n", DataTypes.INT()));

    @ParameterizedTest
    @ValueSource(strings = {"n % 7", "tuple()"})
    void eachRowComesOnceAcrossAFailoverWhileMergesRun(String key) throws Exception {
        Database db = new Database();
        db.execute(
                "CREATE TABLE $db.t (n Int32) ENGINE MergeTree ORDER BY " + key,
                "SYSTEM STOP MERGES $db.t");
        for (int part = 0; part < 4; part++) {
            db.execute("INSERT INTO $db.t SELECT number FROM numbers(500) ORDER BY rand()");
        }
        Gate.reset();
        StreamExecutionEnvironment env =
                Flink.env(Flink.RECOVERING, Map.of("parallelism.default", "3"));
        ClickHouseSource source = source(db).setSplitRows(400).setFetchSize(64).build();
        CloseableIterator<Integer> result = read(env, source).map(new Gate()).collectAsync();
        JobClient job = env.executeAsync();

        Flink.eventually().until(() -> Gate.PASSED.get() > 20);
        Flink.checkpoint(job);
        db.execute("SYSTEM START MERGES $db.t", "OPTIMIZE TABLE $db.t FINAL");
        Gate.FAIL.set(true);
        List<Integer> rows = new ArrayList<>();
        result.forEachRemaining(rows::add);

        assertThat(Gate.FAIL).as("a failure still to be thrown").isFalse();
        assertThat(rows.stream().sorted())
                .isEqualTo(IntStream.range(0, 2000).mapToObj(i -> i / 4).toList());
    }

    @Test
    void aReadOnlyUserReadsTheShardsOfADistributedSnapshotInParallel() throws Exception {
        ClickHouseServer.Builder first = ClickHouseServer.builder();
        ClickHouseServer.Builder second = ClickHouseServer.builder();
        String shard = "<shard><replica><host>%s</host><port>%s</port></replica></shard>";
        String cluster =
                "<remote_servers><pair>"
                        + shard.formatted(first.host(), first.tcpPort())
                        + shard.formatted(second.host(), second.tcpPort())
                        + "</pair></remote_servers>";
        first.users(
                "<profiles><looking><readonly>1</readonly></looking></profiles><users><guest>"
                        + "<password>secret</password><profile>looking</profile>"
                        + "<networks><ip>127.0.0.1</ip></networks>"
                        + "<grants><query>GRANT SELECT ON d.*</query></grants></guest></users>");
        try (ClickHouseServer a = first.config(cluster).start();
                ClickHouseServer b = second.config(cluster).start()) {
            for (ClickHouseServer server : List.of(a, b)) {
                server.execute("CREATE DATABASE d");
                server.execute(
                        "CREATE TABLE d.part (n Int32, version UInt64, is_deleted UInt8)"
                                + " ENGINE ReplacingMergeTree(version, is_deleted) ORDER BY n");
                server.execute("SYSTEM STOP MERGES d.part");
            }
            a.execute("CREATE TABLE d.t AS d.part ENGINE Distributed(pair, d, part, n)");
            String insert = "INSERT INTO d.t SETTINGS distributed_foreground_insert = 1 SELECT ";
            a.execute(insert + "number, 1, 0 FROM numbers(200)");
            a.execute(insert + "number, 2, number >= 150 FROM numbers(100, 100)");

            for (String url : List.of(a.httpUrl(), a.tcpUrl())) {
                ClickHouseSource source =
                        ClickHouseSource.builder()
                                .setUrl(url)
                                .setUsername("guest")
                                .setPassword("secret")
                                .setDatabase("d")
                                .setTable("t")
                                .setRowType(NUMBERS)
                                .addWhere("is_deleted", "0")
                                .build();
                assertThat(
                                read(Flink.env(Map.of("parallelism.default", "4")), source)
                                        .executeAndCollect(1000))
                        .containsExactlyInAnyOrderElementsOf(
                                IntStream.range(0, 150).boxed().toList());
            }
            a.execute("SYSTEM FLUSH LOGS");
            assertThat(
                            a.lines(
                                    "SELECT extract(query, '_shard_num = (.)') AS shard, uniqExact(query) > 1"
                                            + " FROM system.query_log WHERE user = 'guest'"
                                            + " AND query LIKE '%FINAL%' GROUP BY shard"))
                    .containsExactlyInAnyOrder("1\t1", "2\t1");
        }
    }

    @Test
    void theBuilderSaysWhatIsMissing() {
        ClickHouseSourceBuilder builder = ClickHouseSource.builder().setUrl("http://127.0.0.1:1");

        assertThatThrownBy(builder::build).hasMessageContaining("setTable");
        assertThatThrownBy(builder.setTable("t")::build).hasMessageContaining("setRowType");
        assertThatThrownBy(() -> builder.setRowType(DataTypes.INT())).hasMessageContaining("ROW");
    }

    private static ClickHouseSourceBuilder source(Database db) {
        return db.source().setRowType(NUMBERS);
    }

    private static DataStream<Integer> read(
            StreamExecutionEnvironment env, ClickHouseSource source) {
        return env.fromSource(source, WatermarkStrategy.noWatermarks(), "t")
                .map(row -> row.getInt(0))
                .returns(Integer.class);
    }

    /** Lets rows trickle through until it has been told to fail, once; then lets them run. */
    private static final class Gate extends RichMapFunction<Integer, Integer> {
        static final AtomicInteger PASSED = new AtomicInteger();
        static final AtomicBoolean FAIL = new AtomicBoolean();
        static final AtomicBoolean OPEN = new AtomicBoolean();

        static void reset() {
            PASSED.set(0);
            FAIL.set(false);
            OPEN.set(false);
        }

        @Override
        public Integer map(Integer value) throws InterruptedException {
            if (FAIL.getAndSet(false)) {
                OPEN.set(true);
                throw new IllegalStateException("The test fails this task.");
            } else if (PASSED.incrementAndGet() > 30 && !OPEN.get()) {
                Thread.sleep(150);
            }
            return value;
        }
    }
}
