package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.FixedColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * The fast way for a row's strings and {@link Verbatim} values. The values, and where each string
 * ends, wait in a small array. They go to their columns many rows at a time, which costs a fraction
 * of growing every column for every row. It only ever takes values or declines them: converting and
 * refusing are left to the slots.
 */
@Internal
public final class Stage {

    /** Few enough to stay in the processor's nearest caches. */
    private static final int ROWS = 120;

    private static final int MOST_BYTES = 128 << 10;

    private final List<FixedLane> fixedLanes = new ArrayList<>();
    private final List<StagedStrings> stringLanes = new ArrayList<>();
    private final byte[][] strings;
    private final int[] otherSlots;
    private final long[] waiting;
    private final RowReader reader;
    private int rows;
    private long bytes;

    /** The three arrays describe the same columns. */
    public Stage(Slot[] slots, int[] positions, LogicalType[] types) {
        IntStream.Builder others = IntStream.builder();
        Places places = new Places(ROWS + 1);
        for (int i = 0; i < slots.length; i++) {
            FixedColumn values = slots[i].verbatimTarget();
            StringConverter string = slots[i].stringConverter();
            if (values != null) {
                fixedLanes.add(new FixedLane(slots[i], values, positions[i], types[i], places));
            } else if (string != null) {
                stringLanes.add(
                        new StagedStrings(
                                slots[i], string, positions[i], stringLanes.size(), places));
            } else {
                others.add(i);
            }
        }
        strings = new byte[stringLanes.size()][0];
        otherSlots = others.build().toArray();
        waiting = new long[places.span()];
        reader = new RowReader(stringLanes, fixedLanes);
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
        if (rows == 0) {
            open();
        }
        return reader.read(row, waiting, rows, strings);
    }

    /** Since the last flush, the columns may have been used directly. */
    private void open() {
        for (int i = 0; i < strings.length; i++) {
            stringLanes.get(i).open(waiting, strings);
        }
    }

    /** Keeps the row that was just read, and tells whether there is room for another. */
    public boolean keep(long rowBytes) {
        bytes += rowBytes;
        return ++rows < ROWS && bytes < MOST_BYTES;
    }

    /** Moves the waiting rows into their columns. */
    public void flush() {
        if (rows > 0) {
            for (int i = 0; i < fixedLanes.size(); i++) {
                fixedLanes.get(i).flush(waiting, rows);
            }
            for (int i = 0; i < strings.length; i++) {
                stringLanes.get(i).flush(waiting, rows);
            }
        }
        clear();
    }

    /** Drops the waiting rows. */
    public void clear() {
        rows = 0;
        bytes = 0;
    }
}
