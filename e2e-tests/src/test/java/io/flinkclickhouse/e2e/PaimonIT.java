package io.flinkclickhouse.e2e;

import static io.flinkclickhouse.e2e.Tables.EXACTLY_ONCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.testkit.ClickHouseServer;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
@Timeout(value = 1200, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PaimonIT {
    private static final String COLUMNS =
            "id BIGINT NOT NULL, status STRING, amount DECIMAL(10, 2), tags ARRAY<STRING>";
    private static final String KEYED = COLUMNS + ", PRIMARY KEY (id) NOT ENFORCED";

    private final ClickHouseServer server = ClickHouseServer.shared();
    private final Tables tables = new Tables();

    @TempDir Path warehouse;

    @Test
    void aPrimaryKeyTablesChangelogArrivesInBothModes() throws Exception {
        String history =
                """
                SELECT ['+I', '-U', '+U', '-D'][kind + 1], id, status, amount, tags, diff
                FROM %s ORDER BY id, seq
                """
                        .formatted(tables.name("history"));
        String snapshot =
                "SELECT id, status, amount, tags FROM %s FINAL ORDER BY id"
                        .formatted(tables.name("snapshot"));

        try (Script job = new Script(Flink.V2_3.clientWith("paimon"), changes() + replication())) {
            job.await(
                    () -> {
                        assertThat(Rows.of(history))
                                .containsExactly(
                                        "+I 1 placed 25 ['new'] 1",
                                        "-U 1 placed 25 ['new'] -1",
                                        "+U 1 paid 25 ['new','card'] 1",
                                        "+I 2 placed 99.9 ['gift'] 1",
                                        "-D 2 placed 99.9 ['gift'] -1",
                                        "+I 2 again null ['back'] 1",
                                        "+I 3 null 12.5 ['x'] 1",
                                        "-D 3 null 12.5 ['x'] -1");
                        assertThat(Rows.of(snapshot))
                                .containsExactly(
                                        "1 paid 25 ['new','card']", "2 again null ['back']");
                    });
        }
    }

    /** Paimon is given upserts, and works out the -U and +U itself. */
    private String changes() {
        return """
                CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = '%s');
                CREATE TABLE lake.`default`.orders (%s) WITH ('bucket' = '1', 'changelog-producer' = 'lookup');
                SET 'execution.runtime-mode' = 'batch';
                INSERT INTO lake.`default`.orders VALUES
                  (1, 'placed', 25.00, ARRAY['new']), (2, 'placed', 99.90, ARRAY['gift']), (3, CAST(NULL AS STRING), 12.50, ARRAY['x']);
                DELETE FROM lake.`default`.orders WHERE id > 1;
                INSERT INTO lake.`default`.orders VALUES
                  (1, 'paid', 25.00, ARRAY['new', 'card']), (2, 'again', CAST(NULL AS DECIMAL(10, 2)), ARRAY['back']);
                """
                .formatted(warehouse.toUri(), KEYED);
    }

    private String replication() {
        return tables.create("snapshot", KEYED, server.httpUrl())
                + tables.create(
                        "history",
                        COLUMNS,
                        server.httpUrl(),
                        EXACTLY_ONCE,
                        "'sink.stored-kind-column' = 'kind'",
                        "'sink.sequence-column' = 'seq'")
                + """
                SET 'execution.runtime-mode' = 'streaming';
                SET 'execution.checkpointing.interval' = '1 s';
                CREATE VIEW changelog AS
                  SELECT * FROM lake.`default`.orders /*+ OPTIONS('scan.snapshot-id' = '1', 'continuous.discovery-interval' = '1 s') */;
                EXECUTE STATEMENT SET BEGIN
                  INSERT INTO snapshot SELECT * FROM changelog;
                  INSERT INTO history SELECT * FROM changelog;
                END;
                """;
    }
}
