package io.flinkclickhouse.sink.batch;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** What a {@link Batcher} needs of the batch that it fills. */
@Internal
public interface OpenBatch<B> {
    /**
     * Copies a change in.
     *
     * @throws io.flinkclickhouse.codec.BadValueException if it does not fit; nothing changes then
     */
    void append(RowData row, RowKind kind);

    /** Returns the number of changes, which leaves out dead letters. */
    int changes();

    /** Returns the number of changes and dead letters. */
    int rows();

    long bytes();

    /** Returns an upper bound of {@link #bytes} that is cheaper to find. */
    long mostBytes();

    /** Makes room for about {@code factor} times the changes that the batch has. */
    void reserveTimes(double factor);

    boolean endsWithUpdateBefore();

    /** Moves the last {@code count} changes into {@code empty}. */
    void moveTail(int count, B empty);
}
