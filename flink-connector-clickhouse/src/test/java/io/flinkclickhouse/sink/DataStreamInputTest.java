package io.flinkclickhouse.sink;

import static io.flinkclickhouse.support.Flink.assertFailure;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.sink.config.BadRowPolicy;
import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.support.Changes;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Flink;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class DataStreamInputTest {
    private final Database db = new Database();

    public enum Status {
        OPEN,
        GONE
    }

    public record Line(String item, int count) {}

    public record Order(
            long id,
            Status status,
            @DataTypeHint("DECIMAL(5, 2)") BigDecimal total,
            UUID token,
            Instant at,
            LocalDateTime local,
            List<Line> lines,
            Map<String, int[]> tags) {}

    public static class Base {
        public int id;
    }

    public static class Bean extends Base implements Serializable {
        private LocalDate day;
        private byte[] raw;
        private transient Object cache;
    }

    public record Tree(int id, List<Tree> children) {}

    public record Opaque(int id, Object payload) {}

    /** Makes the elements inside the job, where they need no serializer. */
    private <T> void write(
            ClickHouseSinkBuilder<T> sink,
            TypeInformation<T> type,
            int count,
            MapFunction<Long, T> make)
            throws Exception {
        StreamExecutionEnvironment env = Flink.env(Map.of("pipeline.object-reuse", "true"));
        db.into(sink).build().attachTo(env.fromSequence(0, count - 1).map(make, type));
        Flink.finish(env.executeAsync());
    }

    private static Order order(long id, Status status, String total) {
        return new Order(
                id,
                status,
                new BigDecimal(total),
                new UUID(0, id),
                Instant.parse("2026-01-01T12:00:00.123456789Z"),
                LocalDateTime.parse("2026-01-01T12:00:00"),
                List.of(new Line("nut", 2)),
                Map.of("sizes", new int[] {1, 2}));
    }

    @Test
    void aRecordNeedsNoMapperAndAFunctionGivesItsKind() throws Exception {
        write(
                ClickHouseSink.forClass(Order.class)
                        .setPrimaryKey("id")
                        .setRowKindFunction(
                                o -> o.status() == Status.GONE ? RowKind.DELETE : RowKind.INSERT),
                Types.GENERIC(Order.class),
                3,
                // The delete's total does not fit, which a tombstone does not mind.
                i -> i < 2 ? order(i, Status.OPEN, "9.5") : order(0, Status.GONE, "1e9"));

        assertThat(db.rows("SELECT * EXCEPT (version, is_deleted) FROM $db.t FINAL"))
                .containsExactly(
                        "1 OPEN 9.5 00000000-0000-0000-0000-000000000001"
                                + " 2026-01-01 12:00:00.123456789 2026-01-01 12:00:00.000000000"
                                + " [('nut',2)] {'sizes':[1,2]}");
    }

    @Test
    void aDecimalThatItsDeclaredTypeWouldRoundOrLoseIsABadRow() throws Exception {
        write(
                ClickHouseSink.forClass(Order.class).setOnBadRow(BadRowPolicy.DEAD_LETTER),
                Types.GENERIC(Order.class),
                4,
                i ->
                        order(
                                i,
                                Status.OPEN,
                                List.of("1.239", "1234", "1.2300", "0E+9").get(i.intValue())));

        assertThat(db.rows("SELECT id, total FROM $db.t ORDER BY id"))
                .containsExactly("2 1.23", "3 0");
        assertThat(db.rows("SELECT column, reason FROM $db.flink_dead_letters ORDER BY reason"))
                .satisfiesExactly(
                        row ->
                                assertThat(row)
                                        .startsWith("total the BigDecimal 1.239 does not fit"),
                        row ->
                                assertThat(row)
                                        .startsWith("total the BigDecimal 1234 does not fit"));
    }

    @Test
    void onlyTheListedColumnsAreWrittenOrJudged() throws Exception {
        write(
                ClickHouseSink.forClass(Order.class).setColumns("id", "status"),
                Types.GENERIC(Order.class),
                1,
                i -> order(7, Status.OPEN, "1e9"));

        assertThat(db.rows("SELECT id, status, total FROM $db.t")).containsExactly("7 OPEN null");
        assertFailure(() -> Changes.sink(db).setColumns("id", "w").build())
                .contains("The column list names `w`, which is not a column");
    }

    @Test
    void aHistoryHasItsInputsParallelismAndASnapshotOneUnlessTold() {
        StreamExecutionEnvironment env = Flink.env(Map.of("parallelism.default", "4"));
        var input = env.fromSequence(0, 1).map(i -> Row.of(1, "a"), Changes.INFO).setParallelism(2);
        input.sinkTo(Changes.sink(db).build()).name("history");
        input.sinkTo(Changes.sink(db).setPrimaryKey("id").build()).name("snapshot");
        input.sinkTo(Changes.sink(db).setPrimaryKey("id").build()).name("told").setParallelism(3);

        assertThat(env.getStreamGraph().getStreamNodes())
                .filteredOn(node -> node.getOperatorName().endsWith("Writer"))
                .map(
                        node ->
                                node.getOperatorName()
                                        + " "
                                        + node.getParallelism()
                                        + " "
                                        + node.getInEdges().get(0).getPartitioner())
                .containsExactlyInAnyOrder(
                        "history: Writer 2 FORWARD",
                        "snapshot: Writer 1 REBALANCE",
                        "told: Writer 3 HASH");
    }

    @Test
    void aPojoGivesItsPrivateAndInheritedFields() throws Exception {
        write(
                ClickHouseSink.forClass(Bean.class).setMode(SinkMode.APPEND),
                Types.GENERIC(Bean.class),
                1,
                i -> {
                    Bean bean = new Bean();
                    bean.id = 7;
                    bean.day = LocalDate.of(2026, 2, 3);
                    bean.raw = new byte[] {'h', 'i'};
                    bean.cache = "not stored";
                    return bean;
                });

        assertThat(db.rows("SELECT * FROM $db.t")).containsExactly("7 2026-02-03 hi");
    }

    @Test
    void aClassThatNoTableCouldHoldIsRefused() {
        assertFailure(() -> ClickHouseSink.forClass(Tree.class)).contains("contains its own class");
        assertFailure(() -> ClickHouseSink.forClass(Opaque.class))
                .contains("payload is a java.lang.Object", "@DataTypeHint");
        assertFailure(() -> ClickHouseSink.forClass(String.class)).contains("has no Flink type");
    }

    @Test
    void oneRowDataObjectReusedForEveryRowLosesNothing() throws Exception {
        RowType type = (RowType) Changes.TYPE.getLogicalType();
        write(ClickHouseSink.forRowData(type), InternalTypeInfo.of(type), 3, new Reuser());

        assertThat(db.rows("SELECT id, v, diff FROM $db.t ORDER BY id"))
                .containsExactly("0 a 1", "1 b -1", "2 c 1");
    }

    private static final class Reuser implements MapFunction<Long, RowData> {
        private final byte[] text = new byte[1];
        private transient GenericRowData row;

        @Override
        public RowData map(Long i) {
            row = row == null ? new GenericRowData(2) : row;
            text[0] = (byte) ('a' + i);
            row.setRowKind(RowKind.fromByteValue(i.byteValue()));
            row.setField(0, i.intValue());
            row.setField(1, StringData.fromBytes(text));
            return row;
        }
    }

    @Test
    void rowsAreReadByNameWhereTheyHaveNames() throws Exception {
        write(
                ClickHouseSink.forRows(Changes.TYPE).setMode(SinkMode.APPEND),
                Types.GENERIC(Row.class),
                2,
                i -> {
                    Row row = Row.withNames();
                    if (i == 0) {
                        row.setField("v", "a");
                    }
                    row.setField("id", i.intValue());
                    return row;
                });

        assertThat(db.rows("SELECT * FROM $db.t ORDER BY id")).containsExactly("0 a", "1 null");
    }

    @Test
    void aRowOfAnotherShapeOrKindThanDeclaredFailsTheJob() {
        TypeInformation<Row> any = Types.GENERIC(Row.class);

        assertFailure(
                        () ->
                                write(
                                        ClickHouseSink.forRows(Changes.TYPE),
                                        any,
                                        1,
                                        i -> Row.of(1, "a", 2)))
                .contains("A row has 3 fields, but its declared type has 2");
        assertFailure(
                        () ->
                                write(
                                        ClickHouseSink.forRows(Changes.TYPE),
                                        any,
                                        1,
                                        i -> Row.of(1L, "a")))
                .contains("column id: the Long 1 does not fit the declared type INT");
        assertFailure(() -> Changes.write(Changes.sink(db).setMode(SinkMode.APPEND), "-D 1 a"))
                .contains("the row's kind is -D, but mode 'append' takes only +I");
    }
}
