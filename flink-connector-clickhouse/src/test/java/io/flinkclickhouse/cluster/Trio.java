package io.flinkclickhouse.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.sink.ClickHouseSinkBuilder;
import io.flinkclickhouse.sink.config.InitMode;
import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.support.Changes;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Feed;
import io.flinkclickhouse.support.Flink;
import io.flinkclickhouse.testkit.ClickHouseServer;
import io.flinkclickhouse.testkit.FaultProxy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.testutils.CommonTestUtils;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;

/** A fresh database on each of three servers, which the tests of this package share. */
final class Trio {
    /** The password of every user but the default one. */
    static final String PASSWORD = "trio-password";

    private static final List<ClickHouseServer> SERVERS = start();

    private final Database first = new Database(server(0));

    Trio() {
        SERVERS.stream().skip(1).forEach(server -> server.execute("CREATE DATABASE " + name()));
    }

    private static List<ClickHouseServer> start() {
        List<ClickHouseServer.Builder> nodes =
                Stream.generate(ClickHouseServer::builder).limit(3).toList();
        ClickHouseServer.Builder a = nodes.get(0);
        ClickHouseServer.Builder b = nodes.get(1);
        ClickHouseServer.Builder c = nodes.get(2);
        String clusters =
                "<remote_servers>"
                        + cluster(
                                "three", shard(1, false, a), shard(2, false, b), shard(4, false, c))
                        + cluster(
                                "uneven",
                                shard(3, false, a),
                                shard(0, false, b),
                                shard(2, false, c))
                        + cluster("mirrored", shard(1, false, a), shard(1, false, b, c))
                        + cluster("internal", shard(1, true, b, c))
                        + cluster("behind", shard(1, false, b), shard(1, false, c))
                        + cluster("alone", shard(1, false, a))
                        + "</remote_servers><macros><cluster>three</cluster></macros>";
        return nodes.stream()
                .map(
                        node ->
                                node.config(clusters)
                                        .user("inserter", PASSWORD, "INSERT ON *.*")
                                        .user(
                                                "router",
                                                PASSWORD,
                                                "INSERT ON *.*",
                                                "SELECT ON system.clusters")
                                        .user("careless", PASSWORD, "INSERT ON *.*")
                                        .users(
                                                "<profiles><careless><skip_unavailable_shards>1</skip_unavailable_shards>"
                                                        + "<distributed_foreground_insert>0</distributed_foreground_insert></careless></profiles>"
                                                        + "<users><careless><profile>careless</profile></careless></users>")
                                        .start())
                .toList();
    }

    private static String cluster(String name, String... shards) {
        return "<" + name + ">" + String.join("", shards) + "</" + name + ">";
    }

    private static String shard(
            int weight, boolean internal, ClickHouseServer.Builder... replicas) {
        return Arrays.stream(replicas)
                .map(
                        node ->
                                "<replica><host>"
                                        + node.host()
                                        + "</host><port>"
                                        + node.tcpPort()
                                        + "</port></replica>")
                .collect(
                        Collectors.joining(
                                "",
                                "<shard><weight>"
                                        + weight
                                        + "</weight><internal_replication>"
                                        + internal
                                        + "</internal_replication>",
                                "</shard>"));
    }

    static ClickHouseServer server(int index) {
        return SERVERS.get(index);
    }

    static int port(String scheme, int index) {
        return scheme.equals("tcp") ? server(index).tcpPort() : server(index).httpPort();
    }

    static FaultProxy proxy(String scheme, int index) throws IOException {
        return FaultProxy.start(server(index).host(), port(scheme, index));
    }

    static String url(String scheme, int... ports) {
        return Arrays.stream(ports)
                .mapToObj(port -> server(0).host() + ":" + port)
                .collect(Collectors.joining(",", scheme + "://", ""));
    }

    static String urlOfAll(String scheme) {
        return url(scheme, port(scheme, 0), port(scheme, 1), port(scheme, 2));
    }

    String name() {
        return first.name();
    }

    /** Returns the database on the first server. */
    Database first() {
        return first;
    }

    void on(int index, String... statements) {
        for (String statement : statements) {
            server(index).execute(statement.replace("$db", name()));
        }
    }

    void everywhere(String... statements) {
        IntStream.range(0, 3).forEach(index -> on(index, statements));
    }

    List<String> rows(int index, String query) {
        return server(index).query(query.replace("$db", name())).stream()
                .map(row -> String.join(" ", row))
                .toList();
    }

    /** Returns the rows of all servers together. */
    List<String> allRows(String query) {
        return IntStream.range(0, 3).boxed().flatMap(index -> rows(index, query).stream()).toList();
    }

    /** Returns the DDL of a table that takes {@link Changes} in the given mode. */
    static String table(String name, SinkMode mode) {
        return "CREATE TABLE $db."
                + name
                + (mode == SinkMode.SNAPSHOT
                        ? " (id Int32, v String, version UInt64, is_deleted UInt8) ENGINE = ReplacingMergeTree(version, is_deleted)"
                        : " (id Int32, v String, time Int64, diff Int8) ENGINE = MergeTree")
                + " ORDER BY id SETTINGS non_replicated_deduplication_window = 1000";
    }

    /** Creates the Distributed table {@code t} over {@code shard} everywhere. */
    void distributed(SinkMode mode, String cluster, String key) {
        everywhere(
                table("shard", mode),
                "CREATE TABLE $db.t AS $db.shard ENGINE = Distributed('"
                        + cluster
                        + "', $db, shard"
                        + (key.isEmpty() ? "" : ", " + key)
                        + ")");
    }

    /** Returns a sink for the table {@code t}, through the first server. */
    ClickHouseSinkBuilder<Row> sink(SinkMode mode) {
        ClickHouseSinkBuilder<Row> sink = Changes.sink(first).setMode(mode);
        return mode == SinkMode.SNAPSHOT ? sink.setPrimaryKey("id") : sink;
    }

    ClickHouseSinkBuilder<Row> sinkAs(String user, SinkMode mode) {
        return sink(mode).setUsername(user).setPassword(PASSWORD).setInitMode(InitMode.DEFAULT);
    }

    /** Asserts that each server has exactly the rows that {@code t} would give it of these. */
    void assertPlacedLikeTheServerWould(int from, int to) {
        String engine =
                first.value(
                        "SELECT engine_full FROM system.tables WHERE database = '$db' AND name = 't'");
        everywhere("CREATE TABLE $db.expected AS $db.shard");
        on(
                0,
                "CREATE TABLE $db.oracle AS $db.t ENGINE = "
                        + engine.replace("'shard'", "'expected'"),
                "INSERT INTO $db.oracle (id, v) SELECT toInt32(number) + "
                        + from
                        + " AS id, concat('v', toString(id)) FROM numbers("
                        + (to - from)
                        + ") SETTINGS distributed_foreground_insert = 1");
        for (int index = 0; index < 3; index++) {
            assertThat(rows(index, "SELECT id, v FROM $db.shard ORDER BY id"))
                    .as("server " + index)
                    .isEqualTo(rows(index, "SELECT id, v FROM $db.expected ORDER BY id"));
        }
        assertThat(Set.copyOf(allRows("SELECT id, v FROM $db.shard")))
                .isEqualTo(Set.copyOf(lines(from, to)));
    }

    static List<Row> inserts(int from, int to) {
        return IntStream.range(from, to).mapToObj(id -> Row.of(id, "v" + id)).toList();
    }

    /** Returns {@link #inserts} as {@link #rows} gives them. */
    static List<String> lines(int from, int to) {
        return IntStream.range(from, to).mapToObj(id -> id + " v" + id).toList();
    }

    @SafeVarargs
    static JobClient start(
            ClickHouseSinkBuilder<Row> sink, Feed<Row> feed, Map<String, String>... settings)
            throws Exception {
        StreamExecutionEnvironment env = Flink.env(settings);
        sink.build().attachTo(feed.stream(env)).uid("sink");
        return env.executeAsync();
    }

    /** Stops the job, and returns the settings that restore it. */
    static Map<String, String> stop(JobClient job, Path directory) throws Exception {
        CommonTestUtils.waitForAllTaskRunning(Flink.cluster(), job.getJobID(), false);
        String savepoint =
                job.stopWithSavepoint(
                                false, directory.toUri().toString(), SavepointFormatType.CANONICAL)
                        .get();
        return Map.of("execution.state-recovery.path", savepoint);
    }
}
