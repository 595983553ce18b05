package io.flinkclickhouse.sink;

import static io.flinkclickhouse.support.Changes.sink;
import static io.flinkclickhouse.support.Changes.write;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.support.Changes;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Feed;
import io.flinkclickhouse.support.Flink;
import io.flinkclickhouse.testkit.Fault;
import io.flinkclickhouse.testkit.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

class BatchingTest {
    /** The ids of each batch, in the order of the batches' times. */
    private static final String BATCHES =
            "SELECT arraySort(groupArray(id)) FROM $db.t GROUP BY time ORDER BY time";

    private static final AtomicInteger READ = new AtomicInteger();

    private final Database db = new Database();
    private final Feed<Row> feed = new Feed<>(Changes.INFO);

    private ClickHouseSinkBuilder<Row> untimed() {
        return sink(db).setFlushInterval(Duration.ZERO);
    }

    private JobClient start(ClickHouseSinkBuilder<Row> sink) throws Exception {
        StreamExecutionEnvironment env = Flink.env(Flink.MANUAL_CHECKPOINTS);
        sink.build().attachTo(feed.stream(env));
        return env.executeAsync();
    }

    @Test
    void aBatchClosesEarlyRatherThanPartAnUpdateOrExceedItsRows() throws Exception {
        write(
                untimed().setMaxBatchRows(3),
                "+I 1",
                "+I 2",
                "-U 3",
                "+U 4",
                "+I 5",
                "+I 6",
                "+I 7",
                "-U 8",
                "-D 9");

        assertThat(db.rows(BATCHES)).containsExactly("[1,2]", "[3,4,5]", "[6,7]", "[8,9]");
    }

    @Test
    void anUpdateStaysWholeEvenInBatchesOfOneRow() throws Exception {
        write(untimed().setMaxBatchRows(1), "+I 1", "-U 2", "+U 3", "-U 4", "-U 5", "+U 6");

        assertThat(db.rows(BATCHES)).containsExactly("[1]", "[2,3]", "[4]", "[5,6]");
    }

    @Test
    void aBatchClosesEarlyRatherThanExceedItsBytes() throws Exception {
        String big = " " + "x".repeat(1000);
        write(
                untimed().setMaxBatchSize(new MemorySize(3500)),
                "+I 1" + big,
                "+I 2" + big,
                "-U 3" + big,
                "+U 4" + big,
                "+I 5" + big,
                "+I 6" + big,
                "+I 7" + big.repeat(9),
                "+I 8");

        assertThat(db.rows(BATCHES)).containsExactly("[1,2]", "[3,4,5]", "[6]", "[7]", "[8]");
        assertThat(
                        db.rows(
                                "SELECT id, diff FROM $db.t WHERE v = '"
                                        + big.strip()
                                        + "' ORDER BY id"))
                .containsExactly("1 1", "2 1", "3 -1", "4 1", "5 1", "6 1");
    }

    @Test
    void textCountsTowardsTheBytesAsItIsSent() throws Exception {
        String text = "é".repeat(50);
        write(
                untimed().setMaxBatchSize(new MemorySize(13_000)),
                IntStream.range(0, 300)
                        .mapToObj(id -> "+I " + id + " " + text)
                        .toArray(String[]::new));

        assertThat(
                        db.rows(
                                "SELECT count(), any(v) = repeat(unhex('C3A9'), 50), uniqExact(v) FROM $db.t GROUP BY time ORDER BY time"))
                .containsExactly("109 1 1", "109 1 1", "82 1 1");
    }

    @Test
    void equalBatchesAreAllStoredDespiteTheDeduplicationWindow() throws Exception {
        write(untimed().setMaxBatchRows(1), "+I 1 a", "-D 1 a", "+I 1 a");
        write(
                untimed().setMaxBatchRows(1).setTable("a").setMode(SinkMode.APPEND),
                "+I 1 a",
                "+I 1 a");

        assertThat(db.rows("SELECT id, diff FROM $db.t ORDER BY time"))
                .containsExactly("1 1", "1 -1", "1 1");
        assertThat(db.rows("SELECT id, v FROM $db.a")).containsExactly("1 a", "1 a");
    }

    @Test
    void theTimerHoldsBackAnOpenUpdateButACheckpointDoesNot() throws Exception {
        String ids = "SELECT id FROM $db.t ORDER BY id";
        JobClient job = start(sink(db).setFlushInterval(Duration.ofMillis(100)));

        feed.addAll(Changes.of("+I 1", "-U 2"));
        db.awaitRows(ids, "1");
        feed.addAll(Changes.of("+U 3", "-U 4")).awaitEmitted();
        db.awaitRows(ids, "1", "2", "3");
        Flink.checkpoint(job);

        assertThat(db.rows(BATCHES)).containsExactly("[1]", "[2,3]", "[4]");
        Flink.cancel(job);
    }

    @Test
    void aSlowStreamMakesAtMostOnePartPerInterval() throws Exception {
        String times = "SELECT DISTINCT time FROM $db.t ORDER BY time";
        write(untimed());
        JobClient job = start(sink(db).setFlushInterval(Duration.ofMillis(300)));

        Flink.eventually()
                .until(
                        () -> {
                            feed.add(Row.of(1, "v"));
                            return db.rows(times).size() >= 4;
                        });
        Flink.cancel(job);

        List<Long> closed = db.rows(times).stream().map(Long::valueOf).toList();
        assertThat(
                        IntStream.range(1, closed.size())
                                .mapToObj(i -> closed.get(i) - closed.get(i - 1)))
                .allSatisfy(gap -> assertThat(gap).isGreaterThanOrEqualTo(300));
    }

    @Test
    void aStalledServerHoldsTheSourceBack() throws Exception {
        write(untimed());
        try (FaultProxy proxy = FaultProxy.start(db.server().host(), db.server().httpPort())) {
            List<Fault> held = List.of(proxy.holdRequest("`diff`"), proxy.holdRequest("`diff`"));
            StreamExecutionEnvironment env = Flink.env();
            untimed()
                    .setRegistryEnabled(false)
                    .setMaxBatchRows(10)
                    .setUrl("http://127.0.0.1:" + proxy.port())
                    .build()
                    .attachTo(
                            env.fromSequence(0, 199)
                                    .map(i -> Row.of(READ.getAndIncrement(), "v"), Changes.INFO));
            JobClient job = env.executeAsync();

            // Two batches are in flight, and the third is full.
            Flink.eventually()
                    .until(() -> held.stream().allMatch(Fault::fired) && READ.get() >= 30);
            assertThat(db.rows("SELECT id FROM $db.t")).isEmpty();
            assertThat(READ).hasValue(30);

            held.forEach(Fault::release);
            Flink.finish(job);
        }
        assertThat(db.rows("SELECT id FROM $db.t ORDER BY id"))
                .isEqualTo(IntStream.range(0, 200).mapToObj(Integer::toString).toList());
    }
}
