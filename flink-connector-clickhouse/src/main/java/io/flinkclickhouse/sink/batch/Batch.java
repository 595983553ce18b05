package io.flinkclickhouse.sink.batch;

import io.flinkclickhouse.codec.RowEncoder;
import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.sink.config.SinkSettings;
import io.flinkclickhouse.sink.send.DeadLetters;
import io.flinkclickhouse.sink.send.Route;
import io.flinkclickhouse.sink.send.SealedBlock;
import io.flinkclickhouse.sink.startup.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Reusable buffers for the changes of one insert. The task thread fills them; a sender seals them
 * and hands them back.
 */
@Internal
public final class Batch {
    private static final int FIRST_CAPACITY = 256;

    private final SinkSettings settings;
    private final Target target;
    private final boolean retractionsAreTombstones;
    private final RowEncoder encoder;
    private final Bookkeeper bookkeeper;
    private final Arranger arranger;
    private final Router router;
    private final TombstoneDates tombstoneDates;
    private byte[] kinds = new byte[FIRST_CAPACITY];
    private @Nullable DeadLetters deadLetters;

    public Batch(SinkSettings settings, Target target) {
        this.settings = settings;
        this.target = target;
        this.retractionsAreTombstones = settings.layout().mode() == SinkMode.SNAPSHOT;
        this.encoder =
                new RowEncoder(
                        settings.table().toString(), target.bindings(), target.server().zone());
        this.bookkeeper = new Bookkeeper(target.bookkeeping());
        this.arranger = new Arranger(settings, target);
        this.router = new Router(settings, target);
        this.tombstoneDates = new TombstoneDates(settings.layout().input(), target.storage());
    }

    /**
     * Copies a change in.
     *
     * @throws io.flinkclickhouse.codec.BadValueException if it does not fit; nothing changes then
     */
    void append(RowData row, RowKind kind) {
        int index = encoder.rows();
        if (retractionsAreTombstones && (kind == RowKind.DELETE || kind == RowKind.UPDATE_BEFORE)) {
            encoder.appendTombstone(tombstoneDates.complete(row));
        } else {
            encoder.append(row);
        }
        if (index == kinds.length) {
            kinds = Arrays.copyOf(kinds, index + (index >> 1));
        }
        kinds[index] = kind.toByteValue();
    }

    DeadLetters deadLetters() {
        if (deadLetters == null) {
            deadLetters = new DeadLetters(settings);
        }
        return deadLetters;
    }

    /** Returns the number of changes, which leaves out dead letters. */
    int changes() {
        return encoder.rows();
    }

    int rows() {
        return encoder.rows() + (deadLetters == null ? 0 : deadLetters.rows());
    }

    long bytes() {
        return encoder.bytes() + otherBytes();
    }

    /** Whether {@link #bytes}, which is dearer to ask for, might be that many. */
    boolean mayHave(long bytes) {
        return encoder.mostBytes() + otherBytes() >= bytes;
    }

    private long otherBytes() {
        return (long) encoder.rows() * bookkeeper.bytesPerRow()
                + (deadLetters == null ? 0 : deadLetters.bytes());
    }

    long capacity() {
        return encoder.capacity();
    }

    void reserveLike(Batch other) {
        encoder.reserveLike(other.encoder);
    }

    boolean endsWithUpdateBefore() {
        return changes() > 0 && kinds[changes() - 1] == RowKind.UPDATE_BEFORE.toByteValue();
    }

    /** Moves the last one or two changes into {@code empty}. */
    void moveTail(int count, Batch empty) {
        int from = changes() - count;
        empty.encoder.appendRows(encoder, from, changes());
        System.arraycopy(kinds, from, empty.kinds, 0, count);
        encoder.truncate(from);
    }

    /** Returns the batch's blocks. They are views of the buffers, valid until {@link #clear}. */
    public List<SealedBlock> seal(Stamp stamp) {
        List<SealedBlock> blocks = new ArrayList<>();
        if (changes() > 0) {
            Rows rows =
                    arranger.arrange(bookkeeper.complete(new Rows(encoder.block(), kinds), stamp));
            blocks.addAll(router.blocks(rows, stamp.token()));
        }
        if (deadLetters != null) {
            blocks.add(
                    deadLetters.seal(
                            stamp.token() + "/bad",
                            Route.toUrl(target.placement().deadLettersShareTokens())));
        }
        return blocks;
    }

    void clear() {
        encoder.clear();
        deadLetters = null;
    }
}
