package io.flinkclickhouse.table;

import static io.flinkclickhouse.support.Flink.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.support.Changes;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Flink;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlModesTest {
    private static final String KEYED = "(id INT, v STRING, PRIMARY KEY (id) NOT ENFORCED)";

    private final Database db = new Database();
    private final StreamExecutionEnvironment env = Flink.env();
    private final StreamTableEnvironment sql = StreamTableEnvironment.create(env);

    private void changelog(String view, String... changes) {
        sql.createTemporaryView(
                view, sql.fromChangelogStream(env.fromData(Changes.of(changes), Changes.INFO)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"at-least-once", "exactly-once"})
    void historyKeepsEveryKindWithItsDiff(String guarantee) throws Exception {
        changelog("c", "+I 1 a", "-U 1 a", "+U 1 b", "+I 2", "-D 2");
        long start = System.currentTimeMillis();
        run(
                sql,
                "CREATE TABLE t (id INT, v STRING)"
                        + db.with("sink.delivery-guarantee=" + guarantee),
                "INSERT INTO t SELECT * FROM c");

        assertThat(db.rows("SELECT id, v, diff FROM $db.t"))
                .containsExactlyInAnyOrder("1 a 1", "1 a -1", "1 b 1", "2 null 1", "2 null -1");
        assertThat(db.rows("SELECT time FROM $db.t"))
                .map(Long::valueOf)
                .allSatisfy(time -> assertThat(time).isBetween(start, System.currentTimeMillis()));
        assertThat(db.value("SHOW CREATE $db.t"))
                .contains("`time` Int64", "`diff` Int8", "ENGINE = MergeTree", "ORDER BY tuple()")
                .contains("non_replicated_deduplication_window = 10000");
    }

    @Test
    void snapshotFollowsDeletesReinsertsAndKeyChanges() throws Exception {
        changelog(
                "c", "+I 1 a", "-U 1 a", "+U 2 a", "+I 3 x", "-D 3 x", "+I 3 y", "+I 4 z",
                "-D 4 z");
        run(
                sql,
                "CREATE TABLE t " + KEYED + db.with("sink.changelog-mode=Retract"),
                "INSERT INTO t SELECT * FROM c");

        assertThat(db.rows("SELECT id, v FROM $db.t FINAL ORDER BY id"))
                .containsExactly("2 a", "3 y");
        assertThat(db.value("SHOW CREATE $db.t"))
                .contains("`version` UInt64", "`is_deleted` UInt8", "ORDER BY id")
                .contains("ReplacingMergeTree(version, is_deleted)");
    }

    @Test
    void leftJoinOfTwoChangelogsLeavesOneLiveRowPerKey() throws Exception {
        changelog("l", "+I 1 a", "+I 2 b", "-D 1 a", "+I 1 c");
        changelog("r", "+I 1 x", "-D 1 x", "+I 1 y", "+I 2 z", "-D 2 z");
        run(
                sql,
                "CREATE TABLE t (id INT, l STRING, r STRING, PRIMARY KEY (id) NOT ENFORCED)"
                        + db.with(),
                "INSERT INTO t SELECT l.id, l.v, r.v FROM l LEFT JOIN r ON l.id = r.id"
                        + " ON CONFLICT DO DEDUPLICATE");

        assertThat(db.rows("SELECT id, l, r FROM $db.t FINAL ORDER BY id"))
                .containsExactly("1 c y", "2 b null");
    }

    @Test
    void groupByOverManyKeysIsRightUnderObjectReuse() throws Exception {
        assertGroupsManyKeys(1);
    }

    @Test
    @Tag("long")
    void groupByOverManyKeysIsRightWithSeveralWriters() throws Exception {
        assertGroupsManyKeys(3);
    }

    private void assertGroupsManyKeys(int parallelism) throws Exception {
        run(
                Flink.sql(Map.of("pipeline.object-reuse", "true", "parallelism.default", "2")),
                "CREATE TABLE n (i INT) WITH ('connector' = 'datagen', 'fields.i.kind' = 'sequence',"
                        + " 'fields.i.start' = '0', 'fields.i.end' = '199999',"
                        + " 'rows-per-second' = '100000000')",
                "CREATE TABLE t (k INT, name STRING, total INT, PRIMARY KEY (k) NOT ENFORCED)"
                        + db.with("sink.parallelism=" + parallelism, "sink.batch-size=30000"),
                "INSERT INTO t SELECT i % 100000, 'k' || CAST(MIN(i) AS STRING), SUM(i) FROM n"
                        + " GROUP BY i % 100000");

        List<String> expected =
                IntStream.range(0, 100_000)
                        .mapToObj(k -> k + " k" + k + " " + (2 * k + 100_000))
                        .toList();
        assertThat(db.rows("SELECT k, name, total FROM $db.t FINAL ORDER BY k"))
                .isEqualTo(expected);
    }

    @Test
    void compositeKeysTellRowsApartAndASecondRunBeatsTheFirst() throws Exception {
        run(
                sql,
                "CREATE TABLE t (a STRING, b INT, v STRING, PRIMARY KEY (a, b) NOT ENFORCED)"
                        + db.with(),
                "INSERT INTO t VALUES ('x', 1, 'old'), ('x', 2, 'old'), ('y', 1, 'old'), ('y', 1, 'later')",
                "INSERT INTO t VALUES ('x', 2, 'new')");

        assertThat(db.rows("SELECT a, b, v FROM $db.t FINAL ORDER BY a, b"))
                .containsExactly("x 1 old", "x 2 new", "y 1 later");
    }

    @ParameterizedTest
    @ValueSource(strings = {"at-least-once", "exactly-once"})
    void batchExecutionWritesEveryMode(String guarantee) throws Exception {
        String option = "sink.delivery-guarantee=" + guarantee;
        run(
                Flink.batchSql(),
                "CREATE VIEW c (id, v) AS VALUES (1, 'a'), (2, 'b'), (1, 'c')",
                "CREATE TABLE h (id INT, v STRING)" + db.with(option),
                "CREATE TABLE s " + KEYED + db.with(option, "sink.parallelism=2"),
                "CREATE TABLE a (id INT, v STRING)" + db.with(option, "sink.mode=append"),
                "EXECUTE STATEMENT SET BEGIN INSERT INTO h SELECT * FROM c;"
                        + " INSERT INTO s SELECT * FROM c; INSERT INTO a SELECT * FROM c; END");

        assertThat(db.rows("SELECT id, v, diff FROM $db.h ORDER BY v"))
                .containsExactly("1 a 1", "2 b 1", "1 c 1");
        assertThat(db.rows("SELECT id, v FROM $db.s FINAL ORDER BY id"))
                .containsExactly("1 c", "2 b");
        assertThat(db.rows("SELECT * FROM $db.a ORDER BY v")).containsExactly("1 a", "2 b", "1 c");
    }

    @Test
    void columnsThatAnInsertLeavesOutTakeTheTablesDefaults() throws Exception {
        db.execute(
                "CREATE TABLE $db.t (extra String DEFAULT 'e', w Nullable(String) DEFAULT 'w',"
                        + " v String DEFAULT 'v', id Int32) ENGINE = MergeTree ORDER BY id");
        run(
                sql,
                "CREATE TABLE t (twice AS id * 2, id INT, v STRING, w STRING)"
                        + db.with(
                                "sink.mode=append",
                                "sink.init-mode=default",
                                "sink.delivery-guarantee=none"),
                "INSERT INTO t (w, id) VALUES ('given', 1)",
                "INSERT INTO t (id, v) VALUES (2, 'given')",
                "INSERT INTO t VALUES (3, 'given', CAST(NULL AS STRING))");

        assertThat(db.rows("SELECT id, v, w, extra FROM $db.t ORDER BY id"))
                .containsExactly("1 v given e", "2 given w e", "3 given null e");
    }

    @Test
    void oddNamesStayNames() throws Exception {
        String database = db.name() + "-x y";
        run(
                sql,
                "CREATE TABLE t (`order` INT, `a.b` STRING, `back``tick` STRING, `it's \\ ü?` STRING,"
                        + " PRIMARY KEY (`order`, `back``tick`) NOT ENFORCED)"
                        + db.with(
                                "database-name=" + database,
                                "table-name=t`; DROP 'x",
                                "sink.delivery-guarantee=exactly-once"),
                "INSERT INTO t VALUES (1, 'a', 'b', 'é😀')");

        assertThat(
                        db.rows(
                                "SELECT `order`, `a.b`, `back\\`tick`, `it's \\\\ ü?` FROM `"
                                        + database
                                        + "`.`t\\`; DROP 'x` FINAL"))
                .containsExactly("1 a b é😀");
    }

    @Test
    void optionsWorkAsPeopleTypeThem() throws Exception {
        run(
                sql,
                "CREATE TABLE t (id INT)"
                        + db.with(
                                "url= " + db.server().tcpUrl().toUpperCase(Locale.ROOT) + "/ ",
                                "Table= other ",
                                "sink.mode=Stream_Of-Changes ",
                                "sink.init-mode=CREATE_IF_NOT_EXISTS",
                                "compression=LZ4",
                                "Settings.max_threads= 2 ",
                                "sink.create.settings.storage_policy= default ",
                                "sink.batch-size= 10",
                                "sink.flush-interval=2 s"),
                "INSERT INTO t VALUES (7)");

        assertThat(db.rows("SELECT id, diff FROM $db.other")).containsExactly("7 1");
    }

    @Test
    void theSinksNameIsInThePlanAndTheQueryLog() throws Exception {
        String name = "orders é " + db.name();
        run(
                sql,
                "CREATE TABLE t (id INT)" + db.with("sink.name=" + name),
                "INSERT INTO t VALUES (1)");

        assertThat(sql.explainSql("INSERT INTO t VALUES (1)", ExplainDetail.JSON_EXECUTION_PLAN))
                .contains(name + ": Writer");
        Flink.eventually()
                .untilAsserted(
                        () -> {
                            db.execute("SYSTEM FLUSH LOGS");
                            assertThat(
                                            db.rows(
                                                    "SELECT log_comment FROM system.query_log WHERE"
                                                            + " type = 'QueryFinish' AND query_kind = 'Insert'"
                                                            + " AND has(tables, '$db.t')"))
                                    .containsExactly(name);
                        });
    }
}
