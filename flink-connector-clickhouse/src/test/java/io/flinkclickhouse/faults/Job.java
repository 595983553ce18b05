package io.flinkclickhouse.faults;

import static io.flinkclickhouse.support.Flink.eventually;
import static org.apache.flink.connector.base.DeliveryGuarantee.AT_LEAST_ONCE;
import static org.apache.flink.connector.base.DeliveryGuarantee.EXACTLY_ONCE;

import io.flinkclickhouse.support.Feed;
import io.flinkclickhouse.support.Flink;
import io.flinkclickhouse.testkit.Fault;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.runtime.checkpoint.CheckpointStatsHistory;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.types.Row;

/** A running job of a {@link Rig}. Its waits end early, with the cause, if it fails. */
final class Job {
    private static final FaultyCluster CLUSTER = FaultyCluster.INSTANCE;

    final Feed<Row> feed;
    private final Rig rig;
    private final JobClient client;
    private final CompletableFuture<JobExecutionResult> result;

    Job(Rig rig, Feed<Row> feed, JobClient client) {
        this.rig = rig;
        this.feed = feed;
        this.client = client;
        this.result = client.getJobExecutionResult();
    }

    JobID id() {
        return client.getJobID();
    }

    void await(Callable<Boolean> condition) {
        eventually()
                .until(
                        () -> {
                            result.getNow(null);
                            return condition.call();
                        });
    }

    /** Lets a fault last this long, and throws if the job does not. */
    void outlast(Duration time) {
        Instant end = Instant.now().plus(time);
        await(() -> Instant.now().isAfter(end));
    }

    /** Returns the metrics whose identifiers end with a match of the pattern. */
    List<Metric> metrics(String pattern) {
        return List.copyOf(FaultyCluster.METRICS.findMetrics(id(), pattern + "$").values());
    }

    /** Returns the sum of such counters and gauges. */
    long metric(String pattern) {
        return metrics(pattern).stream()
                .mapToLong(
                        metric ->
                                metric instanceof Gauge<?> gauge
                                        ? ((Number) gauge.getValue()).longValue()
                                        : ((Counter) metric).getCount())
                .sum();
    }

    /** Waits until every writer has started, and so has created its table. */
    void awaitRunning() {
        await(
                () ->
                        feed.starts() > 0
                                && tasks().stream()
                                        .allMatch(
                                                task ->
                                                        task.getExecutionState()
                                                                == ExecutionState.RUNNING));
    }

    private List<AccessExecutionVertex> tasks() throws Exception {
        List<AccessExecutionVertex> tasks = new ArrayList<>();
        CLUSTER.getExecutionGraph(id()).get().getAllExecutionVertices().forEach(tasks::add);
        return tasks;
    }

    CheckpointStatsHistory checkpoints() throws Exception {
        return CLUSTER.getExecutionGraph(id()).get().getCheckpointStatsSnapshot().getHistory();
    }

    CompletableFuture<Long> startCheckpoint() {
        awaitRunning();
        feed.awaitEmitted();
        return CLUSTER.triggerCheckpoint(id(), CheckpointType.CONFIGURED);
    }

    /** Completes a checkpoint that covers all that was fed, and returns its id. */
    long checkpoint() throws Exception {
        return startCheckpoint().get(Flink.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    /** Completes a checkpoint of which no task hears until the cluster is told otherwise. */
    void checkpointUnnoticed() throws Exception {
        CLUSTER.withholdNotices();
        long checkpoint = checkpoint();
        await(() -> CLUSTER.withheldNotices(checkpoint) == tasks().size());
    }

    /** Completes a checkpoint, and waits until its rows are in every table. */
    void commit() throws Exception {
        checkpoint();
        awaitStored(rig.lanes);
    }

    void awaitStored(List<Lane> lanes) {
        awaitRunning();
        for (Lane lane : lanes) {
            await(
                    () -> {
                        Audit audit = rig.audit(lane);
                        return audit.lost().isEmpty() && audit.stale().isEmpty();
                    });
        }
    }

    /** Waits until the writers hold all that was fed, whether or not they have sent it. */
    void awaitTaken() {
        Set<Row> changes = new HashSet<>(rig.log.changes());
        for (Lane lane : rig.lanes) {
            await(() -> changes.stream().allMatch(change -> rig.intake(lane).times(change) > 0));
        }
    }

    /** Arms a fault for each lane, and feeds the job until all of them have fired. */
    List<Fault> strikeEveryLane(Function<Lane, Fault> arm) throws Exception {
        awaitRunning();
        List<Fault> faults = new ArrayList<>();
        // Committers first: once a writer is stuck, no checkpoint gets through to make them insert.
        rig.lanes(EXACTLY_ONCE).stream().map(arm).forEach(faults::add);
        rig.step();
        checkpoint();
        await(() -> faults.stream().allMatch(Fault::fired));
        rig.lanes(AT_LEAST_ONCE).stream().map(arm).forEach(faults::add);
        rig.step();
        await(() -> faults.stream().allMatch(Fault::fired));
        return faults;
    }

    void failTask() {
        feed.failOver();
    }

    void loseTaskManager() throws Exception {
        int starts = feed.starts();
        CLUSTER.replaceTaskManager();
        await(() -> feed.starts() > starts);
    }

    void loseJobManager() throws Exception {
        int starts = feed.starts();
        CLUSTER.replaceJobManager(id());
        await(() -> feed.starts() > starts);
    }

    /** Takes a savepoint that covers all that was fed. Flink commits nothing for it. */
    String savepoint() throws Exception {
        awaitRunning();
        feed.awaitEmitted();
        return client.triggerSavepoint(savepoints(), SavepointFormatType.CANONICAL).get();
    }

    /** Returns a savepoint whose batches are still to be committed, and ends the job. */
    String abandon() throws Exception {
        awaitRunning();
        feed.awaitEmitted();
        // Flink takes no checkpoint after it, which would commit later rows.
        String savepoint =
                CLUSTER.triggerSavepoint(id(), savepoints(), true, SavepointFormatType.CANONICAL)
                        .get();
        eventually().until(result::isDone);
        return savepoint;
    }

    /** Returns a savepoint whose batches have been committed, and ends the job. */
    String stop() throws Exception {
        awaitRunning();
        feed.awaitEmitted();
        String savepoint =
                client.stopWithSavepoint(false, savepoints(), SavepointFormatType.CANONICAL).get();
        awaitEnd();
        return savepoint;
    }

    private String savepoints() {
        return rig.directory.resolve("savepoints").toUri().toString();
    }

    /** Ends the input, and waits for the job to finish. */
    void finish() throws Exception {
        feed.end();
        awaitEnd();
    }

    /** Throws if the job fails. */
    void awaitEnd() throws Exception {
        result.get(Flink.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    void cancel() throws Exception {
        if (!result.isDone()) {
            client.cancel().get();
            eventually().until(result::isDone);
        }
    }
}
