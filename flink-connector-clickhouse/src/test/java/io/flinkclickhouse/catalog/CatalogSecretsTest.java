package io.flinkclickhouse.catalog;

import static io.flinkclickhouse.catalog.Catalogs.rows;
import static io.flinkclickhouse.support.Flink.assertFailure;
import static io.flinkclickhouse.support.Flink.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Flink;
import io.flinkclickhouse.testkit.ClickHouseServer;
import io.flinkclickhouse.testkit.FaultProxy;
import java.util.List;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class CatalogSecretsTest {
    private static final String SECRET = "hush-7f3a";
    private static ClickHouseServer server;

    private final Database db = new Database(server);
    private final Catalogs catalogs = new Catalogs(db);
    private final String url = server.httpUrl().replace("://", "://etl:" + SECRET + "@");

    @BeforeAll
    static void startServer() {
        server =
                ClickHouseServer.builder()
                        .user(
                                "etl",
                                SECRET,
                                "SELECT, INSERT, CREATE TABLE ON *.*",
                                "TABLE ENGINE ON *")
                        .start();
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @AfterEach
    void closeCatalogs() {
        catalogs.close();
    }

    private TableEnvironment open() {
        return catalogs.open(Flink.sql(), "url=" + url, "username=etl", "password=" + SECRET);
    }

    @Test
    void aCompiledPlanHoldsNoPasswordAndRunsInAnotherSession() throws Exception {
        TableEnvironment sql = open();
        run(
                sql,
                "CREATE TABLE src (i INT) WITH ('sink.mode' = 'append')",
                "CREATE TABLE dst (i INT)");
        db.execute("INSERT INTO $db.src VALUES (1), (2)");
        String insert = "INSERT INTO dst SELECT i FROM src";

        String plan = sql.compilePlanSql(insert).asJsonString();

        assertThat(List.of(plan, sql.explainSql(insert), rows(sql, "SHOW CREATE TABLE dst").get(0)))
                .allSatisfy(text -> assertThat(text).contains("dst").doesNotContain(SECRET));
        Flink.finish(
                open().executePlan(PlanReference.fromJsonString(plan))
                        .getJobClient()
                        .orElseThrow());
        assertThat(db.rows("SELECT i, diff FROM $db.dst ORDER BY i")).containsExactly("1 1", "2 1");
    }

    @Test
    void noErrorShowsThePassword() throws Exception {
        TableEnvironment sql = open();
        run(sql, "CREATE TABLE t (i INT)");

        assertFailure(() -> catalogs.open("url=" + url, "colour=red"))
                .contains("Unsupported options", "colour")
                .doesNotContain(SECRET);
        assertFailure(() -> catalogs.open("username=etl", "password=" + SECRET + "-wrong"))
                .contains("Cannot open the catalog 'ch'", "Authentication failed")
                .doesNotContain(SECRET);
        assertFailure(
                        () ->
                                sql.explainSql(
                                        "SELECT * FROM t /*+ OPTIONS('scan.fetch-size' = 'x') */"))
                .contains("scan.fetch-size")
                .doesNotContain(SECRET);
        assertFailure(() -> run(sql, "CREATE TABLE u (i INT) WITH ('url' = '" + url + "')"))
                .contains("Remove 'url'")
                .doesNotContain(SECRET);
    }

    @Test
    void aHintCannotSendThePasswordToAnotherServer() throws Exception {
        TableEnvironment sql = open();
        run(sql, "CREATE TABLE t (i INT)");

        try (FaultProxy other = FaultProxy.start(server.host(), server.httpPort())) {
            String hint =
                    "/*+ OPTIONS('URL' = 'http://%s:%s') */".formatted(other.host(), other.port());
            assertFailure(() -> sql.explainSql("SELECT * FROM t " + hint)).contains("Remove 'url'");
            assertFailure(() -> sql.explainSql("INSERT INTO t " + hint + " VALUES (1)"))
                    .contains("Remove 'url'");
        }
    }
}
