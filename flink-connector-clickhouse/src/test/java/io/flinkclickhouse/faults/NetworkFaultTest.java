package io.flinkclickhouse.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.testkit.Fault;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.JobStatus;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults between Flink and the server, each against every mode, guarantee and protocol. */
class NetworkFaultTest {
    /** Well below the socket timeout, the retry timeout, and Flink's second interrupt. */
    private static final Duration PROMPT = Duration.ofSeconds(25);

    @AutoClose private final Rig rig = new Rig(Lane.MATRIX);

    @Test
    void lostReply() throws Exception {
        ridesOut(lane -> rig.proxy(lane).loseReply(rig.insertOf(lane)));
    }

    @Test
    void cutRequest() throws Exception {
        ridesOut(lane -> rig.proxy(lane).cutRequest(rig.insertOf(lane)));
    }

    @Test
    void stallPastTheSocketTimeout() throws Exception {
        rig.tune(sink -> sink.setSocketTimeout(Duration.ofSeconds(3)));
        ridesOut(lane -> rig.proxy(lane).stall(rig.insertOf(lane)));
    }

    private void ridesOut(Function<Lane, Fault> fault) throws Exception {
        Job job = rig.set("restart-strategy.type", "none").start(2);
        job.strikeEveryLane(fault);
        job.finish();

        rig.assertEveryRowOnce();
    }

    @Test
    @Tag("long")
    void defaultsRideOutAnOutageOfOneMinute() throws Exception {
        Job job = rig.set("restart-strategy.type", "none").start(2);
        job.strikeEveryLane(lane -> rig.proxy(lane).stall(rig.insertOf(lane)));

        List<Fault> outage = rig.outage();
        job.outlast(Duration.ofMinutes(1));
        outage.forEach(Fault::release);
        job.finish();

        rig.assertEveryRowOnce();
    }

    @Test
    void outageBeyondTheRetriesRestartsTheJobAndLosesNothing() throws Exception {
        Job job =
                rig.tune(sink -> sink.setMaxRetries(1))
                        .set("restart-strategy.fixed-delay.attempts", "10000")
                        .start(2);
        job.strikeEveryLane(lane -> rig.proxy(lane).stall(rig.insertOf(lane)));

        List<Fault> outage = rig.outage();
        job.await(() -> job.feed.starts() > 1);
        outage.forEach(Fault::release);
        job.finish();

        rig.assertNothingLostOrDoubled();
    }

    @ParameterizedTest
    @ValueSource(strings = {"stall", "outage"})
    void cancellingIsPromptWhileEveryWriterAndCommitterWaits(String fault) throws Exception {
        Job job = rig.start(1);
        job.strikeEveryLane(lane -> rig.proxy(lane).stall(rig.insertOf(lane)));
        if (fault.equals("outage")) {
            rig.outage();
        }
        // The barrier makes each writer wait for its inserts.
        job.startCheckpoint();
        job.await(() -> job.checkpoints().getCheckpoints().size() == 2);

        assertPromptCancel(job);
    }

    @Test
    void cancellingIsPromptWhileWritersCannotStart() throws Exception {
        rig.outage();
        Job job = rig.start(1);
        job.await(() -> job.metric("Writer.*retries") > rig.lanes.size());

        assertPromptCancel(job);
    }

    private static void assertPromptCancel(Job job) throws Exception {
        Instant start = Instant.now();
        job.cancel();

        assertThat(Duration.between(start, Instant.now())).isLessThan(PROMPT);
        assertThat(FaultyCluster.INSTANCE.getJobStatus(job.id()).get())
                .isEqualTo(JobStatus.CANCELED);
    }
}
