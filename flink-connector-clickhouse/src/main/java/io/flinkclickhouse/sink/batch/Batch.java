package io.flinkclickhouse.sink.batch;

import io.flinkclickhouse.sink.block.BlockRoute;
import io.flinkclickhouse.sink.block.DeadLetters;
import io.flinkclickhouse.sink.block.SealedBlock;
import io.flinkclickhouse.sink.config.WriterSettings;
import io.flinkclickhouse.sink.prepare.check.VerifiedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Reusable buffers for the changes of one insert. The task thread fills them; a sender seals them
 * and hands them back.
 */
@Internal
public final class Batch implements OpenBatch<Batch> {
    private final WriterSettings settings;
    private final VerifiedTable table;
    private final ChangeBuffer changes;
    private final BookkeepingValues bookkeeping;
    private final RowArranger arranger;
    private final BlockSealer sealer;
    private @Nullable DeadLetters deadLetters;

    Batch(WriterSettings settings, VerifiedTable table, LongConsumer clampedDates) {
        this.settings = settings;
        this.table = table;
        this.changes = new ChangeBuffer(table.spec(), table, clampedDates);
        this.bookkeeping = new BookkeepingValues(table.bookkeeping());
        this.arranger =
                new RowArranger(table.spec(), table.spec().coalesces(settings, table.rules()));
        this.sealer = new BlockSealer(table.spec(), table);
    }

    @Override
    public void append(RowData row, RowKind kind) {
        changes.append(row, kind);
    }

    public DeadLetters deadLetters() {
        if (deadLetters == null) {
            deadLetters = new DeadLetters(settings);
        }
        return deadLetters;
    }

    @Override
    public int changes() {
        return changes.count();
    }

    @Override
    public int rows() {
        return changes.count() + (deadLetters == null ? 0 : deadLetters.rows());
    }

    @Override
    public long bytes() {
        return changes.bytes() + otherBytes();
    }

    @Override
    public long mostBytes() {
        return changes.mostBytes() + otherBytes();
    }

    private long otherBytes() {
        return (long) changes.count() * bookkeeping.bytesPerRow()
                + (deadLetters == null ? 0 : deadLetters.bytes());
    }

    long capacity() {
        return changes.capacity() + arranger.capacity();
    }

    @Override
    public void reserveTimes(double factor) {
        changes.reserveTimes(factor);
    }

    @Override
    public boolean endsWithUpdateBefore() {
        return changes.endsWithUpdateBefore();
    }

    @Override
    public void moveTail(int count, Batch empty) {
        changes.moveTail(count, empty.changes);
    }

    /** Moves all changes and dead letters into {@code empty}. */
    void moveAll(Batch empty) {
        moveTail(changes(), empty);
        empty.deadLetters = deadLetters;
        clear();
    }

    /** Returns the batch's blocks. They are views of the buffers, valid until {@link #clear}. */
    List<SealedBlock> seal(BatchStamp stamp) {
        List<SealedBlock> blocks = new ArrayList<>();
        if (changes() > 0) {
            ChangeBlock rows = arranger.arrange(bookkeeping.complete(changes.rows(), stamp));
            blocks.addAll(sealer.blocks(rows, stamp.token()));
        }
        if (deadLetters != null) {
            blocks.add(
                    deadLetters.seal(
                            stamp.token() + "/bad",
                            BlockRoute.toUrl(table.placement().deadLettersShareTokens())));
        }
        return blocks;
    }

    void clear() {
        changes.clear();
        deadLetters = null;
    }
}
