package io.flinkclickhouse.faults;

import static io.flinkclickhouse.support.Flink.assertFailure;
import static org.apache.flink.connector.base.DeliveryGuarantee.EXACTLY_ONCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkclickhouse.sink.commit.CommittableSerializer;
import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.sink.write.WriterStateSerializer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.junit.jupiter.api.Test;

/** What a later release has stored is refused, never misread. */
class StoredFormatTest {
    private static final Lane LANE = new Lane(SinkMode.APPEND, EXACTLY_ONCE, "http");
    private static final String[] REFUSAL = {
        "has format version 2", "Use the release that wrote it"
    };

    @Test
    void serializersRefuseUnknownVersions() {
        for (SimpleVersionedSerializer<?> serializer :
                List.of(new WriterStateSerializer(), new CommittableSerializer())) {
            for (int version : new int[] {0, serializer.getVersion() + 1}) {
                assertThatThrownBy(() -> serializer.deserialize(version, new byte[64]))
                        .isInstanceOf(IOException.class)
                        .hasMessageContainingAll("has format version " + version, REFUSAL[1]);
            }
        }
    }

    @Test
    void spoolFileOfAnUnknownVersionStopsTheRestore() throws Exception {
        try (Rig rig = new Rig(List.of(LANE)).set("restart-strategy.type", "none")) {
            rig.tune(sink -> sink.setSpoolThreshold(MemorySize.ZERO)).step();
            String savepoint = rig.start(1).abandon();
            for (Path file : rig.spoolFiles()) {
                Files.write(
                        file,
                        ByteBuffer.wrap(Files.readAllBytes(file)).putInt(Integer.BYTES, 2).array());
            }

            assertFailure(() -> rig.restore(savepoint, 1).finish())
                    .contains("A stored block")
                    .contains(REFUSAL);
            assertThat(rig.db.rows("SELECT id FROM $db." + LANE.table())).isEmpty();
        }
    }

    @Test
    void ledgerRowOfAnUnknownVersionStopsTheRestore() throws Exception {
        try (Rig rig = new Rig(List.of(LANE)).set("restart-strategy.type", "none")) {
            rig.step();
            String savepoint = rig.start(1).stop();
            rig.db.execute(
                    "ALTER TABLE $db.flink_commits UPDATE format = 2 WHERE 1 SETTINGS mutations_sync = 1");

            assertFailure(() -> rig.restore(savepoint, 1).finish())
                    .contains("flink_commits")
                    .contains(REFUSAL);
        }
    }
}
