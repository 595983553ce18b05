package io.flinkclickhouse.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/**
 * The child JVM of {@link SqlClient}: a session cluster, and Flink's SQL client submitting to it
 * over REST. The client's own local mode ends the cluster with each job, and with it the reason why
 * the job failed.
 */
final class SqlClientMain {
    private static final int SLOTS = 16;

    private SqlClientMain() {}

    public static void main(String[] args) {
        ProcessHandle.current()
                .parent()
                .ifPresent(
                        parent -> {
                            Object unused =
                                    parent.onExit().thenRun(() -> Runtime.getRuntime().halt(1));
                        });
        int status = 1;
        try {
            startCluster(Path.of(System.getenv("FLINK_CONF_DIR")));
            org.apache.flink.table.client.SqlClient.main(args);
            status = 0;
        } catch (Exception e) {
            e.printStackTrace(System.err);
        } finally {
            System.exit(status);
        }
    }

    private static void startCluster(Path configDirectory) throws Exception {
        Configuration configuration =
                GlobalConfiguration.loadConfiguration(configDirectory.toString());
        if (configuration.containsKey("rest.port")) {
            // The script goes to a cluster that runs already.
            return;
        }
        // Not in the file, where the client's embedded gateway would take it for its own.
        configuration.setString("rest.bind-port", "0");
        MiniCluster cluster =
                new MiniCluster(
                        new MiniClusterConfiguration.Builder()
                                .setConfiguration(configuration)
                                .setNumSlotsPerTaskManager(SLOTS)
                                .build());
        cluster.start();
        Files.writeString(
                configDirectory.resolve("config.yaml"),
                "rest.port: " + cluster.getRestAddress().get().getPort() + "\n",
                StandardOpenOption.APPEND);
    }
}
