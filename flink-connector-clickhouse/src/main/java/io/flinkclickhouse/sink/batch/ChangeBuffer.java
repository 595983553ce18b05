package io.flinkclickhouse.sink.batch;

import io.flinkclickhouse.codec.RowEncoder;
import io.flinkclickhouse.sink.prepare.check.VerifiedTable;
import io.flinkclickhouse.sink.spec.TableSpec;
import java.util.Arrays;
import java.util.function.LongConsumer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** The changes of a batch, in arrival order: their values in column buffers, and their kinds. */
final class ChangeBuffer {
    private static final int FIRST_CAPACITY = 256;

    private final TableSpec spec;
    private final RowEncoder encoder;
    private byte[] kinds = new byte[FIRST_CAPACITY];
    private int count;

    ChangeBuffer(TableSpec spec, VerifiedTable target, LongConsumer clampedDates) {
        this.spec = spec;
        this.encoder =
                new RowEncoder(
                        spec.destination().toString(),
                        target.bindings(),
                        target.server().zone(),
                        clampedDates);
    }

    void append(RowData row, RowKind kind) {
        if (spec.isTombstone(kind)) {
            encoder.appendTombstone(row);
        } else {
            encoder.append(row);
        }
        if (count == kinds.length) {
            kinds = Arrays.copyOf(kinds, count + (count >> 1));
        }
        kinds[count++] = kind.toByteValue();
    }

    int count() {
        return count;
    }

    long bytes() {
        return encoder.bytes();
    }

    /** Returns an upper bound of {@link #bytes} that is cheaper to find. */
    long mostBytes() {
        return encoder.mostBytes();
    }

    long capacity() {
        return encoder.capacity() + kinds.length;
    }

    void reserveTimes(double factor) {
        encoder.reserveTimes(factor);
    }

    boolean endsWithUpdateBefore() {
        return count > 0 && kinds[count - 1] == RowKind.UPDATE_BEFORE.toByteValue();
    }

    /** Moves the last {@code tail} changes into {@code empty}. */
    void moveTail(int tail, ChangeBuffer empty) {
        empty.encoder.appendRows(encoder, count - tail, count);
        count -= tail;
        encoder.truncate(count);
        if (empty.kinds.length < tail) {
            empty.kinds = new byte[tail];
        }
        System.arraycopy(kinds, count, empty.kinds, 0, tail);
        empty.count = tail;
    }

    ChangeBlock rows() {
        return new ChangeBlock(encoder.block(), kinds);
    }

    void clear() {
        encoder.clear();
        count = 0;
    }
}
