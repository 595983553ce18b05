package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.FixedColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinarySection;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * The fast way for a row's strings and {@link Verbatim} values. They wait in small arrays, and go
 * to their columns many rows at a time, which costs a fraction of growing every column for every
 * row. It only ever takes values or declines them: converting and refusing are left to the slots.
 */
@Internal
public final class Stage {

    /** Few enough to stay in the processor's nearest caches. */
    static final int ROWS = 120;

    private static final int MOST_BYTES = 128 << 10;

    private final List<Lane> lanes = new ArrayList<>();

    private final byte[][] strings;
    private final int[] otherSlots;
    private final int bytesPerRow;
    private final int lastPosition;
    private final byte[] waiting;
    private final Fields copies = new Fields();
    private RowCopier[] copiers = {};
    private int rows;
    private long bytes;

    /** The three arrays describe the same columns. */
    public Stage(Slot[] slots, int[] positions, LogicalType[] types) {
        IntStream.Builder others = IntStream.builder();
        int stringLanes = 0;
        for (int i = 0; i < slots.length; i++) {
            FixedColumn values = slots[i].verbatimTarget();
            StringConverter string = slots[i].stringConverter();
            if (values != null) {
                lanes.add(new FixedLane(slots[i], values, positions[i], types[i], endOfLanes()));
            } else if (string != null) {
                lanes.add(
                        new StringLane(
                                slots[i], string, positions[i], stringLanes++, endOfLanes()));
            } else {
                others.add(i);
            }
        }
        strings = new byte[stringLanes][0];
        otherSlots = others.build().toArray();
        bytesPerRow = lanes.stream().mapToInt(Lane::bytesPerRow).sum();
        lastPosition = IntStream.of(positions).max().orElse(-1);
        waiting = new byte[endOfLanes()];
    }

    private int endOfLanes() {
        return lanes.isEmpty() ? 0 : lanes.get(lanes.size() - 1).end();
    }

    /** The indexes of the slots that the caller must write itself. */
    public int[] otherSlots() {
        return otherSlots;
    }

    /** What the waiting rows will take in their columns. */
    public long bytes() {
        return bytes;
    }

    /** Reads a row, and returns its bytes if it can be {@link #keep kept}, or else below zero. */
    public long read(RowData row) {
        if (row.getArity() <= lastPosition) {
            return FieldCopier.DECLINED;
        }

        return bytesPerRow + (JoinedRows.isJoined(row) ? readHalves(row, 0) : readPart(row, 0));
    }

    private long readHalves(RowData part, int first) {
        if (!JoinedRows.isJoined(part)) {
            return readPart(part, first);
        }
        RowData left = JoinedRows.left(part);
        return readHalves(left, first)
                + readHalves(JoinedRows.right(part), first + left.getArity());
    }

    /** Reads the part of a row that starts with its field {@code first}. */
    private long readPart(RowData part, int first) {
        boolean binary = Fields.isBinary(part);
        byte[] memory = waiting;
        int base = 0;
        if (binary) {
            memory = copies.bytes((BinarySection) part);
            base = Fields.offset((BinarySection) part);
        }
        return copier(first, part.getArity(), binary)
                .copy(part, memory, base, waiting, rows, strings);
    }

    private RowCopier copier(int first, int arity, boolean binary) {
        for (RowCopier copier : copiers) {
            if (copier.serves(first, arity, binary)) {
                return copier;
            }
        }
        copiers = Arrays.copyOf(copiers, copiers.length + 1);
        copiers[copiers.length - 1] = RowCopier.of(lanes, first, arity, binary);
        return copiers[copiers.length - 1];
    }

    /** Keeps the row that was just read, and tells whether there is room for another. */
    public boolean keep(long rowBytes) {
        bytes += rowBytes;
        return ++rows < ROWS && bytes < MOST_BYTES;
    }

    /** Moves the waiting rows into their columns. */
    public void flush() {
        for (int i = 0; rows > 0 && i < lanes.size(); i++) {
            lanes.get(i).flush(waiting, strings, rows);
        }
        clear();
    }

    /** Drops the waiting rows. */
    public void clear() {
        rows = 0;
        bytes = 0;
    }
}
