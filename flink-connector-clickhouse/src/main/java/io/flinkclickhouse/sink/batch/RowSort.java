package io.flinkclickhouse.sink.batch;

import io.flinkclickhouse.codec.Column;
import org.apache.flink.runtime.operators.sort.IndexedSortable;
import org.apache.flink.runtime.operators.sort.QuickSort;

/** Sorts row numbers by their columns; equal rows stay in arrival order. */
final class RowSort implements IndexedSortable {
    private final Column[] columns;
    private final int[] order;
    private final int count;

    private RowSort(Column[] columns, int[] order, int count) {
        this.columns = columns;
        this.order = order;
        this.count = count;
    }

    static void sort(Column[] columns, int[] order, int count) {
        new QuickSort().sort(new RowSort(columns, order, count));
    }

    @Override
    public int compare(int i, int j) {
        for (Column column : columns) {
            int result = column.compare(order[i], order[j]);
            if (result != 0) {
                return result;
            }
        }
        return Integer.compare(order[i], order[j]);
    }

    @Override
    public void swap(int i, int j) {
        int row = order[i];
        order[i] = order[j];
        order[j] = row;
    }

    // The sorter also addresses records by segment and offset. All of ours are in one segment.

    @Override
    public int compare(int segmentI, int offsetI, int segmentJ, int offsetJ) {
        return compare(offsetI, offsetJ);
    }

    @Override
    public void swap(int segmentI, int offsetI, int segmentJ, int offsetJ) {
        swap(offsetI, offsetJ);
    }

    @Override
    public int size() {
        return count;
    }

    @Override
    public int recordSize() {
        return 1;
    }

    @Override
    public int recordsPerSegment() {
        return Integer.MAX_VALUE;
    }
}
