package io.flinkclickhouse.sink.batch;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.sink.config.BatchSettings;
import io.flinkclickhouse.support.Changes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.runtime.tasks.TestProcessingTimeService;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The batcher's decisions, on batches that are lists of changes such as {@code -U1}. */
class BatcherTest {
    private static final int ROW_BYTES = 10;

    private final TestProcessingTimeService timers = new TestProcessingTimeService();
    private final List<String> closed = new ArrayList<>();
    private final List<Long> versions = new ArrayList<>();
    private final List<Long> sequences = new ArrayList<>();
    private final List<Long> reservedRows = new ArrayList<>();
    private long serverNanos = 1000;
    private long heapBytes = 1 << 20;
    private final WriterCounters counters =
            new WriterCounters("w", timers::getCurrentProcessingTime, () -> serverNanos, 0, 0);
    private final OpenBatchBudget budget = new OpenBatchBudget(() -> heapBytes);

    private final class ListBatch implements OpenBatch<ListBatch> {
        final List<String> changes = new ArrayList<>();
        int deadLetters;

        @Override
        public void append(RowData row, RowKind kind) {
            changes.add(kind.shortString() + row.getInt(0));
        }

        @Override
        public int changes() {
            return changes.size();
        }

        @Override
        public int rows() {
            return changes.size() + deadLetters;
        }

        @Override
        public long bytes() {
            return (long) ROW_BYTES * rows();
        }

        @Override
        public long mostBytes() {
            return bytes() + 1;
        }

        @Override
        public void reserveTimes(double factor) {
            reservedRows.add(Math.round(factor * rows()));
        }

        @Override
        public boolean endsWithUpdateBefore() {
            return !changes.isEmpty() && changes.get(changes.size() - 1).startsWith("-U");
        }

        @Override
        public void moveTail(int count, ListBatch empty) {
            List<String> tail = changes.subList(changes.size() - count, changes.size());
            empty.changes.addAll(tail);
            tail.clear();
        }
    }

    private final class Recorder implements BatchQueue<ListBatch> {
        @Override
        public ListBatch emptyBatch() {
            return new ListBatch();
        }

        @Override
        public ListBatch roomiestFor(ListBatch open) {
            return open;
        }

        @Override
        public void awaitSlot() {}

        @Override
        public void submit(ListBatch batch, BatchStamp stamp) {
            closed.add(String.join(" ", batch.changes) + " bad".repeat(batch.deadLetters));
            sequences.add(stamp.sequence());
            long[] given = new long[batch.changes()];
            stamp.fillVersions(0, given, given.length);
            Arrays.stream(given).forEach(versions::add);
        }
    }

    private Batcher<ListBatch> batcher(int maxRows, int maxBytes, int intervalMillis)
            throws Exception {
        timers.setCurrentTime(0);
        BatchSettings settings =
                new BatchSettings(
                        maxRows,
                        new MemorySize(maxBytes),
                        Duration.ofMillis(intervalMillis),
                        2,
                        true);
        return new Batcher<>(settings, new Recorder(), counters, budget, timers);
    }

    private static void add(Batcher<ListBatch> batcher, String changes) throws Exception {
        for (String change : changes.split(" ")) {
            Row row = Changes.of(change.substring(0, 2) + " " + change.substring(2)).get(0);
            batcher.add(GenericRowData.of(row.getField(0)), row.getKind());
        }
    }

    @ParameterizedTest
    @CsvSource({"2, 1000", "1000, 20", "1000, 29"})
    void aBatchStaysWithinItsRowsAndItsBytes(int maxRows, int maxBytes) throws Exception {
        add(batcher(maxRows, maxBytes, 0), "+I1 +I2 +I3 +I4 +I5");

        assertThat(closed).containsExactly("+I1 +I2", "+I3 +I4");
    }

    @ParameterizedTest
    @CsvSource({
        "1, 3000, 100000, 3000",
        "1, 9000, 20000, 2000",
        "2, 9000, 100000, 4000",
        "4, 9000, 100000, 2000"
    })
    void aBatchReservesOnceForTheFirstLimitThatItWillMeet(
            int tables, int maxRows, int maxBytes, long expectedRows) throws Exception {
        heapBytes = 4_000 * ROW_BYTES;
        for (int other = 1; other < tables; other++) {
            add(batcher(maxRows, maxBytes, 0), "+I0");
        }
        Batcher<ListBatch> batcher = batcher(maxRows, maxBytes, 0);

        add(batcher, "+I1 ".repeat((int) expectedRows / 3 - 1));
        assertThat(reservedRows).isEmpty();
        add(batcher, "+I2 ".repeat((int) expectedRows / 2));
        assertThat(reservedRows).containsExactly(expectedRows);
    }

    @Test
    void anUpdateMovesToTheNextBatchWhole() throws Exception {
        add(batcher(2, 1000, 0), "+I1 -U1 +U1 +I2 +I3");

        assertThat(closed).containsExactly("+I1", "-U1 +U1", "+I2 +I3");
    }

    @Test
    void anUpdateExceedsALimitOfOneRow() throws Exception {
        add(batcher(1, 1000, 0), "-U1 +U1 -U2 -U3 +U3");

        assertThat(closed).containsExactly("-U1 +U1", "-U2", "-U3 +U3");
    }

    @Test
    void theTimerCountsFromABatchsFirstRowAndLeavesAnOpenUpdate() throws Exception {
        Batcher<ListBatch> batcher = batcher(100, 1000, 500);
        timers.setCurrentTime(300);
        add(batcher, "+I1 -U1");

        timers.setCurrentTime(799);
        assertThat(closed).isEmpty();
        timers.setCurrentTime(800);
        assertThat(closed).containsExactly("+I1");
        batcher.closeBatch();
        assertThat(closed).containsExactly("+I1", "-U1");
    }

    @ParameterizedTest
    @CsvSource({"1, , 1000", "5, , 1000", "20, , 4000", "1000, , 10000", "20, 1000, 1000"})
    void onlyTheDefaultIntervalGrowsWithTheTablesThatHaveRows(
            int tables, Long givenMillis, long dueMillis) throws Exception {
        timers.setCurrentTime(0);
        BatchSettings settings =
                new BatchSettings(
                        100,
                        new MemorySize(1000),
                        givenMillis == null ? null : Duration.ofMillis(givenMillis),
                        2,
                        true);
        for (int table = 0; table < tables; table++) {
            add(new Batcher<>(settings, new Recorder(), counters, budget, timers), "+I" + table);
        }

        timers.setCurrentTime(dueMillis - 1);
        assertThat(closed).isEmpty();
        timers.setCurrentTime(dueMillis);

        assertThat(closed)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, tables).mapToObj(table -> "+I" + table).toList());
    }

    @Test
    void deadLettersFillABatchToo() throws Exception {
        Batcher<ListBatch> batcher = batcher(2, 1000, 0);
        add(batcher, "+I1");
        batcher.addDeadLetter(batch -> batch.deadLetters++);

        assertThat(closed).containsExactly("+I1 bad");
    }

    @Test
    void aVersionTellsWhenItsChangeArrivedAndNotWhenItsBatchClosed() throws Exception {
        Batcher<ListBatch> slow = batcher(100, 1000, 0);
        Batcher<ListBatch> other = batcher(1, 1000, 0);
        add(slow, "+I1 +I2");
        timers.setCurrentTime(100);
        serverNanos = 5000;
        add(other, "+I7");
        add(slow, "+I3");
        slow.closeBatch();

        assertThat(closed).containsExactly("+I7", "+I1 +I2 +I3");
        assertThat(versions).containsExactly(5000L, 1000L, 1001L, 5001L);
        assertThat(sequences).containsExactly(1L, 2L);
    }

    @Test
    void overTheBudgetTheLargestBatchCloses() throws Exception {
        heapBytes = 55;
        Batcher<ListBatch> large = batcher(100, 1000, 0);
        Batcher<ListBatch> small = batcher(100, 1000, 0);
        add(large, "+I1 +I2 +I3 +I4");
        add(small, "+I5");
        assertThat(closed).isEmpty();

        add(small, "+I6");

        assertThat(closed).containsExactly("+I1 +I2 +I3 +I4");
    }

    @Test
    void anyChangelogComesOutWholeInOrderAndWithRisingVersions() throws Exception {
        Random random = new Random(1);
        Batcher<ListBatch> batcher = batcher(5, 45, 150);
        List<String> changes = new ArrayList<>();
        for (int id = 0; id < 2000; id++) {
            for (String kind : random.nextBoolean() ? List.of("-U", "+U") : List.of("+I")) {
                changes.add(kind + id);
                add(batcher, kind + id);
                timers.advance(random.nextInt(120));
                serverNanos += random.nextInt(5) - 1;
            }
        }
        batcher.closeBatch();

        assertThat(String.join(" ", closed)).isEqualTo(String.join(" ", changes));
        assertThat(closed)
                .noneMatch(batch -> batch.startsWith("+U"))
                .allMatch(batch -> batch.split(" ").length <= 4);
        assertThat(versions).hasSameSizeAs(changes).isSorted().doesNotHaveDuplicates();
    }
}
