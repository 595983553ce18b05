package io.flinkclickhouse.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.sink.config.SinkDefaults;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.testkit.ClickHouseServer;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Restores the savepoints of every stored format so far. Each was taken at parallelism 2 after two
 * steps of the changelog, none of them committed. They are never rewritten; {@link SavepointMaker}
 * adds a set.
 */
class KeptSavepointTest {
    private static final Path KEPT = Path.of("src", "test", "resources", "savepoints");
    static final String METADATA = "_metadata";

    /** In the year 2200, so that only a restored counter can be above it. */
    static final long VERSION_BEFORE = 7_258_118_400_000_000_000L;

    /** Pending blocks name their database, so it must be the same here. */
    @AutoClose private static ClickHouseServer server;

    @BeforeAll
    static void startServer() {
        server = ClickHouseServer.builder().start();
    }

    static Stream<Arguments> savepoints() {
        List<Arguments> all = new ArrayList<>();
        for (File format : KEPT.toFile().listFiles()) {
            for (Lane lane : Lane.SIX) {
                all.add(Arguments.of(format.getName(), lane, 2));
                all.add(Arguments.of(format.getName(), lane, lane.isSnapshot() ? 1 : 3));
            }
        }
        return all.stream();
    }

    /** Returns a rig whose table exists and is empty, and whose changelog has taken two steps. */
    static Rig rig(ClickHouseServer server, Lane lane) throws Exception {
        Rig rig = new Rig(new Database(server, "kept"), List.of(lane), 1);
        rig.set("restart-strategy.type", "none")
                .tune(sink -> sink.setSpoolThreshold(SinkDefaults.SPOOL_THRESHOLD));
        rig.start(1).finish();
        rig.step();
        rig.step();
        return rig;
    }

    static Path directory(String format, Lane lane) {
        return KEPT.resolve(format).resolve(lane.table().replace("_" + lane.scheme(), ""));
    }

    @ParameterizedTest(name = "{0} {1} at parallelism {2}")
    @MethodSource("savepoints")
    void restoresAndGoesOn(String format, Lane lane, int parallelism) throws Exception {
        Path kept = directory(format, lane).resolve(METADATA);
        assertThat(Files.readString(kept, StandardCharsets.ISO_8859_1)).doesNotContain("file:");
        try (Rig rig = rig(server, lane)) {
            int before = rig.log.changes().size();
            rig.step();
            Path copy = Files.copy(kept, rig.directory.resolve(METADATA));

            rig.restore(copy.toUri().toString(), parallelism).finish();

            // At-least-once had stored the earlier rows already, in a table that is gone.
            List<Row> changes = rig.log.changes();
            List<Row> expected = changes.subList(lane.isExactlyOnce() ? 0 : before, changes.size());
            List<String> stored =
                    rig.db.rows("SELECT " + lane.columns() + " FROM $db." + lane.table());
            if (lane.isSnapshot()) {
                rig.assertNothingLostOrDoubled();
                assertThat(
                                stored.stream()
                                        .anyMatch(
                                                changes.subList(0, before).stream()
                                                                .map(lane::stored)
                                                                .toList()
                                                        ::contains))
                        .as("has rows from before the savepoint")
                        .isEqualTo(lane.isExactlyOnce());
                assertThat(
                                Long.parseLong(
                                        rig.db.value(
                                                "SELECT min(version) FROM $db." + lane.table())))
                        .isGreaterThan(VERSION_BEFORE);
            } else {
                assertThat(stored)
                        .containsExactlyInAnyOrderElementsOf(
                                expected.stream().map(lane::stored).toList());
            }
        }
    }
}
