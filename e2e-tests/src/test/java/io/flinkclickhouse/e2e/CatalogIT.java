package io.flinkclickhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.testkit.ClickHouseServer;
import io.flinkclickhouse.testkit.SqlClient;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CatalogIT {
    private final ClickHouseServer server = ClickHouseServer.shared();
    private final Tables tables = new Tables();

    @TempDir Path directory;

    /** Flink 1.20 is the one that the jar is not compiled against, and whose Catalog differs. */
    @Test
    void theCatalogCreatesAltersReadsAndRestoresAPlan() throws Exception {
        String script =
                """
                SET 'table.dml-sync' = 'true';
                CREATE CATALOG ch WITH ('type' = 'clickhouse', 'default-database' = '%s', %s);
                USE CATALOG ch;
                CREATE TABLE a (id INT, twice AS id * 2, PRIMARY KEY (id) NOT ENFORCED);
                ALTER TABLE a ADD v STRING COMMENT 'added';
                COMPILE PLAN '%s' FOR INSERT INTO a VALUES (1, 'x'), (2, 'y');
                EXECUTE PLAN '%3$s';
                ALTER TABLE a RENAME TO b;
                CREATE TABLE c WITH ('sink.mode' = 'append') AS SELECT twice, v, is_deleted FROM b;
                SET 'execution.runtime-mode' = 'batch';
                TRUNCATE TABLE b;
                """
                        .formatted(
                                tables.database,
                                tables.connection(server.httpUrl()),
                                directory.resolve("plan.json"));

        try (SqlClient client = Flink.V1_20.client("catalog")) {
            Flink.run(client, script);
        }

        assertThat(server.lines("SELECT * FROM " + tables.name("c") + " ORDER BY twice"))
                .containsExactly("2\tx\tfalse", "4\ty\tfalse");
        assertThat(server.lines("SELECT id FROM " + tables.name("b"))).isEmpty();
    }
}
