package io.flinkclickhouse.sink.write;

import io.flinkclickhouse.sink.commit.StoredFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;

/** Writer state as checkpoints hold it. */
@Internal
public final class WriterStateSerializer implements SimpleVersionedSerializer<WriterState> {
    private static final int VERSION = 1;

    @Override
    public int getVersion() {
        return VERSION;
    }

    @Override
    public byte[] serialize(WriterState state) {
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(state.lastTime())
                .putLong(state.lastVersion())
                .array();
    }

    @Override
    public WriterState deserialize(int version, byte[] serialized) throws IOException {
        StoredFormat.requireVersion("The writer's state", version, VERSION);
        DataInputDeserializer in = new DataInputDeserializer(serialized);
        return new WriterState(in.readLong(), in.readLong());
    }
}
