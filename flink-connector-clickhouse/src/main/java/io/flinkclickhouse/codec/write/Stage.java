package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.FixedColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinarySection;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * The fast way for a row's strings and {@link Verbatim} values. The values, and where each string
 * ends, wait in a small array. They go to their columns many rows at a time, which costs a fraction
 * of growing every column for every row. It only ever takes values or declines them: converting and
 * refusing are left to the slots.
 */
@Internal
public final class Stage {

    /** Few enough to stay in the processor's nearest caches. */
    static final int ROWS = 120;

    private static final int MOST_BYTES = 128 << 10;

    private final List<Lane> lanes = new ArrayList<>();
    private final List<StringLane> stringLanes = new ArrayList<>();
    private final byte[][] strings;
    private final int[] otherSlots;
    private final int bytesPerRow;
    private final int lastPosition;
    private final long[] waiting;
    private final Fields copies = new Fields();
    private @Nullable Shape shapes;
    private int rows;
    private long bytes;

    /** The three arrays describe the same columns. */
    public Stage(Slot[] slots, int[] positions, LogicalType[] types) {
        IntStream.Builder others = IntStream.builder();
        for (int i = 0; i < slots.length; i++) {
            FixedColumn values = slots[i].verbatimTarget();
            StringConverter string = slots[i].stringConverter();
            if (values != null) {
                lanes.add(new FixedLane(slots[i], values, positions[i], types[i], endOfLanes()));
            } else if (string != null) {
                StringLane lane =
                        new StringLane(
                                slots[i], string, positions[i], stringLanes.size(), endOfLanes());
                stringLanes.add(lane);
                lanes.add(lane);
            } else {
                others.add(i);
            }
        }
        strings = new byte[stringLanes.size()][0];
        otherSlots = others.build().toArray();
        bytesPerRow = lanes.stream().mapToInt(Lane::bytesPerRow).sum();
        lastPosition = IntStream.of(positions).max().orElse(-1);
        waiting = new long[endOfLanes()];
    }

    private int endOfLanes() {
        return lanes.isEmpty() ? 0 : lanes.get(lanes.size() - 1).end();
    }

    /** The indexes of the slots that the caller must write itself. */
    public int[] otherSlots() {
        return otherSlots;
    }

    /** The most that the waiting rows can take in their columns, as Latin-1 may double. */
    public long mostBytes() {
        return 2 * bytes;
    }

    /**
     * Reads a row, and returns its bytes if it can be {@link #keep kept}, or else below zero.
     * Latin-1 text counts a byte for each char until it is flushed.
     */
    public long read(RowData row) {
        if (row.getArity() <= lastPosition) {
            return RowCopier.DECLINED;
        }
        if (rows == 0) {
            open();
        }
        return bytesPerRow + (JoinedRows.isJoined(row) ? readHalves(row, 0) : readPart(row, 0));
    }

    /** Since the last flush, the columns may have been used directly. */
    private void open() {
        for (int i = 0; i < strings.length; i++) {
            stringLanes.get(i).open(waiting, strings);
        }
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
        if (!Fields.isBinary(part)) {
            return copier(first, part.getArity(), false)
                    .copy(part, CopierSteps.noBytes(), 0, waiting, rows, strings);
        }
        BinarySection binary = (BinarySection) part;
        return copier(first, part.getArity(), true)
                .copy(part, copies.bytes(binary), Fields.offset(binary), waiting, rows, strings);
    }

    private RowCopier copier(int first, int arity, boolean binary) {
        for (Shape shape = shapes; shape != null; shape = shape.next) {
            if (shape.first == first && shape.arity == arity && shape.binary == binary) {
                return shape.copier;
            }
        }
        shapes =
                new Shape(first, arity, binary, RowCopiers.of(lanes, first, arity, binary), shapes);
        return shapes.copier;
    }

    /** Keeps the row that was just read, and tells whether there is room for another. */
    public boolean keep(long rowBytes) {
        bytes += rowBytes;
        return ++rows < ROWS && bytes < MOST_BYTES;
    }

    /** Moves the waiting rows into their columns. */
    public void flush() {
        for (int i = 0; rows > 0 && i < lanes.size(); i++) {
            lanes.get(i).flush(waiting, rows);
        }
        clear();
    }

    /** Drops the waiting rows. */
    public void clear() {
        rows = 0;
        bytes = 0;
    }

    /** A shape of row that the stage has met, in a list that seldom has a second. */
    private static final class Shape {
        final int first;
        final int arity;
        final boolean binary;
        final RowCopier copier;
        final @Nullable Shape next;

        Shape(int first, int arity, boolean binary, RowCopier copier, @Nullable Shape next) {
            this.first = first;
            this.arity = arity;
            this.binary = binary;
            this.copier = copier;
            this.next = next;
        }
    }
}
