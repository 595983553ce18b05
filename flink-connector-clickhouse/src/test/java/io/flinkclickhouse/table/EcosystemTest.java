package io.flinkclickhouse.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.sink.ClickHouseSink;
import io.flinkclickhouse.source.ClickHouseSource;
import io.flinkclickhouse.support.Changes;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Flink;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.junit.jupiter.api.Test;

class EcosystemTest {
    private static final String URL = "url=http://u:hunter2@127.0.0.1:1";

    private final Database db = new Database();

    private static List<String> datasets(List<? extends LineageVertex> vertices) {
        return vertices.stream()
                .flatMap(vertex -> vertex.datasets().stream())
                .map(dataset -> dataset.namespace() + " " + dataset.name())
                .toList();
    }

    @Test
    void aDataStreamJobsLineageNamesBothTables() {
        StreamExecutionEnvironment env = Flink.env();
        String url = "tcp://u:hunter2@127.0.0.1:1/shop";
        ClickHouseSource source =
                ClickHouseSource.builder()
                        .setUrl(url)
                        .setTable("a")
                        .setRowType(Changes.TYPE)
                        .build();
        env.fromSource(source, WatermarkStrategy.noWatermarks(), "a")
                .sinkTo(ClickHouseSink.forRowData(Changes.TYPE).setUrl(url).setTable("b").build());

        StreamGraph graph = env.getStreamGraph();

        assertThat(datasets(graph.getLineageGraph().sources()))
                .containsExactly("clickhouse://127.0.0.1:1 shop.a");
        assertThat(datasets(graph.getLineageGraph().sinks()))
                .containsExactly("clickhouse://127.0.0.1:1 shop.b");
    }

    @Test
    void aSqlJobHasLineageAndStableUids() {
        StreamExecutionEnvironment env = Flink.env(Map.of("table.exec.uid.generation", "ALWAYS"));
        StreamTableEnvironment sql = StreamTableEnvironment.create(env);
        sql.executeSql("CREATE TABLE a (id INT)" + db.with(URL));
        sql.executeSql(
                "CREATE TABLE b (id INT)" + db.with(URL, "sink.delivery-guarantee=exactly-once"));
        sql.createStatementSet().addInsertSql("INSERT INTO b SELECT * FROM a").attachAsDataStream();

        StreamGraph graph = env.getStreamGraph();

        assertThat(datasets(graph.getLineageGraph().sources()))
                .containsExactly("clickhouse://127.0.0.1:1 default_catalog.default_database.a");
        assertThat(datasets(graph.getLineageGraph().sinks()))
                .containsExactly("clickhouse://127.0.0.1:1 default_catalog.default_database.b");
        assertThat(graph.getStreamNodes())
                .map(StreamNode::getTransformationUID)
                .filteredOn(Objects::nonNull)
                .map(uid -> uid.replaceAll("\\d+", "N"))
                .contains("N_clickhouse-sink", "Sink Committer: N_clickhouse-sink");
    }

    @Test
    void theConnectionAndBatchingOptionsOfOtherConnectorsWork() throws Exception {
        String address = db.server().host() + ":" + db.server().httpPort();
        Flink.run(
                Flink.sql(),
                "CREATE TABLE a (id INT)"
                        + db.with(
                                "url=clickhouse://" + address,
                                "table-name=t",
                                "sink.batch-size=1",
                                "sink.flush-interval=1000",
                                "sink.max-retries=3"),
                "CREATE TABLE b (id INT)"
                        + db.with(
                                "url=jdbc:ch://" + address,
                                "table=t",
                                "database=" + db.name(),
                                "sink.buffer-flush.max-bytes=1b",
                                "sink.max-retries=-1",
                                "sink.max-in-flight-requests=1"),
                "INSERT INTO a VALUES (1), (2)",
                "INSERT INTO b VALUES (3), (4)");

        assertThat(db.rows("SELECT groupArray(id) FROM $db.t GROUP BY time ORDER BY time"))
                .containsExactly("[1]", "[2]", "[3]", "[4]");
    }
}
