package io.flinkclickhouse.source;

import org.jspecify.annotations.Nullable;

/** A split while it is read: it remembers the last row that was emitted. */
final class SplitProgress {
    private final ScanSplit split;
    private RowBatch.@Nullable Positions positions;
    private int row;

    SplitProgress(ScanSplit split) {
        this.split = split;
    }

    void emitted(RowBatch batch) {
        positions = batch.positions();
        row = batch.index();
    }

    ScanSplit toSplit() {
        return positions == null ? split : split.at(positions.after(row));
    }
}
