package io.flinkclickhouse.table;

import static io.flinkclickhouse.support.Flink.assertFailure;
import static io.flinkclickhouse.support.Flink.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.support.Changes;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Flink;
import io.flinkclickhouse.testkit.ClickHouseServer;
import org.junit.jupiter.api.Test;

class TruncationTest {
    private static final String DECLARE = "CREATE TABLE t (id INT, v STRING)";

    private final Database db = new Database();

    @Test
    void truncatingForgetsTheRowsAndTheirTokensButKeepsTheTable() throws Exception {
        Changes.write(Changes.sink(db), "+I 1 a");
        String resent =
                "INSERT INTO $db.t (id, v) SETTINGS async_insert = 0, insert_deduplication_token = 'x' VALUES (2, 'b')";
        db.execute(resent, resent);
        assertThat(db.rows("SELECT id FROM $db.t ORDER BY id")).containsExactly("1", "2");
        String definition = db.value("SHOW CREATE $db.t");

        run(Flink.batchSql(), DECLARE + db.with(), "TRUNCATE TABLE t");

        assertThat(db.rows("SELECT id FROM $db.t")).isEmpty();
        assertThat(db.value("SHOW CREATE $db.t")).isEqualTo(definition);
        db.execute(resent, resent);
        assertThat(db.rows("SELECT id FROM $db.t")).containsExactly("2");
    }

    @Test
    void aTableThatDoesNotHoldItsRowsIsRefused() {
        db.execute(
                "CREATE TABLE $db.local (id Int32, v String) ENGINE = MergeTree ORDER BY id",
                "CREATE MATERIALIZED VIEW $db.t TO $db.local AS SELECT 1 AS id, 'a' AS v FROM $db.local WHERE 0");

        assertFailure(() -> run(Flink.batchSql(), DECLARE + db.with(), "TRUNCATE TABLE t"))
                .contains("its engine is MaterializedView");
        assertFailure(
                        () ->
                                run(
                                        Flink.batchSql(),
                                        DECLARE + db.with("table-name=absent"),
                                        "TRUNCATE TABLE t"))
                .contains("does not exist");
    }

    @Test
    void everyHostOfTheUrlIsTruncatedButADistributedTableIsRefused() throws Exception {
        ClickHouseServer.Builder builder = ClickHouseServer.builder();
        builder.config(
                "<remote_servers><c><shard><replica><host>%s</host><port>%s</port></replica></shard></c></remote_servers>"
                        .formatted(builder.host(), builder.tcpPort()));
        try (ClickHouseServer second = builder.start();
                ClickHouseServer first = ClickHouseServer.builder().start()) {
            Database here = new Database(first);
            Database there = new Database(second, here.name());
            String create =
                    "CREATE TABLE $db.t ENGINE = MergeTree ORDER BY id AS SELECT 1 AS id, 'a' AS v";
            here.execute(create);
            there.execute(
                    create, "CREATE TABLE $db.spread AS $db.t ENGINE = Distributed(c, $db, t, id)");

            assertFailure(
                            () ->
                                    run(
                                            Flink.batchSql(),
                                            DECLARE + there.with("table-name=spread"),
                                            "TRUNCATE TABLE t"))
                    .contains("TRUNCATE TABLE `" + here.name() + "`.`t` ON CLUSTER `c`");
            assertThat(there.rows("SELECT id FROM $db.spread")).containsExactly("1");

            String both = "url=" + first.httpUrl() + "," + second.host() + ":" + second.httpPort();
            run(Flink.batchSql(), DECLARE + here.with(both), "TRUNCATE TABLE t");
            assertThat(here.rows("SELECT id FROM $db.t")).isEmpty();
            assertThat(there.rows("SELECT id FROM $db.t")).isEmpty();
        }
    }
}
