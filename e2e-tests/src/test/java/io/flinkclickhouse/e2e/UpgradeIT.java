package io.flinkclickhouse.e2e;

import static io.flinkclickhouse.e2e.Tables.EXACTLY_ONCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.flinkclickhouse.testkit.ClickHouseServer;
import io.flinkclickhouse.testkit.QueryFailedException;
import io.flinkclickhouse.testkit.SqlClient;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
@Timeout(value = 1200, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class UpgradeIT {
    private static final String JOB_ID = "0123456789abcdef0123456789abcde";
    private static final int EVENTS_BEFORE = 4;
    private static final int CHANGES_BEFORE = 5;

    private final ClickHouseServer server = ClickHouseServer.shared();
    private final Tables tables = new Tables();

    @TempDir Path directory;

    /**
     * No checkpoint comes before the savepoint, so it holds blocks that the restore commits again.
     */
    @Test
    void aSavepointAndAPlanFromTheOldestFlinkRestoreOnTheNewest() throws Exception {
        List<String> events = Files.readAllLines(Orders.CHANGELOG);
        Path input = Files.createDirectory(directory.resolve("input"));
        Path plan = directory.resolve("plan.json");

        Files.write(input.resolve("before.json"), events.subList(0, EVENTS_BEFORE));
        Path savepoint = runUntil(Flink.V1_20, compile(input, plan), plan, CHANGES_BEFORE);
        assertThat(Orders.history(tables.name("history_once")))
                .containsExactlyInAnyOrderElementsOf(Orders.HISTORY.subList(0, CHANGES_BEFORE));

        Files.write(input.resolve("after.json"), events.subList(EVENTS_BEFORE, events.size()));
        runUntil(
                Flink.V2_3,
                "SET 'execution.state-recovery.path' = '" + savepoint.toUri() + "';\n",
                plan,
                Orders.HISTORY.size());

        assertThat(Orders.history(tables.name("history")))
                .containsExactlyInAnyOrderElementsOf(Orders.HISTORY);
        assertThat(Orders.history(tables.name("history_once")))
                .containsExactlyInAnyOrderElementsOf(Orders.HISTORY);
        assertThat(Orders.snapshot(tables.name("snapshot"))).isEqualTo(Orders.SNAPSHOT);
        assertThat(Orders.snapshot(tables.name("snapshot_once"))).isEqualTo(Orders.SNAPSHOT);
    }

    private String compile(Path input, Path plan) {
        return tables.create("history", Orders.COLUMNS, server.httpUrl())
                + tables.create("history_once", Orders.COLUMNS, server.httpUrl(), EXACTLY_ONCE)
                + tables.create("snapshot", Orders.KEYED, server.httpUrl())
                + tables.create("snapshot_once", Orders.KEYED, server.httpUrl(), EXACTLY_ONCE)
                + """
                CREATE TABLE orders (%s) WITH (
                  'connector' = 'filesystem', 'path' = '%s', 'format' = 'debezium-json', 'source.monitor-interval' = '1 s');
                COMPILE PLAN '%s' FOR STATEMENT SET BEGIN
                  INSERT INTO history SELECT * FROM orders;
                  INSERT INTO history_once SELECT * FROM orders;
                  INSERT INTO snapshot SELECT * FROM orders;
                  INSERT INTO snapshot_once SELECT * FROM orders;
                END;
                """
                        .formatted(Orders.KEYED, input, plan);
    }

    /** Runs the plan until the history has so many rows, and stops it with a savepoint. */
    private Path runUntil(Flink flink, String preparation, Path plan, int changes)
            throws Exception {
        String jobId = JOB_ID + flink.ordinal();
        Path savepoints = directory.resolve(jobId);
        String script =
                preparation
                        + """
                        SET 'execution.checkpointing.interval' = '100 d';
                        SET 'execution.checkpointing.min-pause' = '1 d';
                        SET '$internal.pipeline.job-id' = '%s';
                        EXECUTE PLAN '%s';
                        """
                                .formatted(jobId, plan);
        try (SqlClient client = flink.client("upgrade")) {
            FutureTask<String> job = new FutureTask<>(() -> Flink.run(client, script));
            new Thread(job, "sql-client").start();
            awaitHistory(job, changes);
            stop(client.restUrl() + "/jobs/" + jobId + "/stop", savepoints);
            job.get();
        }
        try (Stream<Path> files = Files.list(savepoints)) {
            return files.findFirst().orElseThrow();
        }
    }

    private void awaitHistory(Future<String> job, int changes) {
        await().atMost(Duration.ofMinutes(8))
                .pollInterval(Duration.ofMillis(500))
                .ignoreException(QueryFailedException.class)
                .until(
                        () -> {
                            if (job.isDone()) {
                                throw new AssertionError("The job ended early: " + job.get());
                            }
                            return Orders.history(tables.name("history")).size() >= changes;
                        });
    }

    private static void stop(String url, Path savepoints) throws IOException, InterruptedException {
        HttpRequest request =
                HttpRequest.newBuilder(URI.create(url))
                        .version(HttpClient.Version.HTTP_1_1)
                        .POST(
                                HttpRequest.BodyPublishers.ofString(
                                        "{\"targetDirectory\": \"" + savepoints.toUri() + "\"}"))
                        .build();
        HttpResponse<String> reply =
                HttpClient.newBuilder()
                        .proxy(HttpClient.Builder.NO_PROXY)
                        .build()
                        .send(request, HttpResponse.BodyHandlers.ofString());
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(202);
    }
}
