package io.flinkclickhouse.e2e;

import static io.flinkclickhouse.e2e.Tables.EXACTLY_ONCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.testkit.ClickHouseServer;
import io.flinkclickhouse.testkit.Fault;
import io.flinkclickhouse.testkit.FaultProxy;
import io.flinkclickhouse.testkit.SqlClient;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("long")
@Timeout(value = 1200, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TaskManagerLossIT {
    private static final int KEYS = 100;
    private static final int PER_KEY = 200;
    private static final int EVENTS = KEYS * PER_KEY;

    private final ClickHouseServer server = ClickHouseServer.shared();
    private final Tables tables = new Tables();

    @TempDir Path directory;

    @ParameterizedTest
    @EnumSource(names = {"LIB", "ADD_JAR"})
    void aKilledTaskManagerLosesAndDoublesNoRow(SqlClient.Placement placement) throws Exception {
        try (FaultProxy proxy = FaultProxy.start(server.host(), server.httpPort());
                Cluster cluster = new Cluster(directory, placement, "loss-" + placement)) {
            // The job cannot end before the kill, which comes at the worst time: a block is
            // stored, and its commit is not recorded.
            Fault stall = proxy.stall(tables.insertInto("events"));
            try (Script job = cluster.submit(script(proxy))) {
                job.await(() -> assertThat(stall.answered()).isTrue());
                assertThat(Rows.of("SELECT id FROM " + tables.name("events"))).isNotEmpty();
                cluster.killTaskManager();
                stall.release();
                job.awaitEnd();
                assertThat(job.restores()).isPositive();
            }
        }

        Rows.assertSame(
                "SELECT id FROM " + tables.name("events"),
                IntStream.rangeClosed(1, EVENTS).mapToObj(Integer::toString).toList());
        Rows.assertSame(
                "SELECT k, n FROM " + tables.name("snapshot") + " FINAL",
                IntStream.range(0, KEYS).mapToObj(key -> key + " " + PER_KEY).toList());
        Rows.assertSame("SELECT k, n, diff FROM " + tables.name("history"), everyChange());
    }

    private String script(FaultProxy proxy) {
        String proxied = "http://" + proxy.host() + ":" + proxy.port();
        return Script.RESTARTING
                + tables.create("events", "id INT", proxied, EXACTLY_ONCE, "'sink.mode' = 'append'")
                + tables.create("history", "k INT, n BIGINT", server.tcpUrl(), EXACTLY_ONCE)
                + tables.create(
                        "snapshot",
                        "k INT PRIMARY KEY NOT ENFORCED, n BIGINT",
                        server.httpUrl(),
                        EXACTLY_ONCE)
                + """
                SET 'parallelism.default' = '2';
                SET 'execution.checkpointing.dir' = '%s';
                CREATE TABLE numbers (id INT NOT NULL) WITH (
                  'connector' = 'datagen', 'rows-per-second' = '2000',
                  'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '%d');
                CREATE VIEW counts AS SELECT k, COUNT(*) FROM (SELECT MOD(id, %d) AS k FROM numbers) GROUP BY k;
                EXECUTE STATEMENT SET BEGIN
                  INSERT INTO events SELECT * FROM numbers;
                  INSERT INTO history SELECT * FROM counts;
                  INSERT INTO snapshot SELECT * FROM counts;
                END;
                """
                        .formatted(directory.resolve("checkpoints").toUri(), EVENTS, KEYS);
    }

    private static List<String> everyChange() {
        List<String> changes = new ArrayList<>();
        for (int key = 0; key < KEYS; key++) {
            for (int count = 1; count <= PER_KEY; count++) {
                changes.add(key + " " + count + " 1");
                if (count < PER_KEY) {
                    changes.add(key + " " + count + " -1");
                }
            }
        }
        return changes;
    }
}
