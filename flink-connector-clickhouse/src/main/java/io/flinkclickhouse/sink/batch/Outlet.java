package io.flinkclickhouse.sink.batch;

import io.flinkclickhouse.sink.send.SealedBlock;
import java.io.IOException;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** Where sealed batches go: to the server, or into the next checkpoint. */
@Internal
public interface Outlet {

    /** Takes one batch, on a sender's thread. The blocks' bytes are reused after the return. */
    void accept(long sequence, List<SealedBlock> blocks) throws IOException;
}
