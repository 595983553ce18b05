package io.flinkclickhouse.sink;

import static io.flinkclickhouse.support.Changes.sink;
import static io.flinkclickhouse.support.Changes.write;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.sink.config.BadRowPolicy;
import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.support.Changes;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Feed;
import io.flinkclickhouse.support.Flink;
import io.flinkclickhouse.testkit.FaultProxy;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaChangeTest {
    private final Database db = new Database();
    private final Feed<Row> feed = new Feed<>(Changes.INFO);

    @Test
    void aSavepointWithPendingRowsRestoresIntoManySubtasksThatAddAColumn(@TempDir Path directory)
            throws Exception {
        StreamExecutionEnvironment env = Flink.env(Flink.MANUAL_CHECKPOINTS);
        feed.stream(env)
                .sinkTo(sink(db).setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE).build())
                .uid("sink");
        JobClient job = env.executeAsync();
        Flink.checkpoint(job);
        feed.add(Row.of(1, "a")).awaitEmitted();
        String savepoint =
                job.triggerSavepoint(directory.toUri().toString(), SavepointFormatType.DEFAULT)
                        .get();
        Flink.cancel(job);
        assertThat(db.rows("SELECT id FROM $db.t")).isEmpty();

        env = Flink.env(Flink.RECOVERING, Map.of("execution.state-recovery.path", savepoint));
        var wider =
                DataTypes.ROW(
                        DataTypes.FIELD("id", DataTypes.INT().notNull()),
                        DataTypes.FIELD("w", DataTypes.INT()),
                        DataTypes.FIELD("v", DataTypes.STRING()));
        feed.add(Row.of(2, "b")).end();
        feed.stream(env)
                .map(
                        r -> Row.of(r.getField(0), 7, r.getField(1)),
                        Types.ROW(Types.INT, Types.INT, Types.STRING))
                .sinkTo(
                        db.into(ClickHouseSink.forRows(wider))
                                .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                                .setAddMissingColumns(true)
                                .build())
                .uid("sink")
                .setParallelism(4);
        Flink.finish(env.executeAsync());

        assertThat(db.rows("SELECT id, v, w FROM $db.t ORDER BY id"))
                .containsExactly("1 a null", "2 b 7");
        assertThat(feed.starts()).as("starts, none of them a failover").isEqualTo(2);
    }

    @Test
    void addingColumnsNeverAddsARequiredOneNorChangesOneThatIsThere() {
        db.execute(
                "CREATE TABLE $db.t (v Array(Date), old Int8) ENGINE = MergeTree ORDER BY tuple()");

        Flink.assertFailure(
                        () -> write(sink(db).setMode(SinkMode.APPEND).setAddMissingColumns(true)))
                .contains("Column `id` is missing", "Column `v`: ");
        assertThat(
                        db.rows(
                                "SELECT name, type FROM system.columns WHERE database = '$db' AND table = 't'"))
                .containsExactly("v Array(Date)", "old Int8");
    }

    @Test
    void aFlattenedNestedColumnGetsItsNewMember() throws Exception {
        db.execute(
                "CREATE TABLE $db.t (id Int32, items Nested(sku String)) ENGINE = MergeTree ORDER BY id",
                "INSERT INTO $db.t VALUES (1, ['a', 'b'])");
        var item =
                DataTypes.ROW(
                        DataTypes.FIELD("qty", DataTypes.INT()),
                        DataTypes.FIELD("sku", DataTypes.STRING()));
        var type =
                DataTypes.ROW(
                        DataTypes.FIELD("id", DataTypes.INT()),
                        DataTypes.FIELD("items", DataTypes.ARRAY(item).notNull()));
        ClickHouseSinkBuilder<Row> sink =
                db.into(ClickHouseSink.forRows(type)).setMode(SinkMode.APPEND);

        Flink.assertFailure(() -> writeItems(sink))
                .contains("as a Nested column", "'sink.add-missing-columns'");
        writeItems(sink.setAddMissingColumns(true));
        Flink.assertFailure(() -> writeItems(sink.setSortBy("items")))
                .contains("'sink.sort-by' names `items`");

        assertThat(db.rows("SELECT id, items.sku, items.qty FROM $db.t ORDER BY id"))
                .containsExactly("1 ['a','b'] [NULL,NULL]", "2 ['c'] [7]");
    }

    private static void writeItems(ClickHouseSinkBuilder<Row> sink) throws Exception {
        StreamExecutionEnvironment env = Flink.env();
        env.fromSequence(2, 2)
                .map(
                        id -> Row.of(id.intValue(), new Row[] {Row.of(7, "c")}),
                        Types.ROW(
                                Types.INT, Types.OBJECT_ARRAY(Types.ROW(Types.INT, Types.STRING))))
                .sinkTo(sink.build());
        Flink.finish(env.executeAsync());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void columnsAddedAndMovedUnderARunningJobShiftNothing(boolean tcp) throws Exception {
        JobClient job =
                alterUnderJob(
                        tcp, "ADD COLUMN w Int32 DEFAULT 9 FIRST, MODIFY COLUMN id Int32 AFTER v");
        Flink.finish(job);

        assertThat(db.rows("SELECT w, id, v FROM $db.t ORDER BY id"))
                .containsExactly("9 1 1", "9 300 x");
    }

    @ParameterizedTest
    @CsvSource({
        "false, DROP COLUMN v, v",
        "true, DROP COLUMN v, v",
        "false, RENAME COLUMN v TO w, v",
        "false, MODIFY COLUMN id Int8, id",
        "true, MODIFY COLUMN id Int8, id",
        "false, MODIFY COLUMN v Nullable(Int32), v",
        "true, MODIFY COLUMN v Nullable(Int32), v"
    })
    void aColumnChangedUnderARunningJobFailsItByName(boolean tcp, String alter, String column)
            throws Exception {
        JobClient job = alterUnderJob(tcp, alter);

        Flink.assertFailure(() -> Flink.finish(job))
                .containsPattern("(?i)column [`']?" + column + "\\b");
        assertThat(db.rows("SELECT id FROM $db.t")).containsExactly("1");
    }

    @Test
    void anEnumRenumberedUnderARunningJobFailsItByName() throws Exception {
        db.execute(
                "CREATE TABLE $db.t (id Int32, v Enum8('1' = 1, 'x' = 2), time Int64, diff Int8)"
                        + " ENGINE = MergeTree ORDER BY tuple()");

        JobClient job = alterUnderJob(false, "MODIFY COLUMN v Enum8('1' = 1, 'other' = 2)");

        Flink.assertFailure(() -> Flink.finish(job)).contains("column 'v'");
        assertThat(db.rows("SELECT id, v FROM $db.t")).containsExactly("1 1");
    }

    @Test
    void aDetachedTableGetsItsRowsOnceItIsAttachedAgain() throws Exception {
        try (FaultProxy proxy = FaultProxy.start(db.server().host(), db.server().httpPort())) {
            JobClient job =
                    Changes.start(
                            sink(db).setUrl("http://127.0.0.1:" + proxy.port())
                                    .setMaxBatchRows(1)
                                    .setRegistryEnabled(false),
                            feed);
            feed.add(Row.of(1, "a"));
            db.awaitRows("SELECT id FROM $db.t", "1");
            db.execute("DETACH TABLE $db.t SYNC");
            AtomicInteger lookUps = new AtomicInteger();
            proxy.rewrite(
                    request -> {
                        if (request.contains("timezone()") && lookUps.incrementAndGet() == 2) {
                            db.execute("ATTACH TABLE $db.t");
                        }
                        return request;
                    });

            feed.add(Row.of(2, "b")).end();
            Flink.finish(job);

            assertThat(db.rows("SELECT id, v FROM $db.t ORDER BY id"))
                    .containsExactly("1 a", "2 b");
        }
    }

    /** Bad rows are skipped here, so a change that was blamed on a row would go unnoticed. */
    private JobClient alterUnderJob(boolean tcp, String alter) throws Exception {
        StreamExecutionEnvironment env = Flink.env();
        sink(db).setUrl(tcp ? db.server().tcpUrl() : db.server().httpUrl())
                .setOnBadRow(BadRowPolicy.SKIP)
                .setMaxBatchRows(1)
                .build()
                .attachTo(feed.stream(env));
        JobClient job = env.executeAsync();
        feed.add(Row.of(1, "1"));
        db.awaitRows("SELECT id FROM $db.t", "1");
        db.execute("ALTER TABLE $db.t " + alter);
        feed.add(Row.of(300, "x")).end();
        return job;
    }
}
