package io.flinkclickhouse.e2e;

import static io.flinkclickhouse.e2e.Tables.EXACTLY_ONCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.flinkclickhouse.testkit.ClickHouseServer;
import io.flinkclickhouse.testkit.Fault;
import io.flinkclickhouse.testkit.FaultProxy;
import io.flinkclickhouse.testkit.SqlClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** With {@code ADD JAR}, each job has a copy of the connector and its libraries to leave behind. */
@Tag("long")
@Timeout(value = 2400, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LeakIT {
    private static final int SUBMISSIONS = 50;

    /** Flink's own pools grow to their bounds. A leak would cost one or more for each job. */
    private static final int POOL_GROWTH = 20;

    private final ClickHouseServer server = ClickHouseServer.shared();
    private final Tables tables = new Tables();

    @TempDir Path directory;

    @Test
    void fiftySubmissionsLeaveNoThreadSocketOrClassLoader() throws Exception {
        server.execute(
                "CREATE TABLE %s ENGINE = MergeTree ORDER BY id AS SELECT toInt32(number) AS id, 'item' || toString(id) AS name FROM numbers(3)"
                        .formatted(tables.name("items")));

        try (FaultProxy proxy = FaultProxy.start(server.host(), server.httpPort());
                Cluster cluster = new Cluster(directory, SqlClient.Placement.ADD_JAR, "leak")) {
            Fault stall = proxy.stall(tables.insertInto("copies"));
            try (Script jobs = cluster.submit(script(proxy))) {
                jobs.await(() -> assertThat(stall.answered()).isTrue());
                Footprint jobManager = Footprint.of(cluster.jobManager());
                Footprint taskManager = Footprint.of(cluster.taskManager());
                // While the first job runs, the measures see what it holds.
                assertThat(taskManager.connectorThreads()).isNotEmpty();
                assertThat(taskManager.peers()).contains(proxy.port());
                assertThat(taskManager.jobClassLoaders()).isPositive();
                assertThat(jobManager.jobClassLoaders()).isPositive();
                stall.release();
                jobs.awaitEnd();

                awaitNoLeak("JobManager", cluster.jobManager(), jobManager, proxy);
                awaitNoLeak("TaskManager", cluster.taskManager(), taskManager, proxy);
            }
        }

        List<String> copies = new ArrayList<>();
        for (int job = 0; job < SUBMISSIONS; job++) {
            for (int id = 0; id < 3; id++) {
                copies.add(job + " " + id + " item" + id);
            }
        }
        Rows.assertSame("SELECT job, id, name FROM " + tables.name("copies"), copies);
    }

    /** Each job scans over HTTP with LZ4, looks up over the native protocol, and commits. */
    private String script(FaultProxy proxy) {
        String proxied = "http://" + proxy.host() + ":" + proxy.port();
        String items = "'table-name' = 'items'";
        StringBuilder script =
                new StringBuilder()
                        .append(
                                tables.create(
                                        "ids",
                                        "id INT, seen AS PROCTIME()",
                                        proxied,
                                        items,
                                        "'compression' = 'lz4'"))
                        .append(
                                tables.create(
                                        "names", "id INT, name STRING", server.tcpUrl(), items))
                        .append(
                                tables.create(
                                        "copies",
                                        "job INT, id INT, name STRING",
                                        proxied,
                                        EXACTLY_ONCE))
                        .append("SET 'execution.checkpointing.interval' = '200 ms';\n");
        for (int job = 0; job < SUBMISSIONS; job++) {
            script.append(
                    "INSERT INTO copies SELECT %d, ids.id, n.name FROM ids JOIN names FOR SYSTEM_TIME AS OF ids.seen AS n ON ids.id = n.id;\n"
                            .formatted(job));
        }
        return script.toString();
    }

    private void awaitNoLeak(
            String name, ProcessHandle process, Footprint first, FaultProxy proxy) {
        await(name)
                .atMost(Script.PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofSeconds(3))
                .untilAsserted(
                        () -> {
                            Footprint now = Footprint.of(process);
                            assertThat(now.connectorThreads()).isEmpty();
                            assertThat(now.threads())
                                    .hasSizeLessThan(first.threads().size() + POOL_GROWTH);
                            assertThat(now.peers())
                                    .doesNotContain(proxy.port(), server.tcpPort())
                                    .hasSizeLessThan(first.peers().size() + POOL_GROWTH);
                            assertThat(now.jobClassLoaders()).as("class loaders of jobs").isZero();
                        });
    }
}
