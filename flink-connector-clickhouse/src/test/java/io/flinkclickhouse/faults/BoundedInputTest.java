package io.flinkclickhouse.faults;

import static io.flinkclickhouse.support.Flink.assertFailure;
import static org.apache.flink.connector.base.DeliveryGuarantee.EXACTLY_ONCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.testkit.Fault;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Input that ends: in batch mode, and in streaming with and without checkpoints. */
class BoundedInputTest {
    @ParameterizedTest
    @CsvSource({"batch,", "automatic, 1h", "streaming,", "streaming, 1h"})
    void everyRowIsStoredOnceByTheEnd(String mode, String checkpoints) throws Exception {
        try (Rig rig = rig(Lane.SIX, mode).checkpointEvery(checkpoints)) {
            rig.runBounded(2);

            rig.assertEveryRowOnce();
            assertThat(rig.spoolFiles()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"batch,", "streaming, 1h"})
    void lastCommitThatFailsIsRepeatedWithTheSameBlocks(String mode, String checkpoints)
            throws Exception {
        List<Lane> lanes = Lane.SIX.stream().filter(Lane::isExactlyOnce).toList();
        try (Rig rig = rig(lanes, mode).checkpointEvery(checkpoints)) {
            List<Fault> faults = failCommits(rig);
            rig.runBounded(2);

            assertThat(faults).allMatch(Fault::fired);
            rig.assertNothingLostOrDoubled();
            assertThat(rig.spoolFiles()).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"APPEND", "STREAM_OF_CHANGES"})
    void restartWithoutCheckpointsAfterTheCommitBeganFailsAndSaysSo(SinkMode mode)
            throws Exception {
        Lane lane = new Lane(mode, EXACTLY_ONCE, "http");
        try (Rig rig = rig(List.of(lane), "streaming")) {
            failCommits(rig.set("restart-strategy.fixed-delay.attempts", "1"));

            assertFailure(() -> rig.runBounded(1))
                    .contains("had begun to store its rows", "submit the job again");
            assertThat(rig.audit(lane).doubled()).isEmpty();
            assertThat(rig.log.changes())
                    .as("the rerun is refused before it reads a row")
                    .allMatch(change -> rig.intake(lane).times(change) == 1);
            assertThat(rig.spoolFiles()).isEmpty();
        }
    }

    @Test
    void snapshotBearsSuchARestart() throws Exception {
        Lane lane = new Lane(SinkMode.SNAPSHOT, EXACTLY_ONCE, "tcp");
        try (Rig rig = rig(List.of(lane), "streaming")) {
            List<Fault> faults = failCommits(rig);
            rig.runBounded(1);

            assertThat(faults).allMatch(Fault::fired);
            assertThat(rig.db.rows("SELECT id, v FROM $db." + lane.table() + " FINAL"))
                    .containsExactlyInAnyOrderElementsOf(rig.log.state());
        }
    }

    @Test
    void batchWriterThatFailsBeforeTheCommitRunsAgain() throws Exception {
        try (Rig rig = rig(Lane.SIX, "batch")) {
            rig.lanes.forEach(lane -> rig.intake(lane).failOnce(rig.log.changes().get(30)));
            rig.runBounded(1);

            rig.assertNothingLostOrDoubled();
            assertThat(rig.lanes)
                    .allMatch(lane -> rig.intake(lane).times(rig.log.changes().get(0)) == 2);
            assertThat(rig.spoolFiles()).isEmpty();
        }
    }

    private static Rig rig(List<Lane> lanes, String runtimeMode) {
        Rig rig = new Rig(lanes).set("execution.runtime-mode", runtimeMode).checkpointEvery(null);
        rig.step();
        rig.step();
        return rig;
    }

    /** Makes each lane's committer fail once, after an insert that the server has stored. */
    private static List<Fault> failCommits(Rig rig) {
        rig.tune(sink -> sink.setMaxRetries(0));
        return rig.lanes.stream()
                .map(lane -> rig.proxy(lane).loseReply(rig.insertOf(lane)))
                .toList();
    }
}
