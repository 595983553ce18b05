package io.flinkclickhouse.sink;

import static io.flinkclickhouse.support.Changes.write;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.sink.config.BadRowPolicy;
import io.flinkclickhouse.support.Changes;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Flink;
import io.flinkclickhouse.testkit.ClickHouseServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ArrangingTest {
    private static final String[] CHANGES = {
        "+I 1 c", "+I 2 b", "-U 1 c", "+U 1 a", "+I 3", "-D 2 b", "+I 10 a"
    };
    private static final String SENT = "SELECT id, v, is_deleted FROM $db.sent ORDER BY n";

    private final Database db = new Database();

    private ClickHouseSinkBuilder<Row> snapshot() {
        return Changes.sink(db).setPrimaryKey("id").setFlushInterval(Duration.ZERO);
    }

    /** A view sees a block as it was sent, before the table sorts and merges it. */
    @BeforeEach
    void watchWhatIsSent() throws Exception {
        write(snapshot());
        db.execute(
                "CREATE MATERIALIZED VIEW $db.sent ENGINE = Memory AS"
                        + " SELECT *, rowNumberInBlock() AS n FROM $db.t");
    }

    @Test
    void onlyEachKeysLastChangeIsSentByDefault() throws Exception {
        write(snapshot(), CHANGES);

        assertThat(db.rows(SENT)).containsExactly("1 a 0", "3 null 0", "2 b 1", "10 a 0");
    }

    /** The server marks a part that it has merged while inserting with level 1. */
    @Test
    void theServerIsSparedItsOwnCoalescingUnlessTheUserAsksForIt() throws Exception {
        db.execute("SYSTEM STOP MERGES $db.t");
        write(snapshot(), "+I 1 a");
        write(snapshot().setCoalesce(false), "+I 2 b");
        write(snapshot().setSetting("optimize_on_insert", "1"), "+I 3 c");

        assertThat(db.rows("SELECT id, splitByChar('_', _part)[4] FROM $db.t ORDER BY id"))
                .containsExactly("1 0", "2 1", "3 1");
    }

    @ParameterizedTest
    @EnumSource(names = {"AT_LEAST_ONCE", "EXACTLY_ONCE"})
    void theServerCoalescesWhereTheSinkMustKeepEveryChange(DeliveryGuarantee guarantee)
            throws Exception {
        db.execute("DROP VIEW $db.sent", "SYSTEM STOP MERGES $db.t");

        write(snapshot().setDeliveryGuarantee(guarantee), "+I 1 a", "+U 1 b");
        write(
                snapshot().setDeliveryGuarantee(guarantee).setOnBadRow(BadRowPolicy.SKIP),
                "+I 2 a",
                "+U 2 b");
        db.execute("ALTER TABLE $db.t ADD CONSTRAINT lucky CHECK id != 13");
        write(snapshot().setDeliveryGuarantee(guarantee), "+I 3 a", "+U 3 b");

        assertThat(db.rows("SELECT id, v, splitByChar('_', _part)[4] FROM $db.t ORDER BY id"))
                .containsExactly(
                        "1 b 0",
                        "2 b 1",
                        guarantee == DeliveryGuarantee.EXACTLY_ONCE ? "3 b 1" : "3 b 0");
    }

    @Test
    void underExactlyOnceOnlyAnExpressionOutsideTheKeyTurnsCoalescingOff() throws Exception {
        ClickHouseSinkBuilder<Row> sink =
                snapshot().setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE);
        db.execute("ALTER TABLE $db.t ADD INDEX by_key intDiv(100, id) TYPE minmax");
        write(sink, "+I 1 a", "+U 1 b");
        db.execute("ALTER TABLE $db.t ADD INDEX by_value base58Decode(v) TYPE set(9)");
        write(sink, "+I 2 a", "+U 2 b");

        assertThat(db.rows("SELECT id, v FROM $db.sent"))
                .containsExactlyInAnyOrder("1 b", "2 a", "2 b");
    }

    @Test
    void aProfileThatLocksTheServersMergingStillGetsTheRows() throws Exception {
        String profile =
                """
                <profiles><default><constraints>
                  <optimize_on_insert><readonly/></optimize_on_insert>
                </constraints></default></profiles>
                """;
        try (ClickHouseServer server = ClickHouseServer.builder().users(profile).start()) {
            Database locked = new Database(server);

            write(Changes.sink(locked).setPrimaryKey("id"), "+I 1 a");

            assertThat(locked.rows("SELECT id, v, splitByChar('_', _part)[4] FROM $db.t"))
                    .containsExactly("1 a 1");
        }
    }

    @Test
    void sqlOptionsTurnSortingOnAndCoalescingOff() throws Exception {
        Flink.run(
                Flink.sql(),
                "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING)"
                        + db.with("sink.coalesce=false", "sink.sort-by=v", "sink.flush-interval=0"),
                "INSERT INTO t VALUES (1, 'b'), (2, 'c'), (1, 'a')");

        assertThat(db.rows(SENT)).containsExactly("1 a 0", "1 b 0", "2 c 0");
    }

    @Test
    void coalescingKeepsEveryOneOfManyKeys() throws Exception {
        List<Row> changes = new ArrayList<>();
        for (String value : List.of("old", "new")) {
            IntStream.range(0, 20_000).forEach(id -> changes.add(Row.of(id << 12, value)));
        }
        write(snapshot(), changes);

        assertThat(db.rows(SENT))
                .isEqualTo(
                        IntStream.range(0, 20_000).mapToObj(id -> (id << 12) + " new 0").toList());
    }

    /** Keys that ascend throughout take a shorter way, which one repeated key must rule out. */
    @ParameterizedTest
    @CsvSource({
        "1 a/1 b/2 a, 1 a/1 b/2 a",
        "1 a/1 b/1 b/2 a, 1 a/1 b/2 a",
        "1 a/2 b/1 a, 2 b/1 a",
        "2 a/1 b/2 a, 1 b/2 a"
    })
    void keysThatAlmostAscendAreCoalescedToo(String keys, String sent) throws Exception {
        db.execute(
                "DROP VIEW $db.sent",
                "DROP TABLE $db.t",
                "CREATE TABLE $db.t (id Int32, v String, version UInt64, is_deleted UInt8) ENGINE = ReplacingMergeTree(version, is_deleted) ORDER BY (id, v)",
                "CREATE MATERIALIZED VIEW $db.sent ENGINE = Memory AS SELECT *, rowNumberInBlock() AS n FROM $db.t");
        write(
                snapshot().setPrimaryKey("id", "v"),
                Stream.of(keys.split("/")).map(key -> "+I " + key).toArray(String[]::new));

        assertThat(db.rows("SELECT id, v FROM $db.sent ORDER BY n"))
                .containsExactly(sent.split("/"));
    }

    /** Coalescing changes neither where a batch ends nor the order of the changes that it keeps. */
    @ParameterizedTest
    @CsvSource({"2000, 28000", "50000, 400"})
    void hotKeysAreSentInTheBatchesAndInTheOrderThatEveryChangeWouldHave(
            int batchRows, int tooLargeAt) throws Exception {
        db.execute(
                "CREATE MATERIALIZED VIEW $db.batches ENGINE = Memory AS"
                        + " SELECT *, max(version) OVER () AS batch FROM $db.t");
        // Versions jump to the clock, so the same changes are told by their order.
        String sent =
                "SELECT dense_rank() OVER (ORDER BY batch), id, length(v), left(v, 9), is_deleted FROM $db.batches ORDER BY version DESC";
        Random random = new Random(8);
        List<Row> changes = new ArrayList<>();
        while (changes.size() < 40_000) {
            // The hot keys drift, so some have their last change in every stretch of the feed.
            int id = changes.size() / 100 + random.nextInt(20);
            boolean tooLarge = changes.size() / 4 == tooLargeAt / 4;
            String value = tooLarge ? "x".repeat(70_000) : "v" + changes.size();
            boolean update = random.nextInt(10) > 0;
            changes.add(Row.ofKind(update ? RowKind.UPDATE_BEFORE : RowKind.DELETE, id, "old"));
            if (update) {
                changes.add(Row.ofKind(RowKind.UPDATE_AFTER, id, value));
            }
        }

        write(snapshot().setMaxBatchRows(batchRows).setCoalesce(false), changes);
        List<String> lastOfEachKey = db.rows(sent + " LIMIT 1 BY batch, id");
        db.execute("TRUNCATE TABLE $db.batches");
        write(snapshot().setMaxBatchRows(batchRows), changes);

        assertThat(db.rows(sent)).hasSizeGreaterThan(400).isEqualTo(lastOfEachKey);
    }

    @Test
    void sortingOrdersEveryChangeButDoesNotChangeWhichWins() throws Exception {
        write(snapshot().setCoalesce(false).setSortBy("v", "id"), CHANGES);

        assertThat(db.rows(SENT))
                .containsExactly("1 a 0", "10 a 0", "2 b 0", "2 b 1", "1 c 0", "1 c 1", "3 null 0");
        assertThat(db.rows("SELECT id, v FROM $db.t FINAL ORDER BY id"))
                .containsExactly("1 a", "3 null", "10 a");
    }
}
