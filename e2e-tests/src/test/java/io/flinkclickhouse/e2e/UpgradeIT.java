package io.flinkclickhouse.e2e;

import static io.flinkclickhouse.e2e.Tables.EXACTLY_ONCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.testkit.ClickHouseServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
@Timeout(value = 1200, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class UpgradeIT {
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
        Path savepoints = directory.resolve(flink.name());
        String script =
                preparation
                        + """
                        SET 'execution.checkpointing.interval' = '100 d';
                        SET 'execution.checkpointing.min-pause' = '1 d';
                        EXECUTE PLAN '%s';
                        """
                                .formatted(plan);
        try (Script job = new Script(flink.client("upgrade"), script)) {
            job.await(
                    () ->
                            assertThat(Orders.history(tables.name("history")))
                                    .hasSizeGreaterThanOrEqualTo(changes));
            job.stopWithSavepoint(savepoints);
        }
        try (Stream<Path> files = Files.list(savepoints)) {
            return files.findFirst().orElseThrow();
        }
    }
}
