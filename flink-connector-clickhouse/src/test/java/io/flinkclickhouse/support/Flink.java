package io.flinkclickhouse.support;

import static io.flinkclickhouse.support.Flink.assertFailure;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ResourceManagerOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.testutils.MiniClusterResource;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.util.TestStreamEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.assertj.core.api.AbstractStringAssert;
import org.assertj.core.api.Assertions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.core.ConditionFactory;

/** The MiniCluster that all tests of a JVM share. Jobs have parallelism 1 and never restart. */
public final class Flink {
    public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("test.patience", 120));

    /** Settings for a job that checkpoints often, and restarts at once. */
    public static final Map<String, String> RECOVERING =
            Map.of(
                    "execution.checkpointing.interval", "100ms",
                    "restart-strategy.type", "fixed-delay",
                    "restart-strategy.fixed-delay.attempts", "5",
                    "restart-strategy.fixed-delay.delay", "10ms");

    /** Settings for a job whose only checkpoints are those of {@link #checkpoint}. */
    public static final Map<String, String> MANUAL_CHECKPOINTS =
            Map.of(
                    "execution.checkpointing.interval",
                    "1h",
                    "pipeline.sources.pause-until-first-checkpoint",
                    "false",
                    "execution.checkpointing.min-pause",
                    "1h");

    private static final MiniCluster CLUSTER = start();

    private Flink() {}

    /** Returns these settings, and those that let a cluster bear a slow machine, on loopback. */
    public static Configuration clusterSettings(Map<String, String> own) {
        Configuration config =
                Configuration.fromMap(
                        Map.of(
                                "rest.bind-address", "127.0.0.1",
                                "rest.address", "127.0.0.1",
                                "jobmanager.bind-host", "127.0.0.1",
                                "taskmanager.bind-host", "127.0.0.1",
                                "heartbeat.timeout", "5min"));
        // After this time a job that finds too few slots fails at once, though they may be coming.
        config.set(
                ResourceManagerOptions.STANDALONE_CLUSTER_STARTUP_PERIOD_TIME, Duration.ofDays(1));
        own.forEach(config::setString);
        return config;
    }

    private static MiniCluster start() {
        Configuration config =
                clusterSettings(
                        Map.of(
                                "taskmanager.memory.network.min", "256mb",
                                "taskmanager.memory.network.max", "256mb",
                                "taskmanager.memory.managed.size", "1gb"));
        MiniClusterResource resource =
                new MiniClusterResource(
                        new MiniClusterResourceConfiguration.Builder()
                                .setConfiguration(config)
                                .setNumberTaskManagers(1)
                                .setNumberSlotsPerTaskManager(16)
                                .build());
        try {
            resource.before();
        } catch (Exception e) {
            throw new IllegalStateException("The MiniCluster did not start.", e);
        }
        return resource.getMiniCluster();
    }

    public static MiniCluster cluster() {
        return CLUSTER;
    }

    /** Takes maps of settings; later ones win. */
    @SafeVarargs
    public static StreamExecutionEnvironment env(Map<String, String>... settings) {
        Configuration config = Configuration.fromMap(Map.of("restart-strategy.type", "none"));
        List.of(settings).forEach(map -> map.forEach(config::setString));
        int parallelism = Integer.parseInt(config.getString("parallelism.default", "1"));
        return new TestStreamEnvironment(CLUSTER, config, parallelism, List.of(), List.of());
    }

    @SafeVarargs
    public static StreamTableEnvironment sql(Map<String, String>... settings) {
        return StreamTableEnvironment.create(env(settings));
    }

    public static StreamTableEnvironment batchSql() {
        return batchSql(Map.of());
    }

    public static StreamTableEnvironment batchSql(Map<String, String> settings) {
        return StreamTableEnvironment.create(
                env(settings, Map.of("execution.runtime-mode", "batch")),
                EnvironmentSettings.inBatchMode());
    }

    /** Runs the statements in turn, each to its end. */
    public static void run(TableEnvironment tables, String... statements) throws Exception {
        for (String statement : statements) {
            var job = tables.executeSql(statement).getJobClient();
            if (job.isPresent()) {
                finish(job.get());
            }
        }
    }

    /** Waits for the job's end, and throws if it failed. */
    public static void finish(JobClient job) throws Exception {
        job.getJobExecutionResult().get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    public static void cancel(JobClient job) throws Exception {
        job.cancel().get();
        eventually().until(() -> job.getJobStatus().get() == JobStatus.CANCELED);
    }

    /** Completes a checkpoint that begins now, once all of the job's tasks run. */
    public static void checkpoint(JobClient job) {
        eventually()
                .ignoreExceptions()
                .until(() -> CLUSTER.triggerCheckpoint(job.getJobID()).get() != null);
    }

    /** Returns what this JVM has logged so far. */
    public static String log() throws IOException {
        return Files.readString(
                Path.of(System.getProperty("test.log.file", "target/test.log")),
                StandardCharsets.ISO_8859_1);
    }

    public static ConditionFactory eventually() {
        return await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50));
    }

    /** Asserts that the code fails, and goes on with the messages of the whole chain of causes. */
    public static AbstractStringAssert<?> assertFailure(ThrowingCallable code) {
        Throwable thrown = Assertions.catchThrowable(code);
        Assertions.assertThat(thrown).as("the failure").isNotNull();
        StringBuilder messages = new StringBuilder();
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            messages.append(cause).append('\n');
        }
        // If a task fails while its source's coordinator sends it an event, Flink may report only
        // the lost event.
        if (messages.indexOf("Task is not running, but in state FAILED") >= 0) {
            messages.append(lastTaskFailure());
        }
        return Assertions.assertThat(messages.toString());
    }

    private static String lastTaskFailure() {
        String start = "to FAILED with failure cause:";
        String log = eventually().until(Flink::log, text -> text.contains(start));
        return log.substring(log.lastIndexOf(start));
    }

    /**
     * Asserts that the code fails, and returns the statement in its message that begins like this.
     */
    public static String advice(ThrowingCallable failing, String start) {
        String message = assertFailure(failing).contains(start).actual();
        return message.substring(message.indexOf(start)).split("[;\n]")[0];
    }
}
