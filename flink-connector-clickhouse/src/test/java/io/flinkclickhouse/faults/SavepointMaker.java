package io.flinkclickhouse.faults;

import static io.flinkclickhouse.faults.KeptSavepointTest.METADATA;
import static io.flinkclickhouse.faults.KeptSavepointTest.VERSION_BEFORE;
import static io.flinkclickhouse.faults.KeptSavepointTest.directory;
import static io.flinkclickhouse.faults.KeptSavepointTest.rig;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.testkit.ClickHouseServer;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Adds a set of savepoints for {@link KeptSavepointTest}. Its name is none that Surefire looks for,
 * so it runs only on request; docs/guarantees.md has the command.
 */
class SavepointMaker {
    @AutoClose private final ClickHouseServer server = ClickHouseServer.builder().start();

    @Test
    void writesTheSavepointsOfANewFormat() throws Exception {
        String format = System.getProperty("savepoints.write", "");
        assertThat(format).as("-Dsavepoints.write").matches("v\\d+");
        for (Lane lane : Lane.SIX) {
            try (Rig rig = rig(server, lane)) {
                if (lane.isSnapshot()) {
                    rig.db.execute(
                            "INSERT INTO $db."
                                    + lane.table()
                                    + " (version, is_deleted) VALUES ("
                                    + VERSION_BEFORE
                                    + ", 1)");
                }
                Path taken = Path.of(URI.create(rig.start(2).abandon()));
                assertThat(taken.toFile().list()).containsExactly(METADATA);

                // Flink labels inline state with the path where it would have been a file.
                String label = "file:" + taken;
                String metadata =
                        Files.readString(taken.resolve(METADATA), StandardCharsets.ISO_8859_1)
                                .replace(label, "_".repeat(label.length()));
                Path directory = Files.createDirectories(directory(format, lane));
                Files.writeString(
                        directory.resolve(METADATA),
                        metadata,
                        StandardCharsets.ISO_8859_1,
                        StandardOpenOption.CREATE_NEW);
            }
        }
    }
}
