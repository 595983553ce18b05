package io.flinkclickhouse.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.sink.config.SinkDefaults;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs that go on under a new id, in every mode, guarantee and protocol. */
class RestoreTest {
    @AutoClose private final Rig rig = new Rig(Lane.MATRIX).set("restart-strategy.type", "none");

    @Test
    void stopWithSavepointStoresEveryRowAndARestoreAfterTheTokensHaveExpiredAddsNone()
            throws Exception {
        Job job = rig.start(2);
        rig.step();
        String savepoint = job.stop();
        rig.assertEveryRowOnce();
        rig.forgetTokens();

        rig.step();
        rig.restore(savepoint, 2).finish();

        rig.assertEveryRowOnce();
        assertThat(rig.spoolFiles()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"2, 3", "3, 1"})
    void rescaleWithBatchesStillToCommit(int before, int after) throws Exception {
        Job job = rig.start(before);
        rig.step();
        rig.step();
        String savepoint = job.abandon();
        assertThat(rig.spoolFiles()).isNotEmpty();

        rig.step();
        rig.restore(savepoint, after).finish();

        rig.assertEveryRowOnce();
        assertThat(rig.spoolFiles()).isEmpty();
    }

    @Test
    void savepointsWithNoOneAndManyRowsBufferedRestoreAtOtherParallelisms() throws Exception {
        rig.tune(
                sink ->
                        sink.setFlushInterval(Duration.ZERO)
                                .setMaxBatchRows(SinkDefaults.MAX_ROWS)
                                .setSpoolThreshold(SinkDefaults.SPOOL_THRESHOLD));
        Job none = rig.start(1);

        Job one = rig.restore(none.abandon(), 2);
        rig.feed(List.of(rig.log.insert("")));

        Job many = rig.restore(one.abandon(), 1);
        rig.step();
        rig.feed(List.of(rig.log.insert("x".repeat(70_000))));

        rig.restore(many.abandon(), 2).finish();

        rig.assertEveryRowOnce();
    }
}
