package io.flinkclickhouse.catalog;

import static io.flinkclickhouse.catalog.Catalogs.rows;
import static io.flinkclickhouse.support.Flink.assertFailure;
import static io.flinkclickhouse.support.Flink.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Flink;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CatalogReaderTest {
    private final Database db = new Database();
    private final Catalogs catalogs = new Catalogs(db);

    @BeforeEach
    void createTables() throws Exception {
        run(
                catalogs.open(),
                "CREATE TABLE t (id INT, org INT, who STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ("
                        + "'sink.registry.tenant-column' = 'org', 'sink.registry.owner-column' = 'who')",
                "CREATE TABLE by_policy (id INT)");
        // Row 4 has moved from tenant 1 to tenant 2.
        db.execute(
                "INSERT INTO $db.t VALUES (1, 1, 'o''hara', 1, 0), (2, 1, 'bo', 1, 0),"
                        + " (3, 2, 'o''hara', 1, 0), (4, 1, 'bo', 1, 0), (5, NULL, NULL, 1, 0)",
                "INSERT INTO $db.t VALUES (4, 2, 'bo', 2, 0)",
                "CREATE VIEW $db.undescribed AS SELECT * FROM $db.t");
    }

    @AfterEach
    void closeCatalogs() {
        catalogs.close();
    }

    @Test
    void aReaderSeesOnlyTheirRowsInScansAndLookups() throws Exception {
        TableEnvironment tenant = catalogs.open(Flink.sql(), "reader.tenant=1");
        TableEnvironment owner =
                catalogs.open("reader.tenant=1", "reader.owner=o'hara", "reader.space=x");

        assertThat(rows(owner, "SELECT id FROM t")).containsExactly("1");
        assertThat(
                        rows(
                                tenant,
                                "SELECT k, who FROM (SELECT k, PROCTIME() p FROM (VALUES (1), (2), (3), (4), (5)) v(k)) l"
                                        + " JOIN t FOR SYSTEM_TIME AS OF l.p ON id = k"))
                .containsExactlyInAnyOrder("1 o'hara", "2 bo");
    }

    @Test
    void tablesWithoutARuleForTheReaderAreRefused() {
        TableEnvironment sql = catalogs.open("reader.space=x");

        assertFailure(() -> sql.explainSql("SELECT * FROM by_policy"))
                .contains("access is 'policy'");
        assertFailure(() -> sql.explainSql("SELECT * FROM undescribed"))
                .contains("access is 'policy'");
        assertFailure(() -> sql.explainSql("SELECT * FROM t"))
                .contains("'reader.tenant' or 'reader.owner'");
        assertFailure(() -> catalogs.open("reader.tenant= ")).contains("'reader.tenant' is empty");
    }

    @Test
    void hintsCanNarrowTheFilterButNotOverrideIt() throws Exception {
        TableEnvironment sql = catalogs.open("reader.tenant=1");
        String hinted = "SELECT id FROM t /*+ OPTIONS(%s) */";

        Map.of(
                        "'scan.where.org' = '2'", "the reader's filter",
                        "'table-name' = 'undescribed'", "Remove 'table-name'",
                        "' Table' = 'undescribed'", "Remove 'table'",
                        "'connector' = 'datagen'", "only ClickHouse tables")
                .forEach(
                        (hint, why) ->
                                assertFailure(() -> sql.explainSql(hinted.formatted(hint)))
                                        .contains(why));
        assertFailure(() -> sql.explainSql(hinted.formatted("'SCAN.WHERE.org' = '2'")))
                .contains("'scan.where.org' is given twice");
        assertThat(rows(sql, hinted.formatted("'scan.where.who' = 'bo'"))).containsExactly("2");
    }

    @Test
    void aReaderChangesNothing() {
        TableEnvironment sql = catalogs.open("reader.tenant=1");

        for (String statement :
                List.of(
                        "INSERT INTO t VALUES (9, 1, 'x')",
                        "TRUNCATE TABLE t",
                        "ALTER TABLE t ADD x INT",
                        "ALTER TABLE t RENAME TO u",
                        "DROP TABLE t",
                        "CREATE TABLE u (i INT)",
                        "CREATE DATABASE " + db.name() + "_2")) {
            assertFailure(() -> run(sql, statement))
                    .contains("opened for a reader changes nothing");
        }
        assertThat(db.rows("SELECT id FROM $db.t FINAL ORDER BY id"))
                .containsExactly("1", "2", "3", "4", "5");
    }
}
