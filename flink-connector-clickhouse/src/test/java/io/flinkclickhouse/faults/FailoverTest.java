package io.flinkclickhouse.faults;

import static org.apache.flink.connector.base.DeliveryGuarantee.AT_LEAST_ONCE;
import static org.apache.flink.connector.base.DeliveryGuarantee.EXACTLY_ONCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.testkit.Fault;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.types.Row;
import org.apache.flink.util.function.ThrowingConsumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Faults inside Flink, each against every mode, guarantee and protocol. */
class FailoverTest {
    private static final FaultyCluster CLUSTER = FaultyCluster.INSTANCE;

    @AutoClose private final Rig rig = new Rig(Lane.MATRIX);

    @Test
    void taskFailure() throws Exception {
        survives(Job::failTask);
    }

    @Test
    void taskManagerLoss() throws Exception {
        survives(Job::loseTaskManager);
    }

    @Test
    void jobManagerFailover() throws Exception {
        survives(Job::loseJobManager);
    }

    /** Strikes with rows committed, rows checkpointed but not committed, and rows in neither. */
    private void survives(ThrowingConsumer<Job, Exception> fault) throws Exception {
        Job job = rig.start(2);
        rig.step();
        job.commit();
        rig.step();
        job.checkpointUnnoticed();
        CLUSTER.loseNotices();
        List<Row> checkpointed = rig.log.changes();
        rig.step();
        // One more for each writer, which would else keep a last -U back for its +U.
        rig.feed(List.of(rig.log.insert(""), rig.log.insert("")));
        job.awaitTaken();
        job.awaitStored(rig.lanes(AT_LEAST_ONCE));

        fault.accept(job);
        rig.step();
        job.finish();

        rig.assertNothingLostOrDoubled();
        assertThat(rig.spoolFiles()).isEmpty();
        for (Lane lane : rig.lanes(AT_LEAST_ONCE)) {
            assertThat(checkpointed).allMatch(change -> rig.intake(lane).times(change) == 1);
            assertThat(rig.audit(lane).replayed()).as("replayed in %s", lane).isPositive();
        }
    }

    @Test
    void insertThatLandsAfterItsWriterDied() throws Exception {
        Job job = rig.start(2);
        List<Fault> held =
                job.strikeEveryLane(lane -> rig.proxy(lane).holdRequest(rig.insertOf(lane)));
        job.failTask();
        rig.step();
        job.commit();

        held.forEach(Fault::release);
        job.await(() -> held.stream().allMatch(Fault::answered));
        job.finish();

        rig.assertNothingLostOrDoubled();
    }

    @Test
    void crashBetweenAnInsertAndItsRecord() throws Exception {
        Job job = rig.start(2);
        // At-least-once keeps no ledger: its insert is stored, and the writer never hears of it.
        List<Fault> faults =
                job.strikeEveryLane(
                        lane ->
                                lane.isExactlyOnce()
                                        ? rig.proxy(lane).holdRequest(rig.recordOf(lane))
                                        : rig.proxy(lane).stall(rig.insertOf(lane)));
        int stalled = rig.lanes(AT_LEAST_ONCE).size();
        job.await(() -> faults.stream().filter(Fault::answered).count() == stalled);

        job.failTask();
        job.finish();

        rig.assertNothingLostOrDoubled();
        assertThat(rig.spoolFiles()).isEmpty();
    }

    @Test
    void lostNoticeIsMadeUpForByTheNext() throws Exception {
        Job job = rig.start(2);
        rig.step();
        job.checkpointUnnoticed();
        CLUSTER.loseNotices();
        assertNothingCommitted();

        rig.step();
        job.commit();
        job.finish();

        rig.assertEveryRowOnce();
    }

    @Test
    void noticesThatComeLateAndOutOfOrder() throws Exception {
        Job job = rig.start(2);
        rig.step();
        job.checkpointUnnoticed();
        rig.step();
        job.checkpointUnnoticed();
        assertNothingCommitted();

        CLUSTER.deliverNoticesLate();
        job.awaitStored(rig.lanes);
        job.failTask();
        job.finish();

        rig.assertEveryRowOnce();
    }

    private void assertNothingCommitted() {
        for (Lane lane : rig.lanes(EXACTLY_ONCE)) {
            assertThat(rig.db.rows("SELECT id, v FROM $db." + lane.table())).isEmpty();
        }
    }

    @Test
    void unalignedCheckpointWithRowsInFlight() throws Exception {
        Job job =
                rig.set("execution.checkpointing.unaligned.enabled", "true")
                        // Else the source would wait for the blocked writers in its file.
                        .set(
                                "execution.checkpointing.unaligned.max-subtasks-per-channel-state-file",
                                "1")
                        .set(
                                "execution.checkpointing.externalized-checkpoint-retention",
                                "RETAIN_ON_CANCELLATION")
                        .start(2);
        job.awaitRunning();
        rig.lanes.forEach(lane -> rig.intake(lane).block());
        rig.step();
        job.await(
                () -> rig.lanes.stream().allMatch(lane -> rig.intake(lane).blockedWriters() == 2));
        rig.step();
        CompletableFuture<Long> checkpoint = job.startCheckpoint();
        // Once the source has acknowledged, its barriers have overtaken the waiting rows.
        job.await(
                () ->
                        job.checkpoints().getCheckpoints().stream()
                                .anyMatch(stats -> stats.getNumberOfAcknowledgedSubtasks() > 0));
        rig.lanes.forEach(lane -> rig.intake(lane).unblock());
        checkpoint.get();
        job.await(() -> job.checkpoints().getLatestCompletedCheckpoint() != null);
        var completed = job.checkpoints().getLatestCompletedCheckpoint();
        assertThat(completed.getPersistedData()).as("bytes in flight").isPositive();

        job.failTask();
        job.awaitRunning();
        job.cancel();
        rig.step();
        rig.restore(completed.getExternalPath(), 3).finish();

        rig.assertNothingLostOrDoubled();
    }

    @Test
    void rowsThatOnlyCheckpointsFlushSurviveAFailure() throws Exception {
        Job job =
                rig.tune(
                                sink ->
                                        sink.setFlushInterval(Duration.ofMinutes(10))
                                                .setMaxBatchRows(1000))
                        .checkpointEvery("1s")
                        .start(2);
        rig.step();
        job.awaitStored(rig.lanes);
        rig.step();
        job.awaitTaken();

        job.failTask();
        job.finish();

        rig.assertNothingLostOrDoubled();
    }
}
