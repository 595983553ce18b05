package io.flinkclickhouse.sink;

import static io.flinkclickhouse.support.Changes.sink;
import static io.flinkclickhouse.support.Changes.write;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.support.Changes;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Feed;
import io.flinkclickhouse.support.Flink;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VersionTest {
    private static final long FAR_AHEAD = 8_000_000_000_000_000_000L;
    private static final String STATE = "SELECT id, v FROM $db.t FINAL ORDER BY id";

    private final Database db = new Database();
    private final Feed<Row> feed = new Feed<>(Changes.INFO);

    private ClickHouseSinkBuilder<Row> snapshot() {
        return sink(db).setPrimaryKey("id").setMaxBatchRows(1);
    }

    private JobClient start(StreamExecutionEnvironment env) throws Exception {
        snapshot().build().attachTo(feed.stream(env)).uid("sink");
        return env.executeAsync();
    }

    private long maxVersion() {
        return Long.parseLong(db.value("SELECT max(version) FROM $db.t"));
    }

    @Test
    void versionsStartAtTheServersClockAndRiseByOne() throws Exception {
        long clock = Long.parseLong(db.value("SELECT toUnixTimestamp64Nano(now64(9))"));
        write(
                sink(db).setPrimaryKey("id").setMaxBatchRows(2),
                "+I 1 a",
                "-U 2 b",
                "+U 3 c",
                "-D 4");

        long first = maxVersion() - 3;
        assertThat(first).isGreaterThan(clock);
        assertThat(db.rows("SELECT version - " + first + ", id, is_deleted FROM $db.t ORDER BY 1"))
                .containsExactly("0 1 0", "1 2 1", "2 3 0", "3 4 1");
    }

    @Test
    void aHistorysSequenceKeepsRisingFromRunToRun() throws Exception {
        ClickHouseSinkBuilder<Row> history = sink(db).setSequenceColumn("n").setSortBy("id");

        write(history, "+I 4 a", "+I 3 b");
        write(history, "+I 2 c", "+I 1 d");

        assertThat(db.rows("SELECT v, dense_rank() OVER (ORDER BY n) FROM $db.t ORDER BY n"))
                .containsExactly("a 1", "b 2", "c 3", "d 4");
    }

    @Test
    void aRunBeatsATombstoneFromAheadOfTheClockEvenUnderFinal() throws Exception {
        write(snapshot());
        db.execute("INSERT INTO $db.t VALUES (1, NULL, " + FAR_AHEAD + ", 1)");

        write(snapshot().setSetting("final", "1"), "+I 1 a");

        assertThat(db.rows(STATE)).containsExactly("1 a");
    }

    @Test
    void versionsWithNoRoomAboveThemAreRefused() throws Exception {
        write(snapshot());
        db.execute("INSERT INTO $db.t VALUES (1, NULL, 18446744073709551615, 0)");

        Flink.assertFailure(() -> write(snapshot(), "+I 1 a")).contains("18446744073709551615");
    }

    @Test
    void theCheckpointedCounterKeepsVersionsRisingWhenTableAndClockAreBehind(
            @TempDir Path directory) throws Exception {
        write(snapshot());
        db.execute("INSERT INTO $db.t VALUES (0, 'seed', " + FAR_AHEAD + ", 0)");
        JobClient job = start(Flink.env(Flink.RECOVERING));
        feed.add(Row.of(1, "a"));
        db.awaitRows(STATE, "0 seed", "1 a");
        Flink.checkpoint(job);
        long first = maxVersion();

        db.execute("TRUNCATE TABLE $db.t");
        feed.failOver();
        feed.add(Row.of(2, "b"));
        db.awaitRows(STATE, "2 b");
        long afterFailover = maxVersion();

        String savepoint =
                job.stopWithSavepoint(
                                false, directory.toUri().toString(), SavepointFormatType.DEFAULT)
                        .get();
        db.execute("TRUNCATE TABLE $db.t");
        feed.add(Row.of(3, "c")).end();
        Flink.finish(start(Flink.env(Map.of("execution.state-recovery.path", savepoint))));

        assertThat(db.rows(STATE)).containsExactly("3 c");
        assertThat(List.of(FAR_AHEAD, first, afterFailover, maxVersion()))
                .isSorted()
                .doesNotHaveDuplicates();
    }

    @Test
    void aDeleteWithOnlyItsKeyOutlivesTheTablesTtl() throws Exception {
        db.execute(
                "CREATE TABLE $db.t (id Int32, ts DateTime('Europe/Berlin'), day Date, version UInt64, is_deleted UInt8)"
                        + " ENGINE = ReplacingMergeTree(version, is_deleted) ORDER BY id"
                        + " TTL least(toDate(ts), day) + INTERVAL 1 YEAR",
                "INSERT INTO $db.t VALUES (1, now(), today(), 1, 0), (2, now(), today(), 1, 0)");

        Flink.run(
                Flink.sql(),
                "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3), `day` DATE, __row_kind__ INT)"
                        + db.with(),
                "INSERT INTO t VALUES (1, CAST(NULL AS TIMESTAMP(3)), CAST(NULL AS DATE), 3)");

        assertThat(db.rows("SELECT id FROM $db.t FINAL")).containsExactly("2");
        db.execute("OPTIMIZE TABLE $db.t FINAL");
        assertThat(db.rows("SELECT id, is_deleted FROM $db.t ORDER BY id"))
                .containsExactly("1 1", "2 0");
    }

    @Test
    void aTombstoneNeedsOnlyItsKey() throws Exception {
        db.execute(
                "CREATE TABLE $db.t (id Int32, v UUID, version UInt64, is_deleted UInt8)"
                        + " ENGINE = ReplacingMergeTree(version, is_deleted) ORDER BY id");
        String uuid = "00000000-0000-0000-0000-000000000001";

        write(snapshot(), "+I 1 " + uuid, "+I 2 " + uuid, "+I 3 " + uuid, "-D 1", "-U 2 no-uuid");

        assertThat(db.rows(STATE)).containsExactly("3 " + uuid);
    }
}
