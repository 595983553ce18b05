package io.flinkclickhouse.catalog;

import static io.flinkclickhouse.catalog.Catalogs.options;
import static io.flinkclickhouse.catalog.Catalogs.rows;
import static io.flinkclickhouse.catalog.Catalogs.schema;
import static io.flinkclickhouse.support.Flink.assertFailure;
import static io.flinkclickhouse.support.Flink.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Flink;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CatalogDdlTest {
    private static final String KEYED =
            "CREATE TABLE t (id INT, n INT, b BYTES, PRIMARY KEY (id) NOT ENFORCED)";

    private final Database db = new Database();
    private final Catalogs catalogs = new Catalogs(db);
    private final TableEnvironment sql = catalogs.open();

    @AfterEach
    void closeCatalogs() {
        catalogs.close();
    }

    private List<String> storedColumns() {
        return db.rows(
                "SELECT trim(concat(name, ' ', type, ' ', comment)) FROM system.columns"
                        + " WHERE database = '$db' AND table = 't' ORDER BY position");
    }

    @Test
    void aCreatedTableIsTheOneThatTheSinkCreates() throws Exception {
        String columns = " (id INT, v STRING COMMENT 'why', PRIMARY KEY (id) NOT ENFORCED)";
        run(
                Flink.batchSql(),
                "CREATE TABLE by_sink"
                        + columns
                        + db.with(
                                "sink.create.partition-by=id % 2",
                                "sink.create.column-type.id=UInt16"),
                "INSERT INTO by_sink VALUES (1, 'a')");

        run(
                sql,
                "CREATE TABLE by_catalog"
                        + columns
                        + " WITH ('connector' = 'clickhouse', 'sink.create.partition-by' = 'id % 2',"
                        + " 'sink.create.column-type.id' = 'UInt16')");

        assertThat(db.value("SHOW CREATE $db.by_catalog").replace("by_catalog", "by_sink"))
                .isEqualTo(db.value("SHOW CREATE $db.by_sink"));
        assertThat(schema(sql, "by_catalog")).isEqualTo(schema(sql, "by_sink"));
    }

    @Test
    void createTableAsSelectWritesWithItsOptions() throws Exception {
        run(
                sql,
                "CREATE TABLE t WITH ('sink.mode' = 'append', 'sink.delivery-guarantee' = 'exactly-once')"
                        + " AS SELECT * FROM (VALUES (1, 'a'), (2, 'b')) v(id, v)");

        assertThat(db.rows("SELECT * FROM $db.t ORDER BY id")).containsExactly("1 a", "2 b");
        assertThat(sql.listTables()).containsExactly("flink_catalog", "flink_commits", "t");
        assertThat(rows(sql, "SELECT `table`, `mode` FROM flink_catalog"))
                .containsExactly("t append");
    }

    @Test
    void computedColumnsWatermarksCommentsAndOptionsSurviveWritesAndARename() throws Exception {
        run(
                sql,
                "CREATE TABLE t (unit AS 1, ts TIMESTAMP(3), later AS ts + INTERVAL '1' DAY COMMENT 'c',"
                        + " b BYTES, WATERMARK FOR ts AS ts - INTERVAL '5' SECOND) COMMENT 'it''s'"
                        + " WITH ('Sink.Batch-Size' = '5')");
        List<String> declared = schema(sql, "t");

        run(
                sql,
                "INSERT INTO t VALUES (TIMESTAMP '2026-01-01 12:00:00', x'01')",
                "ALTER TABLE t RENAME TO u");

        TableEnvironment later = catalogs.open();
        assertThat(schema(later, "u"))
                .isEqualTo(declared)
                .map(line -> line.split(" ")[0])
                .containsExactly("unit", "ts", "later", "b", "time", "diff", "WATERMARK");
        assertThat(rows(later, "SELECT unit, later, diff FROM u"))
                .containsExactly("1 2026-01-02T12:00 1");
        assertThat(rows(later, "SHOW CREATE TABLE u").get(0))
                .contains("COMMENT 'it''s'", "'sink.batch-size' = '5'", "`b` VARBINARY");
        run(later, "DROP TABLE u", "DROP TABLE IF EXISTS u");
        assertThat(db.rows("SHOW TABLES FROM $db")).containsExactly("flink_catalog");
    }

    @Test
    void alteringKeepsTheRowsAndTheDescription() throws Exception {
        run(sql, KEYED + " WITH ('sink.registry.owner-column' = 'n')");
        db.execute("INSERT INTO $db.t VALUES (1, 2, 'x', 1, 0)");

        run(
                sql,
                "ALTER TABLE t ADD (seen TIMESTAMP_LTZ(3) COMMENT 'new', junk INT AFTER id, c AS id + 1)",
                "ALTER TABLE t MODIFY (n BIGINT COMMENT 'wider' AFTER b, id INT NOT NULL COMMENT 'key')",
                "ALTER TABLE t RENAME n TO m",
                "ALTER TABLE t DROP (junk, c)",
                "ALTER TABLE t SET ('sink.coalesce' = 'false')");

        assertThat(storedColumns())
                .containsExactly(
                        "id Int32 key",
                        "b Nullable(String)",
                        "m Nullable(Int64) wider",
                        "seen Nullable(DateTime64(3, 'UTC')) new",
                        "version UInt64",
                        "is_deleted UInt8");
        assertThat(db.rows("SELECT * FROM $db.t")).containsExactly("1 x 2 null 1 0");
        assertThat(schema(catalogs.open(), "t"))
                .startsWith(
                        "id INT NOT NULL COMMENT 'key'",
                        "b BYTES",
                        "m BIGINT COMMENT 'wider'",
                        "seen TIMESTAMP_LTZ(3) COMMENT 'new'");
        assertThat(options(sql, "t"))
                .containsEntry("sink.coalesce", "false")
                .containsEntry("sink.registry.owner-column", "m");
    }

    @Test
    void anInferredTypeCanBeCorrectedWithoutTouchingTheTable() throws Exception {
        db.execute("CREATE TABLE $db.t (b String) ENGINE = MergeTree ORDER BY b");

        run(sql, "ALTER TABLE t MODIFY b BYTES NOT NULL");

        assertThat(schema(sql, "t")).containsExactly("b BYTES NOT NULL");
        assertThat(storedColumns()).containsExactly("b String");
    }

    @Test
    void anUnsafeAlterationIsRefusedWhole() throws Exception {
        run(sql, KEYED + " WITH ('sink.create.column-type.b' = 'Nullable(FixedString(2))')");
        List<String> before = storedColumns();

        Map.of(
                        "MODIFY n SMALLINT", "could lose values on its way from INT to SMALLINT",
                        "MODIFY n INT NOT NULL", "could lose values",
                        "MODIFY b VARBINARY(9)", "was chosen in ClickHouse",
                        "ADD (fine INT, x INT NOT NULL)", "Remove NOT NULL",
                        "DROP version", "bookkeeping",
                        "RENAME is_deleted TO gone", "Metadata columns follow",
                        "MODIFY PRIMARY KEY (id, n) NOT ENFORCED", "are fixed",
                        "SET ('sink.mode' = 'append')", "are fixed",
                        "SET ('sink.create.ttl' = 'now()')", "only as it is created",
                        "SET ('table-name' = 'other')", "Remove 'table-name'")
                .forEach(
                        (change, why) ->
                                assertFailure(() -> run(sql, "ALTER TABLE t " + change))
                                        .contains(why));

        assertThat(storedColumns()).isEqualTo(before);
    }

    @Test
    void whatTheCatalogCouldNotGiveBackIsRefusedAndLeavesNoTable() {
        Map.of(
                        "(i INT) WITH ('connector' = 'datagen')", "only ClickHouse tables",
                        "(i INT) WITH ('sink.modus' = 'x')", "sink.modus",
                        "(i INT) WITH ('sink.init-mode' = 'Replace')", "TRUNCATE TABLE",
                        "(diff INT)", "is reserved",
                        "(i INT, diff AS i)", "is reserved",
                        "(i INT, m INT METADATA)", "Remove the metadata column `m`",
                        "(i INT, __row_kind__ STRING)", "row kind column is not stored",
                        "(i INT, j AS i) WITH ('sink.registry.enabled' = 'false')",
                                "Only the registry",
                        "(i INT, j INT, PRIMARY KEY (i) NOT ENFORCED) WITH ('sink.create.order-by' = 'j')",
                                "lacks the bare primary key column")
                .forEach(
                        (table, why) ->
                                assertFailure(() -> run(sql, "CREATE TABLE t " + table))
                                        .contains(why));
        assertFailure(() -> run(sql, "CREATE VIEW v AS SELECT 1"))
                .contains("CREATE TEMPORARY VIEW");
        assertFailure(() -> run(catalogs.open("trusted-writers=someone"), KEYED))
                .contains("to 'trusted-writers'");

        assertThat(db.rows("SHOW TABLES FROM $db")).isEmpty();
    }

    @Test
    void aDatabaseWithTablesIsDroppedOnlyByCascade() throws Exception {
        String name = "`" + db.name() + "-2`";
        run(
                sql,
                "CREATE DATABASE " + name + " COMMENT 'mine'",
                "CREATE TABLE " + name + ".t (i INT)");

        assertThat(db.rows("SELECT comment FROM system.databases WHERE name = '$db-2'"))
                .containsExactly("mine");
        assertFailure(() -> run(sql, "CREATE DATABASE " + name)).contains("already exists");
        assertFailure(() -> run(sql, "CREATE TABLE " + name + ".t (i INT)"))
                .contains("already exists");
        assertFailure(() -> run(sql, "DROP DATABASE " + name)).contains("not empty");
        run(sql, "DROP DATABASE " + name + " CASCADE", "DROP DATABASE IF EXISTS " + name);
        assertThat(sql.listDatabases()).doesNotContain(db.name() + "-2");
    }
}
