package io.flinkclickhouse.source;

import java.util.List;

/** How far a split has been read: up to and including a number of the rows with certain keys. */
final class Position {
    static final Position START = new Position(true, List.of(), 0, 0);

    private final boolean ordered;
    private final List<byte[]> keys;
    private final long ties;
    private final long checksum;

    Position(boolean ordered, List<byte[]> keys, long ties, long checksum) {
        this.ordered = ordered;
        this.keys = keys;
        this.ties = ties;
        this.checksum = checksum;
    }

    boolean isStart() {
        return ties == 0;
    }

    /** Whether the rows so far came in order. If not, nothing says which they were. */
    boolean ordered() {
        return ordered;
    }

    /** The keys of the last row. */
    List<byte[]> keys() {
        return keys;
    }

    /** How many of the rows so far have those keys. */
    long ties() {
        return ties;
    }

    /** The sum of the hashes of all rows so far, where the result may be unrepeatable; else 0. */
    long checksum() {
        return checksum;
    }
}
