package io.flinkclickhouse.cdc;

import static io.flinkclickhouse.cdc.Pipeline.add;
import static io.flinkclickhouse.cdc.Pipeline.keyed;
import static io.flinkclickhouse.cdc.Pipeline.number;
import static io.flinkclickhouse.cdc.Pipeline.retype;
import static io.flinkclickhouse.cdc.Pipeline.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.testkit.ClickHouseServer;
import java.util.List;
import java.util.Map;
import org.apache.flink.cdc.common.event.CreateTableEvent;
import org.apache.flink.cdc.common.event.DropColumnEvent;
import org.apache.flink.cdc.common.event.DropTableEvent;
import org.apache.flink.cdc.common.event.RenameColumnEvent;
import org.apache.flink.cdc.common.event.TableId;
import org.apache.flink.cdc.common.event.TruncateTableEvent;
import org.apache.flink.cdc.common.pipeline.SchemaChangeBehavior;
import org.apache.flink.cdc.common.types.DataTypes;
import org.junit.jupiter.api.Test;

class PipelineGrantsTest {
    @Test
    void theGrantsInTheManualAllowEverySchemaChange() throws Exception {
        String grants = "SELECT, INSERT, CREATE TABLE, ALTER, TRUNCATE, DROP TABLE ON shop.*";
        try (ClickHouseServer server =
                        ClickHouseServer.builder()
                                .user("cdc", "pw", grants, "TABLE ENGINE ON *")
                                .start();
                Pipeline pipeline = new Pipeline(new Database(server, "shop"))) {
            pipeline.options.putAll(Map.of("username", "cdc", "password", "pw"));
            pipeline.behavior = SchemaChangeBehavior.EVOLVE;
            TableId t = pipeline.t;
            TableId gone = pipeline.table("gone");
            pipeline.source
                    .ddl(new CreateTableEvent(gone, keyed()))
                    .ddl(new CreateTableEvent(t, keyed(text("n"), text("a"), number("old"))))
                    .insert(t, 1, "6", "x", 8)
                    .ddl(new TruncateTableEvent(t))
                    .insert(t, 2, "7", "y", 9)
                    .ddl(new RenameColumnEvent(t, Map.of("a", "b")))
                    .ddl(new DropColumnEvent(t, List.of("old")))
                    .ddl(retype(t, "n", DataTypes.BIGINT()))
                    .ddl(add(t, number("c")))
                    .ddl(new DropTableEvent(gone))
                    .insert(t, 3, 9_000_000_000L, "z", 5);
            pipeline.finish();

            assertThat(pipeline.rows("id, n + 1, b, c"))
                    .containsExactly("2 8 y null", "3 9000000001 z 5");
            assertThat(pipeline.db.rows("EXISTS TABLE $db.gone")).containsExactly("0");
        }
    }
}
