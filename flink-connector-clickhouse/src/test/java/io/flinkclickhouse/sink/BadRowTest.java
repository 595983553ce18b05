package io.flinkclickhouse.sink;

import static io.flinkclickhouse.support.Changes.write;
import static io.flinkclickhouse.support.Flink.assertFailure;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.sink.config.BadRowPolicy;
import io.flinkclickhouse.sink.config.InitMode;
import io.flinkclickhouse.support.Changes;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Feed;
import io.flinkclickhouse.support.Flink;
import io.flinkclickhouse.testkit.Fault;
import io.flinkclickhouse.testkit.FaultProxy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadRowTest {
    /** The client finds that 300 is no Int8; only the server knows that 13 is not wanted. */
    private static final String[] CHANGES = {
        "+I 1 a", "+I 300 big", "+I 2 b", "-U 13 x", "+U 3 c", "+I 4 d", "+I 5 e"
    };

    private static final String ROWS = "SELECT id, v FROM $db.t ORDER BY id";
    private static final String LETTERS =
            "SELECT `table`, kind, column, JSONExtractInt(row, 'id') AS id, JSONExtractString(row, 'v')"
                    + " FROM $db.flink_dead_letters ORDER BY id";

    private final Database db = new Database();

    @BeforeEach
    void createTable() {
        db.execute(
                "CREATE TABLE $db.t (id Int8, v String, time Int64, diff Int8,"
                        + " CONSTRAINT lucky CHECK id != 13) ENGINE = MergeTree ORDER BY tuple()"
                        + " SETTINGS non_replicated_deduplication_window = 100");
    }

    private ClickHouseSinkBuilder<Row> sink(BadRowPolicy policy) {
        return Changes.sink(db).setOnBadRow(policy).setFlushInterval(Duration.ZERO);
    }

    @Test
    void aBadRowFailsTheJobByDefault() {
        assertFailure(() -> write(Changes.sink(db), "+I 300 a"))
                .contains("`t`, column id", "300", "127", "'sink.on-bad-row' = 'dead-letter'");
        assertFailure(() -> write(Changes.sink(db), "+I 13 a"))
                .contains("lucky", "'sink.on-bad-row' = 'dead-letter'");
        assertThat(db.rows(ROWS)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "AT_LEAST_ONCE, false",
        "AT_LEAST_ONCE, true",
        "EXACTLY_ONCE, false",
        "EXACTLY_ONCE, true"
    })
    void onlyTheBadRowsBecomeDeadLetters(DeliveryGuarantee guarantee, boolean tcp)
            throws Exception {
        write(
                sink(BadRowPolicy.DEAD_LETTER)
                        .setDeliveryGuarantee(guarantee)
                        .setUrl(tcp ? db.server().tcpUrl() : db.server().httpUrl()),
                CHANGES);

        assertThat(db.rows(ROWS)).containsExactly("1 a", "2 b", "3 c", "4 d", "5 e");
        assertThat(db.rows(LETTERS)).containsExactly("t -U  13 x", "t +I id 300 big");
        assertThat(
                        db.rows(
                                "SELECT reason FROM $db.flink_dead_letters WHERE time > now() - 600 ORDER BY kind"))
                .satisfiesExactly(
                        reason -> assertThat(reason).contains("300", "127"),
                        reason -> assertThat(reason).contains("lucky"));
    }

    @Test
    void skippingDropsOnlyTheBadRowsAndLogsOneEveryTenSeconds() throws Exception {
        List<Row> changes = new ArrayList<>(Changes.of(CHANGES));
        changes.addAll(Collections.nCopies(1000, Row.of(300, "big")));
        Instant start = Instant.now();

        write(sink(BadRowPolicy.SKIP).setName(db.name()), changes);

        long pauses = Duration.between(start, Instant.now()).toSeconds() / 10;
        assertThat(
                        Flink.log()
                                .lines()
                                .filter(line -> line.contains(db.name() + "' skipped a bad row"))
                                .count())
                .isBetween(1L, 1 + pauses);

        assertThat(db.rows(ROWS)).containsExactly("1 a", "2 b", "3 c", "4 d", "5 e");
        assertThat(db.rows("SHOW TABLES FROM $db")).doesNotContain("flink_dead_letters");
    }

    @Test
    void oneRejectedRowIsFoundAmongMany() throws Exception {
        List<Row> rows =
                IntStream.range(0, 50_000)
                        .mapToObj(i -> Row.of(i == 33_333 ? 13 : 1, "" + i))
                        .toList();
        write(sink(BadRowPolicy.DEAD_LETTER), rows);

        assertThat(db.rows("SELECT v FROM $db.t ORDER BY toInt32(v)"))
                .isEqualTo(
                        IntStream.range(0, 50_000)
                                .filter(i -> i != 33_333)
                                .mapToObj(i -> "" + i)
                                .toList());
        assertThat(db.rows(LETTERS)).containsExactly("t +I  13 33333");
    }

    @Test
    void deadLettersAreExactlyOnceAcrossALostReplyAndAFailover() throws Exception {
        Feed<Row> feed = new Feed<>(Changes.INFO);
        try (FaultProxy proxy = FaultProxy.start(db.server().host(), db.server().httpPort())) {
            StreamExecutionEnvironment env = Flink.env(Flink.RECOVERING, Flink.MANUAL_CHECKPOINTS);
            sink(BadRowPolicy.DEAD_LETTER)
                    .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                    .setUrl("http://127.0.0.1:" + proxy.port())
                    .setMaxBatchRows(4)
                    .build()
                    .attachTo(feed.stream(env));
            JobClient job = env.executeAsync();
            Flink.checkpoint(job);
            feed.addAll(Changes.of(CHANGES)).awaitEmitted();
            feed.failOver();
            feed.awaitEmitted();
            // These end the tokens of the writer's dead letters, and of the committer's.
            List<Fault> lost = List.of(proxy.loseReply("/bad"), proxy.loseReply("/rejected"));
            Flink.checkpoint(job);
            db.awaitRows(LETTERS, "t -U  13 x", "t +I id 300 big");
            feed.failOver();
            feed.end();
            Flink.finish(job);
            assertThat(lost).allMatch(Fault::fired);
        }
        assertThat(db.rows(ROWS)).containsExactly("1 a", "2 b", "3 c", "4 d", "5 e");
        assertThat(db.rows(LETTERS)).containsExactly("t -U  13 x", "t +I id 300 big");
    }

    @Test
    void aRejectedChangeLeavesItsKeysEarlierOneStandingEvenARetraction() throws Exception {
        db.execute(
                "CREATE TABLE $db.s (id Int32, v String, version UInt64, is_deleted UInt8,"
                        + " CONSTRAINT c CHECK v != 'bad')"
                        + " ENGINE = ReplacingMergeTree(version, is_deleted) ORDER BY id");

        write(
                sink(BadRowPolicy.SKIP).setTable("s").setPrimaryKey("id"),
                "+I 1 good",
                "+U 1 bad",
                "+I 2 retracted",
                "-U 2 retracted",
                "+U 2 bad");

        assertThat(db.rows("SELECT id, v FROM $db.s FINAL")).containsExactly("1 good");
    }

    @Test
    void aColumnsExpressionCanRejectARowToo() throws Exception {
        db.execute(
                "CREATE TABLE $db.s (id Int32, v String, n Int32 MATERIALIZED toInt32(v), version UInt64, is_deleted UInt8)"
                        + " ENGINE = ReplacingMergeTree(version, is_deleted) ORDER BY id");

        write(
                sink(BadRowPolicy.SKIP).setTable("s").setPrimaryKey("id"),
                "+I 1 5",
                "+U 1 x",
                "+I 2 ");

        assertThat(db.rows("SELECT id, n FROM $db.s FINAL")).containsExactly("1 5");
    }

    @Test
    void anIndexCanRejectARowToo() throws Exception {
        db.execute(
                "CREATE TABLE $db.s (id Int32, v String, version UInt64, is_deleted UInt8, INDEX i toInt32(v) TYPE minmax)"
                        + " ENGINE = ReplacingMergeTree(version, is_deleted) ORDER BY id");

        write(sink(BadRowPolicy.DEAD_LETTER).setTable("s").setPrimaryKey("id"), "+I 1 5", "+U 1 x");

        assertThat(db.rows("SELECT id, v FROM $db.s FINAL")).containsExactly("1 5");
        assertThat(db.rows(LETTERS)).containsExactly("s +U  1 x");
    }

    @ParameterizedTest
    @ValueSource(strings = {"v != ''", "n >= id"})
    void aRejectedDeleteIsSetAsideOnlyIfNoRowCanHaveItsKey(String check) throws Exception {
        db.execute(
                "CREATE TABLE $db.s (id Int32, v String, n UInt64 MATERIALIZED length(v), version UInt64, is_deleted UInt8,"
                        + " CONSTRAINT k CHECK id != 13, CONSTRAINT c CHECK "
                        + check
                        + ")"
                        + " ENGINE = ReplacingMergeTree(version, is_deleted) ORDER BY id");
        ClickHouseSinkBuilder<Row> sink = sink(BadRowPolicy.SKIP).setTable("s").setPrimaryKey("id");

        write(sink, "+I 1 a", "+I 13 b", "-D 13 b");
        assertFailure(() -> write(sink, "-D 1"))
                .contains("rejects a delete", "CHECK is_deleted OR");

        assertThat(db.rows("SELECT id, v FROM $db.s FINAL")).containsExactly("1 a");
    }

    @Test
    void aFailingViewIsNotBlamedOnARow() {
        db.execute(
                "CREATE MATERIALIZED VIEW $db.v ENGINE = Memory AS SELECT throwIf(id = 2) FROM $db.t");

        assertFailure(() -> write(sink(BadRowPolicy.DEAD_LETTER), "+I 1 a", "+I 2 b"))
                .contains("view");
        assertThat(db.rows(LETTERS)).isEmpty();
    }

    @Test
    void anOutageIsNotBlamedOnARow() throws Exception {
        Feed<Row> feed = new Feed<>(Changes.INFO);
        try (FaultProxy proxy = FaultProxy.start(db.server().host(), db.server().httpPort())) {
            StreamExecutionEnvironment env = Flink.env();
            sink(BadRowPolicy.SKIP)
                    .setUrl("http://127.0.0.1:" + proxy.port())
                    .setMaxRetries(1)
                    .build()
                    .attachTo(feed.stream(env));
            JobClient job = env.executeAsync();
            Flink.checkpoint(job);
            feed.addAll(Changes.of("+I 1 a", "+I 2 b")).awaitEmitted();
            proxy.refuse();
            feed.end();

            assertFailure(() -> Flink.finish(job)).contains("could not insert", "Gave up after");
        }
    }

    @Test
    void withoutDdlTheErrorGivesTheStatementForTheDeadLetterTable() throws Exception {
        ClickHouseSinkBuilder<Row> sink =
                sink(BadRowPolicy.DEAD_LETTER)
                        .setInitMode(InitMode.DEFAULT)
                        .setDeadLetterTable("bad");
        String message =
                assertFailure(() -> write(sink, CHANGES)).contains("GRANT INSERT ON").actual();

        db.execute(
                message.lines()
                        .filter(line -> line.startsWith("CREATE"))
                        .findFirst()
                        .orElseThrow());
        write(sink, CHANGES);

        assertThat(db.rows("SELECT kind FROM $db.bad ORDER BY kind")).containsExactly("+I", "-U");
    }
}
