package io.flinkclickhouse.e2e;

import static org.awaitility.Awaitility.await;

import io.flinkclickhouse.testkit.Command;
import io.flinkclickhouse.testkit.Ports;
import io.flinkclickhouse.testkit.SqlClient;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A stock Flink distribution as a session cluster of separate processes. */
final class Cluster implements AutoCloseable {
    private static final String JOB_MANAGER =
            "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint";
    private static final String TASK_MANAGER =
            "org.apache.flink.runtime.taskexecutor.TaskManagerRunner";

    private final int restPort = Ports.free();
    private final List<Process> processes = new CopyOnWriteArrayList<>();
    private final Path directory;
    private final Distribution flink;
    private final SqlClient.Placement placement;
    private final String logName;

    Cluster(Path directory, SqlClient.Placement placement, String logName) throws IOException {
        this.directory = directory;
        this.placement = placement;
        this.logName = logName;
        this.flink = new Distribution(Files.createDirectory(directory.resolve("flink")));
        if (placement == SqlClient.Placement.LIB) {
            flink.copyToLib(Flink.CONNECTOR_JAR);
        }
        for (String file : List.of("jvm.options", "log4j2.properties")) {
            try (InputStream content = SqlClient.class.getResourceAsStream("sql-client/" + file)) {
                Files.copy(content, directory.resolve(file));
            }
        }
        Files.writeString(
                flink.conf().resolve("config.yaml"),
                Files.readString(Path.of("src/test/resources/cluster/config.yaml"))
                        + "rest.port: %d\njobmanager.rpc.port: %d\n"
                                .formatted(restPort, Ports.free()));
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "cluster-stop"));
        start(JOB_MANAGER);
        start(TASK_MANAGER);
    }

    ProcessHandle jobManager() {
        return processes.get(0).toHandle();
    }

    ProcessHandle taskManager() {
        return processes.get(processes.size() - 1).toHandle();
    }

    /** Kills the TaskManager as {@code kill -9} does, and starts another. */
    void killTaskManager() throws IOException {
        processes.get(processes.size() - 1).destroyForcibly().onExit().join();
        start(TASK_MANAGER);
    }

    /** Runs the script in the distribution's SQL client. */
    Script submit(String script) throws IOException {
        await().atMost(Script.PATIENCE)
                .failFast("The JobManager ended: see " + log("0"), () -> !jobManager().isAlive())
                .ignoreException(ConnectException.class)
                .untilAsserted(() -> new Socket("127.0.0.1", restPort).close());
        Path file =
                Files.writeString(directory.resolve("classpath.txt"), flink.sqlClientClassPath());
        // The client adds no jar itself: the connector comes from lib, or from the script.
        SqlClient client =
                new SqlClient(
                        file, Flink.CONNECTOR_JAR, SqlClient.Placement.ADD_JAR, log("client"));
        String addJar =
                placement == SqlClient.Placement.ADD_JAR
                        ? "ADD JAR '" + Flink.CONNECTOR_JAR.normalize() + "';\n"
                        : "";
        return new Script(client.submitTo(restPort), addJar + script);
    }

    private void start(String mainClass) throws IOException {
        Path log = log(Integer.toString(processes.size()));
        ProcessBuilder command =
                new ProcessBuilder(
                                Command.jdkTool("java"),
                                "@jvm.options",
                                "-Xmx512m",
                                // Soft references would pass for leaks.
                                "-XX:SoftRefLRUPolicyMSPerMB=0",
                                "-Djava.io.tmpdir=" + directory,
                                "-Dlog.file=" + log,
                                "-Dlog4j.configurationFile=log4j2.properties",
                                "-cp",
                                flink.classPath(),
                                mainClass,
                                "--configDir",
                                flink.conf().toString())
                        .directory(directory.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(new File(log + ".out"));
        command.environment().putAll(flink.environment());
        processes.add(command.start());
    }

    private Path log(String process) {
        return Path.of("target", logName + "-" + process + ".log").toAbsolutePath();
    }

    /** Kills every process as {@code kill -9} does, the JobManager first. */
    void kill() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }

    @Override
    public void close() {
        kill();
    }
}
