package io.flinkclickhouse.transport;

import org.apache.flink.annotation.PublicEvolving;

/** How rows are compressed on their way to and from the server. */
@PublicEvolving
public enum Compression {
    /** LZ4, and none for a server on loopback, where compressing only costs time. */
    AUTO,
    /** No compression. */
    NONE,
    /** Fast, with a modest ratio. */
    LZ4,
    /** Slower, with a better ratio: for links that are narrow or billed by the byte. */
    ZSTD
}
