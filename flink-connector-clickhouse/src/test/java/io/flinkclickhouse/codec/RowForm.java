package io.flinkclickhouse.codec;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;

/** The forms in which Flink hands over a row, each of which the encoder reads in its own way. */
enum RowForm {
    GENERIC,
    BINARY,
    /** Binary, with the variable-length part spread over further memory segments. */
    SEGMENTED,
    /** Binary, outside the heap, as a batch job's sort emits. */
    OFF_HEAP,
    /** A binary half and a generic half, as joins and aggregations emit. */
    JOINED,
    /** An off-heap half joined to a join of another and a row of a class that is none of these. */
    JOINED_TWICE;

    RowData of(GenericRowData row, List<LogicalType> types) {
        if (this == GENERIC) {
            return row;
        }
        if (this == JOINED_TWICE) {
            int first = (types.size() + 2) / 3;
            int second = (2 * types.size() + 2) / 3;
            return new JoinedRowData(
                    OFF_HEAP.of(part(row, 0, first), types.subList(0, first)),
                    new JoinedRowData(
                            OFF_HEAP.of(part(row, first, second), types.subList(first, second)),
                            ProjectedRowData.from(IntStream.range(second, types.size()).toArray())
                                    .replaceRow(row)));
        }
        if (this == JOINED) {
            int half = (types.size() + 1) / 2;
            return new JoinedRowData(
                    BINARY.of(part(row, 0, half), types.subList(0, half)),
                    part(row, half, types.size()));
        }
        BinaryRowData binary =
                new RowDataSerializer(types.toArray(LogicalType[]::new)).toBinaryRow(row);
        // Not at offset 0, where forgetting the offset would go unnoticed.
        int offset = 8;
        int size = binary.getSizeInBytes();
        int segmentSize = offset + (this == SEGMENTED ? binary.getFixedLengthPartSize() : size);
        MemorySegment[] segments = new MemorySegment[(offset + size - 1) / segmentSize + 1];
        Arrays.setAll(
                segments,
                i ->
                        this == OFF_HEAP
                                ? MemorySegmentFactory.allocateUnpooledOffHeapMemory(segmentSize)
                                : MemorySegmentFactory.wrap(new byte[segmentSize]));
        byte[] bytes = BinarySegmentUtils.copyToBytes(binary.getSegments(), 0, size);
        BinarySegmentUtils.copyFromBytes(segments, offset, bytes, 0, size);
        BinaryRowData moved = new BinaryRowData(types.size());
        moved.pointTo(segments, offset, size);
        return moved;
    }

    private static GenericRowData part(GenericRowData row, int from, int to) {
        return GenericRowData.of(IntStream.range(from, to).mapToObj(row::getField).toArray());
    }
}
