package io.flinkclickhouse.codec.write;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinarySection;
import org.jspecify.annotations.Nullable;

/** Reads a row into some lanes, with the right {@link RowCopier} for each of its parts. */
final class RowReader {
    private final List<Lane> lanes;
    private final int bytesPerRow;
    private final int lastPosition;
    private final Fields copies = new Fields();
    private @Nullable Shape shapes;

    RowReader(List<? extends StringLane> strings, List<FixedLane> fixed) {
        this.lanes = new ArrayList<>(strings);
        lanes.addAll(fixed);
        lanes.sort(Comparator.comparingInt(lane -> lane.position));
        this.bytesPerRow = lanes.stream().mapToInt(Lane::bytesPerRow).sum();
        this.lastPosition = lanes.stream().mapToInt(lane -> lane.position).max().orElse(-1);
    }

    /**
     * Returns what the fields take in their columns, or below zero if one is left to its slot.
     * Latin-1 text counts a byte for each char. The arguments are those of {@link RowCopier#copy}.
     */
    long read(RowData in, long[] numbers, int row, byte[][] strings) {
        if (in.getArity() <= lastPosition) {
            return RowCopier.DECLINED;
        }
        return bytesPerRow
                + (JoinedRows.isJoined(in)
                        ? readHalves(in, 0, numbers, row, strings)
                        : readPart(in, 0, numbers, row, strings));
    }

    private long readHalves(RowData part, int first, long[] numbers, int row, byte[][] strings) {
        if (!JoinedRows.isJoined(part)) {
            return readPart(part, first, numbers, row, strings);
        }
        RowData left = JoinedRows.left(part);
        return readHalves(left, first, numbers, row, strings)
                + readHalves(
                        JoinedRows.right(part), first + left.getArity(), numbers, row, strings);
    }

    /** Reads the part of a row that starts with its field {@code first}. */
    private long readPart(RowData part, int first, long[] numbers, int row, byte[][] strings) {
        if (!Fields.isBinary(part)) {
            return copier(first, part.getArity(), false)
                    .copy(part, CopierSteps.noBytes(), 0, numbers, row, strings);
        }
        BinarySection binary = (BinarySection) part;
        return copier(first, part.getArity(), true)
                .copy(part, copies.bytes(binary), Fields.offset(binary), numbers, row, strings);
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

    /** A shape of row that the reader has met, in a list that seldom has a second. */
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
