package io.flinkclickhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.flinkclickhouse.testkit.ClickHouseServer;
import io.flinkclickhouse.testkit.Fault;
import io.flinkclickhouse.testkit.FaultProxy;
import io.flinkclickhouse.testkit.SqlClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * An INSERT OVERWRITE whose JobManager and TaskManager get {@code kill -9}, and so clean up
 * nothing.
 */
@Tag("long")
@Timeout(value = 1200, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class KilledOverwriteIT {
    private final ClickHouseServer server = ClickHouseServer.shared();
    private final Tables tables = new Tables();

    @TempDir Path directory;

    @Test
    void theTableKeepsItsRowsAndTheNextLoadDropsWhatWasStaged() throws Exception {
        String rows = "SELECT id FROM " + tables.name("t");
        server.execute(
                "CREATE TABLE "
                        + tables.name("t")
                        + " ENGINE MergeTree ORDER BY id AS SELECT toInt32(-1) AS id");

        try (FaultProxy proxy = FaultProxy.start(server.host(), server.httpPort());
                Cluster cluster =
                        new Cluster(directory, SqlClient.Placement.ADD_JAR, "killed-overwrite")) {
            // The rows are staged, and the job waits to hear so.
            Fault stall = proxy.stall("INSERT INTO `" + tables.database + "`.`flink_staging_");
            try (Script job =
                    cluster.submit(overwrite("http://" + proxy.host() + ":" + proxy.port(), 1))) {
                job.await(() -> assertThat(stall.answered()).isTrue());
                cluster.kill();
            }
        }
        assertThat(Rows.of(rows)).containsExactly("-1");

        await("the end of the lease")
                .atMost(Script.PATIENCE)
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> stagingTables("metadata_modification_time >= now() - 120").isEmpty());
        assertThat(stagingTables("total_rows > 0")).isNotEmpty();
        try (SqlClient client = Flink.V1_20.client("killed-overwrite")) {
            Flink.run(client, overwrite(server.httpUrl(), 7));
            await().atMost(Script.PATIENCE)
                    .untilAsserted(() -> assertThat(stagingTables("true")).isEmpty());
        }
        assertThat(Rows.of(rows)).containsExactly("7");
    }

    private String overwrite(String url, int id) {
        return "SET 'execution.runtime-mode' = 'batch';\n"
                + tables.create("t", "id INT", url, "'sink.mode' = 'append'")
                + "INSERT OVERWRITE t VALUES ("
                + id
                + ");\n";
    }

    private List<String> stagingTables(String condition) {
        return Rows.of(
                "SELECT name FROM system.tables WHERE database = '%s' AND name LIKE 'flink_staging%%' AND %s"
                        .formatted(tables.database, condition));
    }
}
