package io.flinkclickhouse.table;

import static io.flinkclickhouse.support.Flink.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.catalog.Catalogs;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Flink;
import io.flinkclickhouse.testkit.ClickHouseServer;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The grants that the manual lists are enough. Each user works in the database of its name. */
class GrantsTest {
    private static final String ENGINES = "TABLE ENGINE ON *";

    @AutoClose
    private static final ClickHouseServer SERVER =
            ClickHouseServer.builder()
                    .user(
                            "creator",
                            "pw",
                            ENGINES,
                            "CREATE DATABASE, CREATE TABLE ON creator.*",
                            "INSERT ON creator.t")
                    .user(
                            "replacer",
                            "pw",
                            ENGINES,
                            "SELECT, CREATE TABLE, DROP TABLE ON replacer.*",
                            "INSERT ON replacer.t")
                    .user(
                            "careful",
                            "pw",
                            ENGINES,
                            "CREATE TABLE ON careful.*",
                            "INSERT, ALTER ADD COLUMN ON careful.t",
                            "SELECT, INSERT ON careful.flink_commits",
                            "INSERT ON careful.flink_dead_letters")
                    .user(
                            "loader",
                            "pw",
                            ENGINES,
                            "SELECT, INSERT, CREATE TABLE, DROP TABLE, ALTER ON loader.flink_staging_*",
                            "SELECT, INSERT, ALTER DELETE ON loader.sales",
                            "SELECT, INSERT ON loader.stock",
                            "SELECT, INSERT, CREATE TABLE, DROP TABLE ON loader.prices")
                    .start();

    private static void write(Database db, String values, String... options) throws Exception {
        String[] all =
                Stream.concat(
                                Stream.of(
                                        "username=" + db.name(), "password=pw", "sink.mode=append"),
                                Stream.of(options))
                        .toArray(String[]::new);
        run(
                Flink.sql(Flink.RECOVERING),
                "CREATE TABLE t (id INT, v STRING)" + db.with(all),
                "INSERT INTO t VALUES " + values);
    }

    @Test
    void aSinkCreatesItsDatabaseAndTable() throws Exception {
        Database db = new Database(SERVER, "creator");
        db.execute("DROP DATABASE $db");
        write(db, "(1, 'a')");

        assertThat(db.rows("SELECT id, v FROM $db.t")).containsExactly("1 a");
    }

    @Test
    void aSinkReplacesItsTable() throws Exception {
        Database db = new Database(SERVER, "replacer");
        write(db, "(1, 'a')");
        write(db, "(2, 'b')", "sink.init-mode=replace");

        assertThat(db.rows("SELECT id, v FROM $db.t")).containsExactly("2 b");
        assertThat(db.rows("SHOW TABLES FROM $db LIKE '%tmp%'")).isEmpty();
    }

    @Test
    void aSinkAddsAColumnAndCommitsRowsAndDeadLettersOnce() throws Exception {
        Database db = new Database(SERVER, "careful");
        db.execute(
                "CREATE TABLE $db.t (id UInt8) ENGINE MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 1000");
        write(
                db,
                "(1, 'a'), (300, 'b')",
                "sink.add-missing-columns=true",
                "sink.delivery-guarantee=exactly-once",
                "sink.on-bad-row=dead-letter");

        assertThat(db.rows("SELECT id, v FROM $db.t")).containsExactly("1 a");
        assertThat(db.rows("SELECT column FROM $db.flink_dead_letters")).containsExactly("id");
    }

    @Test
    void eachBatchStatementRunsAndLeavesNoTableBehind() throws Exception {
        Database db = new Database(SERVER, "loader");
        db.execute(
                "CREATE TABLE $db.sales (id Int32, p Int32) ENGINE MergeTree PARTITION BY p ORDER BY id",
                "INSERT INTO $db.sales VALUES (1, 1), (2, 2), (3, 2)",
                "CREATE TABLE $db.stock (id Int32, n Int32, version UInt64, is_deleted UInt8) ENGINE ReplacingMergeTree(version, is_deleted) ORDER BY id",
                "INSERT INTO $db.stock (id, n) VALUES (1, 5)",
                "CREATE TABLE $db.prices (n Int32) ENGINE MergeTree ORDER BY n");
        try (Catalogs catalogs = new Catalogs(db)) {
            TableEnvironment sql =
                    catalogs.open(
                            Flink.batchSql(Map.of("table.rtas-ctas.atomicity-enabled", "true")),
                            "username=loader",
                            "password=pw",
                            "sink.registry.enabled=false");
            run(
                    sql,
                    "INSERT OVERWRITE sales VALUES (4, 1)",
                    "DELETE FROM sales WHERE id = 3",
                    "UPDATE stock SET n = n - 1",
                    "REPLACE TABLE prices WITH ('sink.mode' = 'append') AS SELECT 7 AS m");
        }

        assertThat(db.rows("SELECT id, p FROM $db.sales ORDER BY id"))
                .containsExactly("2 2", "4 1");
        assertThat(db.rows("SELECT id, n FROM $db.stock FINAL")).containsExactly("1 4");
        assertThat(db.rows("SELECT m FROM $db.prices")).containsExactly("7");
        db.awaitRows("SHOW TABLES FROM $db", "prices", "sales", "stock");
        assertThat(Flink.log())
                .doesNotContain("the staging tables on " + SERVER.host() + ":" + SERVER.httpPort());
    }
}
