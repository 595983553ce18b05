package io.flinkclickhouse.sink;

import static io.flinkclickhouse.support.Flink.assertFailure;
import static org.apache.flink.table.api.DataTypes.FIELD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkclickhouse.sink.config.BadRowPolicy;
import io.flinkclickhouse.sink.config.InitMode;
import io.flinkclickhouse.sink.config.RoutedTable;
import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.support.Changes;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Feed;
import io.flinkclickhouse.support.Flink;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.testutils.CommonTestUtils;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * One sink writes several tables, each in its own mode, and follows their schemas. An element is
 * its table, an id, v and perhaps w.
 */
class RoutedSinkTest {
    private final Database db = new Database();

    /** Makes a new object each time, as the sink must go by equality. */
    private static RoutedTable tableOf(Row element) {
        List<DataTypes.Field> fields =
                List.of(
                        FIELD("id", DataTypes.INT().notNull()),
                        FIELD("v", DataTypes.STRING()),
                        FIELD("w", DataTypes.STRING()));
        String name = element.getFieldAs(0);
        RoutedTable table =
                RoutedTable.of(
                        name,
                        DataTypes.ROW(fields.subList(0, element.getField(3) == null ? 2 : 3)));
        return switch (name) {
            case "users" -> table.withPrimaryKey("id");
            case "wide" -> table.withPrimaryKey("id").withMode(SinkMode.PARTIAL_UPDATE);
            case "orders" -> table;
            default -> table.withMode(SinkMode.APPEND);
        };
    }

    private static Row rowOf(Row element) {
        return Row.project(
                element, element.getField(3) == null ? new int[] {1, 2} : new int[] {1, 2, 3});
    }

    private ClickHouseSinkBuilder<Row> sink(DeliveryGuarantee guarantee) {
        return db.into(ClickHouseSink.forRoutedRows(RoutedSinkTest::tableOf, RoutedSinkTest::rowOf))
                .setTable("")
                .setTablePattern("[a-z_]+[0-9]*")
                .setDeliveryGuarantee(guarantee)
                .setAddMissingColumns(true);
    }

    private static Feed<Row> feed() {
        return new Feed<>(Types.ROW(Types.STRING, Types.INT, Types.STRING, Types.STRING));
    }

    private static JobClient start(
            ClickHouseSinkBuilder<Row> sink,
            Feed<Row> feed,
            int parallelism,
            Map<String, String> settings)
            throws Exception {
        StreamExecutionEnvironment env = Flink.env(settings, Flink.MANUAL_CHECKPOINTS);
        sink.build().attachTo(feed.stream(env)).uid("sink").setParallelism(parallelism);
        return env.executeAsync();
    }

    private static void write(ClickHouseSinkBuilder<Row> sink, Row... elements) throws Exception {
        Feed<Row> feed = feed().add(elements);
        feed.end();
        Flink.finish(start(sink, feed, 1, Map.of()));
    }

    private static List<Row> changes(int from, int to, boolean wider) {
        List<Row> changes = new ArrayList<>();
        for (int id = from; id < to; id++) {
            String w = wider ? "w" + id : null;
            changes.add(Row.of("clicks", id, "c" + id, null));
            changes.add(Row.of("users", id, "new", w));
            changes.add(Row.of("orders", id, "open", null));
            changes.add(Row.of("wide", id % 2, wider ? null : "v" + id, w));
            if (id % 3 == 2) {
                changes.add(Row.ofKind(RowKind.UPDATE_AFTER, "users", id - 1, "changed", w));
                changes.add(Row.ofKind(RowKind.DELETE, "users", id - 2, null, w));
                changes.add(Row.ofKind(RowKind.DELETE, "orders", id, "open", null));
            }
        }
        return changes;
    }

    @ParameterizedTest
    @EnumSource(names = {"AT_LEAST_ONCE", "EXACTLY_ONCE"})
    void tablesOfEveryModeStayRightThroughASchemaChangeAndAFailover(DeliveryGuarantee guarantee)
            throws Exception {
        Feed<Row> feed = feed();
        JobClient job =
                start(
                        sink(guarantee)
                                .setMaxBatchRows(4)
                                .setCreateEngine("MergeTree")
                                .setVersionColumn("ver"),
                        feed,
                        2,
                        Flink.RECOVERING);

        feed.addAll(changes(0, 15, false)).awaitEmitted();
        Flink.checkpoint(job);
        // The failover replays rows of the old schema, to a table that has the new one already.
        feed.addAll(changes(15, 30, false)).addAll(changes(30, 45, true));
        db.awaitRows(
                "SELECT table FROM system.columns WHERE database = '$db' AND name = 'w' ORDER BY table",
                "users",
                "wide");
        feed.failOver();
        feed.addAll(changes(45, 60, true)).end();
        Flink.finish(job);

        List<String> users = new ArrayList<>();
        List<String> orders = new ArrayList<>();
        List<String> clicks = new ArrayList<>();
        for (int id = 0; id < 60; id++) {
            clicks.add(id + " c" + id);
            orders.add(id + " open 1");
            if (id % 3 == 2) {
                orders.add(id + " open -1");
                String w = id < 30 ? "null" : "w" + id;
                users.addAll(List.of((id - 1) + " changed " + w, id + " new " + w));
            }
        }
        String select =
                guarantee == DeliveryGuarantee.EXACTLY_ONCE ? "SELECT " : "SELECT DISTINCT ";
        assertThat(db.rows("SELECT id, v, w FROM $db.users FINAL WHERE ver > 0 ORDER BY id"))
                .isEqualTo(users);
        assertThat(db.rows(select + "id, v, diff FROM $db.orders ORDER BY id, diff DESC"))
                .isEqualTo(orders);
        assertThat(db.rows(select + "id, v FROM $db.clicks ORDER BY id")).isEqualTo(clicks);
        assertThat(db.rows("SELECT id, v, w FROM $db.wide FINAL ORDER BY id"))
                .containsExactly("0 v28 w58", "1 v29 w59");
    }

    @Test
    void aNewJobCommitsTheRowsOfTablesThatItNeverMeets(@TempDir Path savepoints) throws Exception {
        Feed<Row> feed = feed().addAll(changes(0, 3, false)).addAll(changes(3, 4, true));
        JobClient first = start(sink(DeliveryGuarantee.EXACTLY_ONCE), feed, 2, Map.of());
        feed.awaitEmitted();
        CommonTestUtils.waitForAllTaskRunning(Flink.cluster(), first.getJobID(), false);
        String savepoint =
                first.triggerSavepoint(savepoints.toUri().toString(), SavepointFormatType.CANONICAL)
                        .get();
        Flink.cancel(first);
        assertThat(db.rows("SELECT id FROM $db.users")).isEmpty();

        feed.end();
        Flink.finish(
                start(
                        sink(DeliveryGuarantee.EXACTLY_ONCE),
                        feed,
                        1,
                        Map.of("execution.state-recovery.path", savepoint)));

        assertThat(db.rows("SELECT id, v, w FROM $db.users FINAL ORDER BY id"))
                .containsExactly("1 changed null", "2 new null", "3 new w3");
        assertThat(db.rows("SELECT id, sum(diff) FROM $db.orders GROUP BY id ORDER BY id"))
                .containsExactly("0 1", "1 1", "2 0", "3 1");
    }

    @Test
    void aTableAmongOthersMovesItsOpenBatchIntoItsOneSetOfLargeBuffers() throws Exception {
        int batch = 8_000;
        String large = "x".repeat(1_000);
        Feed<Row> feed = feed().add(Row.of("clicks", 0, "", null), Row.of("views", 0, "", null));
        List<String> expected = new ArrayList<>();
        for (int id = 0; id < 2 * batch - 2; id++) {
            RowKind kind = id % 3 == 0 ? RowKind.DELETE : RowKind.INSERT;
            feed.add(Row.ofKind(kind, "orders", id, id + large, null));
            expected.add(id + (id % 3 == 0 ? " -1 " : " 1 ") + id);
            if (id == batch + 10) {
                feed.add(Row.of("orders", null, "no id", null));
                // This fills a batch, which waits for the one slot until that of orders is back.
                feed.addAll(Collections.nCopies(batch, Row.of("clicks", 1, "", null)));
            }
        }
        JobClient job =
                start(
                        sink(DeliveryGuarantee.AT_LEAST_ONCE)
                                .setMaxBatchRows(batch)
                                .setMaxInFlight(1)
                                .setFlushInterval(Duration.ZERO)
                                .setOnBadRow(BadRowPolicy.DEAD_LETTER),
                        feed,
                        1,
                        Map.of());

        feed.awaitEmitted();
        Flink.checkpoint(job);
        long held = Long.getLong("flink-clickhouse.held-bytes");
        feed.end();
        Flink.finish(job);

        assertThat(held).isLessThan(2L * batch * large.length());
        assertThat(
                        db.rows(
                                "SELECT id, diff, replaceAll(v, '"
                                        + large
                                        + "', '') FROM $db.orders ORDER BY id"))
                .isEqualTo(expected);
        assertThat(db.rows("SELECT row FROM $db.flink_dead_letters"))
                .containsExactly("{\"id\":null,\"v\":\"no id\"}");
    }

    @Test
    void aCheckpointWritesTheLedgerOnceForAllTables() throws Exception {
        Feed<Row> feed = feed().add(Row.of("t0", -1, "first", null));
        JobClient job =
                start(sink(DeliveryGuarantee.EXACTLY_ONCE).setMaxBatchRows(1), feed, 1, Map.of());
        feed.awaitEmitted();
        db.execute("SYSTEM STOP MERGES $db.flink_commits");
        List<String> expected = new ArrayList<>(List.of("t0 -1"));
        for (int id = 0; id < 36; id++) {
            feed.add(Row.of("t" + id % 12, id, "v", null));
            expected.add("t" + id % 12 + " " + id);
        }
        feed.awaitEmitted();

        Flink.checkpoint(job);

        db.awaitRows("SELECT sequence FROM $db.flink_commits", "37");
        assertThat(db.rows("SELECT _table, id FROM merge('$db', '^t') ORDER BY id"))
                .isEqualTo(expected);
        Flink.cancel(job);
    }

    @ParameterizedTest
    @EnumSource(names = {"AT_LEAST_ONCE", "EXACTLY_ONCE"})
    void aRefusedNameIsABadRowEvenBeforeAnyTableExists(DeliveryGuarantee guarantee)
            throws Exception {
        String tooLong = "t".repeat(250);
        write(
                sink(guarantee).setOnBadRow(BadRowPolicy.DEAD_LETTER),
                Row.of("Other", 1, "a", null),
                Row.of("flink_commits", 2, "b", null),
                Row.of("flink_dead_letters", 3, "c", null),
                Row.of(tooLong, 4, "d", null),
                Row.of("t", 5, "e", null));

        assertThat(db.rows("SELECT table, kind, row FROM $db.flink_dead_letters ORDER BY row"))
                .containsExactly(
                        "Other +I {\"id\":1,\"v\":\"a\"}",
                        "flink_commits +I {\"id\":2,\"v\":\"b\"}",
                        "flink_dead_letters +I {\"id\":3,\"v\":\"c\"}",
                        tooLong + " +I {\"id\":4,\"v\":\"d\"}");
        assertThat(
                        db.rows(
                                "SELECT name FROM system.tables WHERE database = '$db' AND name NOT LIKE 'flink%'"))
                .containsExactly("t");
        assertThat(db.rows("SELECT id, v FROM $db.t")).containsExactly("5 e");
    }

    @Test
    void theAdviceForARefusedNameAndForTooManyTablesWorks() throws Exception {
        Row[] rows = {
            Row.of("t", 1, "a", null), Row.of("T", 2, "b", null), Row.of("a.b`; --", 3, "c", null)
        };
        ClickHouseSinkBuilder<Row> sink = sink(DeliveryGuarantee.EXACTLY_ONCE).setMaxTables(2);

        assertFailure(() -> write(sink, rows))
                .contains(
                        "the table name 'T' does not match 'sink.table-pattern'",
                        "widen the pattern");
        assertFailure(() -> write(sink.setTablePattern(".*"), rows))
                .contains("has 2 tables", "raise 'sink.max-tables'");
        write(sink.setMaxTables(3), rows);

        assertThat(db.rows("SELECT _table, id FROM merge('$db', '^[atT]') ORDER BY id"))
                .containsExactly("t 1", "T 2", "a.b`; -- 3");
    }

    @Test
    void optionsAtOddsWithRoutingAreRefused() {
        assertThatThrownBy(Changes.sink(db).setTableFunction(row -> "t")::build)
                .hasMessageContaining("need 'sink.table-pattern'");
        assertThatThrownBy(Changes.sink(db).setTablePattern("t")::build)
                .hasMessageContaining("no row names its table");
        assertThatThrownBy(sink(DeliveryGuarantee.NONE).setTablePattern("*")::build)
                .hasMessageContaining("must be a regular expression");
        assertThatThrownBy(sink(DeliveryGuarantee.NONE).setInitMode(InitMode.REPLACE)::build)
                .hasMessageContaining("'create-if-not-exists'");
        assertThatThrownBy(sink(DeliveryGuarantee.NONE).setPrimaryKey("id")::build)
                .hasMessageContaining("RoutedTable has the name");
        assertThatThrownBy(sink(DeliveryGuarantee.NONE).setMaxTables(0)::build)
                .hasMessageContaining("at least 1");
    }
}
