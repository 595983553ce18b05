package io.flinkclickhouse.source;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** The enumerator's state: whether the table has been cut, and the splits not yet handed out. */
@Internal
public final class PendingSplits {
    static final PendingSplits UNPLANNED = new PendingSplits(false, List.of());

    private final boolean planned;
    private final List<ScanSplit> splits;

    PendingSplits(boolean planned, Collection<ScanSplit> splits) {
        this.planned = planned;
        this.splits = List.copyOf(splits);
    }

    boolean planned() {
        return planned;
    }

    List<ScanSplit> splits() {
        return splits;
    }

    /** The stored form. It shares its version with that of the splits in it. */
    static final class Serializer implements SimpleVersionedSerializer<PendingSplits> {
        @Override
        public int getVersion() {
            return ScanSplitSerializer.VERSION;
        }

        @Override
        public byte[] serialize(PendingSplits state) throws IOException {
            DataOutputSerializer out = new DataOutputSerializer(1024);
            out.writeBoolean(state.planned);
            out.writeInt(state.splits.size());
            for (ScanSplit split : state.splits) {
                ScanSplitSerializer.write(split, out);
            }
            return out.getCopyOfBuffer();
        }

        @Override
        public PendingSplits deserialize(int version, byte[] bytes) throws IOException {
            ScanSplitSerializer.checkVersion(version);
            DataInputDeserializer in = new DataInputDeserializer(bytes);
            boolean planned = in.readBoolean();
            List<ScanSplit> splits = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                splits.add(ScanSplitSerializer.read(in));
            }
            return new PendingSplits(planned, splits);
        }
    }
}
