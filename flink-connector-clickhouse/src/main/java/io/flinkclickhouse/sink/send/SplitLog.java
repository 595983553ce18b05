package io.flinkclickhouse.sink.send;

import java.io.IOException;
import org.apache.flink.annotation.Internal;

/**
 * Remembers which blocks went in as parts. Once a part may be stored, the whole must never be sent
 * again, even if the server would now take it: its token differs from those of the parts.
 */
@Internal
public interface SplitLog {
    /** For blocks that do not outlive the attempt that sends them. */
    SplitLog NONE =
            new SplitLog() {
                @Override
                public boolean wasSplit(String token) {
                    return false;
                }

                @Override
                public void recordSplit(String token) {}
            };

    boolean wasSplit(String token);

    void recordSplit(String token) throws IOException;
}
