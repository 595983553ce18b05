package io.flinkclickhouse.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Flink's own SQL client in a child JVM, with a small Flink cluster beside it. It serves one script
 * or one shell.
 */
public final class SqlClient implements AutoCloseable {
    /** How the connector's jar gets to Flink. */
    public enum Placement {
        /** On the class path, like a jar in Flink's lib directory. */
        LIB,
        /** With {@code --jar}, in the class loader for user code. */
        USER_JAR,
        /** Not at all: the script says {@code ADD JAR}. */
        ADD_JAR
    }

    private static final Pattern COLOUR = Pattern.compile("\\e\\[[0-9;]*m");
    private static final Pattern REST_PORT = Pattern.compile("(?m)^rest\\.port: (\\d+)");
    private static final String FAILURE = "[ERROR] Could not execute SQL statement. Reason:";

    private final Path directory = Files.createTempDirectory("flink-sql-client-");
    private final List<String> command = new ArrayList<>();
    private @Nullable Process child;

    /**
     * Prepares a client.
     *
     * @param flinkClassPath a file that holds Flink's class path
     * @param log where Flink's log goes
     */
    public SqlClient(Path flinkClassPath, Path connectorJar, Placement placement, Path log)
            throws IOException {
        for (String file : List.of("config.yaml", "log4j2.properties", "jvm.options")) {
            try (InputStream content = SqlClient.class.getResourceAsStream("sql-client/" + file)) {
                Files.copy(content, directory.resolve(file));
            }
        }
        String classPath =
                Files.readString(flinkClassPath).strip()
                        + File.pathSeparator
                        + ChildJvm.locationOf(SqlClient.class);
        command.addAll(
                List.of(
                        ChildJvm.java(),
                        "@" + directory.resolve("jvm.options"),
                        "-Djava.io.tmpdir=" + directory,
                        "-Dlog.file=" + log,
                        "-Dlog4j.configurationFile="
                                + directory.resolve("log4j2.properties").toUri(),
                        "-cp",
                        placement == Placement.LIB
                                ? connectorJar + File.pathSeparator + classPath
                                : classPath,
                        "io.flinkclickhouse.testkit.SqlClientMain",
                        "--history",
                        directory.resolve("history").toString()));
        if (placement == Placement.USER_JAR) {
            command.addAll(List.of("--jar", connectorJar.toString()));
        }
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "sql-client-stop"));
    }

    /** Submits to the cluster with this REST port on loopback, and starts none of its own. */
    public SqlClient submitTo(int restPort) throws IOException {
        Files.writeString(
                directory.resolve("config.yaml"),
                "rest.port: " + restPort + "\n",
                StandardOpenOption.APPEND);
        return this;
    }

    /** Runs the statements up to the first that fails, and returns whether none did. */
    public boolean run(String script, Consumer<String> outputLine)
            throws IOException, InterruptedException {
        Path file = Files.writeString(Files.createTempFile(directory, "script", ".sql"), script);
        ProcessBuilder builder = newProcess().redirectErrorStream(true);
        builder.command().addAll(List.of("--file", file.toString()));
        Process process = start(builder);
        process.getOutputStream().close();
        // The client exits with 0 after a failed statement too.
        boolean failed = false;
        try (BufferedReader output =
                new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8))) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                String plain = COLOUR.matcher(line).replaceAll("");
                failed |= plain.endsWith(FAILURE);
                outputLine.accept(plain);
            }
        }
        return process.waitFor() == 0 && !failed;
    }

    /** Opens the client on this process's terminal. */
    public Process openShell() throws IOException {
        return start(newProcess().inheritIO());
    }

    /** The REST address of the cluster, while a script runs. */
    public String restUrl() throws IOException {
        String config = Files.readString(directory.resolve("config.yaml"));
        Matcher port = REST_PORT.matcher(config);
        if (!port.find()) {
            throw new IllegalStateException("The cluster has not started yet");
        }
        return "http://" + Address.LOOPBACK + ":" + port.group(1);
    }

    /** Ends a client that still runs. */
    @Override
    public synchronized void close() {
        if (child != null) {
            child.toHandle().destroyForcibly();
            child.onExit().join();
        }
        Directories.delete(directory);
    }

    private ProcessBuilder newProcess() {
        ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(command));
        builder.environment().put("FLINK_CONF_DIR", directory.toString());
        return builder;
    }

    private synchronized Process start(ProcessBuilder builder) throws IOException {
        if (child != null) {
            throw new IllegalStateException("This client has been used. Make another.");
        }
        child = builder.start();
        return child;
    }
}
