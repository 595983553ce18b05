package io.flinkclickhouse.e2e;

import static org.awaitility.Awaitility.await;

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

    private final Path lib = Command.installed("FLINK_DISTRIBUTION", "lib");
    private final int restPort = Ports.free();
    private final List<Process> processes = new CopyOnWriteArrayList<>();
    private final Path directory;
    private final SqlClient.Placement placement;
    private final String logName;

    Cluster(Path directory, SqlClient.Placement placement, String logName) throws IOException {
        this.directory = directory;
        this.placement = placement;
        this.logName = logName;
        for (String file : List.of("jvm.options", "log4j2.properties")) {
            try (InputStream content = SqlClient.class.getResourceAsStream("sql-client/" + file)) {
                Files.copy(content, directory.resolve(file));
            }
        }
        Files.writeString(
                directory.resolve("config.yaml"),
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
        String classPath =
                String.join(
                        File.pathSeparator,
                        Jars.in(lib),
                        Jars.in(lib.resolveSibling("opt")),
                        Jars.fetched("gateway"));
        Path file = Files.writeString(directory.resolve("classpath.txt"), classPath);
        SqlClient client = new SqlClient(file, Flink.CONNECTOR_JAR, placement, log("client"));
        String addJar =
                placement == SqlClient.Placement.ADD_JAR
                        ? "ADD JAR '" + Flink.CONNECTOR_JAR.normalize() + "';\n"
                        : "";
        return new Script(client.submitTo(restPort), addJar + script);
    }

    private void start(String mainClass) throws IOException {
        String connector =
                placement == SqlClient.Placement.LIB
                        ? Flink.CONNECTOR_JAR + File.pathSeparator
                        : "";
        Path log = log(Integer.toString(processes.size()));
        processes.add(
                new ProcessBuilder(
                                Command.jdkTool("java"),
                                "@jvm.options",
                                "-Xmx768m",
                                // Soft references would pass for leaks.
                                "-XX:SoftRefLRUPolicyMSPerMB=0",
                                "-Djava.io.tmpdir=" + directory,
                                "-Dlog.file=" + log,
                                "-Dlog4j.configurationFile=log4j2.properties",
                                "-cp",
                                connector + Jars.in(lib),
                                mainClass,
                                "--configDir",
                                directory.toString())
                        .directory(directory.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(new File(log + ".out"))
                        .start());
    }

    private Path log(String process) {
        return Path.of("target", logName + "-" + process + ".log").toAbsolutePath();
    }

    @Override
    public void close() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }
}
