package io.flinkclickhouse.codec.write;

import static io.flinkclickhouse.codec.write.KeyIndex.NONE;

import io.flinkclickhouse.codec.column.FixedColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Holds the last change of each of a few thousand keys back from the columns, so that those before
 * it are checked but never encoded. Like the {@link Stage}, it only takes rows or declines them. It
 * may release an earlier change of a key as well, and does so for the last two changes, which may
 * yet be moved to the next batch.
 */
@Internal
public final class Shelf {
    private static final int FIRST_ROWS = 16;
    private static final int MOST_NUMBERS = 1 << 17;

    /** Larger rows are left to the slots, which mind the limit on a row's size. */
    static final int MOST_ROW_BYTES = 64 << 10;

    private final List<FixedLane> fixedLanes = new ArrayList<>();
    private final List<HeldStrings> stringLanes = new ArrayList<>();
    private final RowReader reader;
    private final KeyIndex keys;
    private final int stride;

    /** Each row has {@link #stride} of these, and as many {@link #strings}. */
    private long[] numbers = new long[1];

    private byte[][] strings = {};

    /** How many were taken before each row, or NONE if it is empty. */
    private int[] arrivals = {};

    /** The rows that the next two changes go into, and the first that has not been used. */
    private int next;

    private int afterNext;
    private int unused;
    private int taken;
    private long bytes;

    /** The three arrays describe the same columns. It serves those that the stage does. */
    public Shelf(Slot[] slots, int[] positions, LogicalType[] types, IntPredicate isKey) {
        List<FixedLane> fixedKeys = new ArrayList<>();
        List<HeldStrings> stringKeys = new ArrayList<>();
        Places places = new Places(1);
        for (int i = 0; i < slots.length; i++) {
            FixedColumn values = slots[i].verbatimTarget();
            StringConverter string = slots[i].stringConverter();
            if (values != null) {
                FixedLane lane = new FixedLane(slots[i], values, positions[i], types[i], places);
                fixedLanes.add(lane);
                if (isKey.test(i)) {
                    fixedKeys.add(lane);
                }
            } else if (string != null) {
                HeldStrings lane = new HeldStrings(slots[i], string, positions[i], places);
                stringLanes.add(lane);
                if (isKey.test(i)) {
                    stringKeys.add(lane);
                }
            }
        }
        stride = places.span();
        reader = new RowReader(stringLanes, fixedLanes);
        keys = new KeyIndex(fixedKeys, stringKeys, stride);
        clear();
    }

    /**
     * Reads a row, and returns its bytes if it can be {@link #keep kept}. Below zero means that the
     * shelf is full, or that a value is left to its slot.
     */
    public long read(RowData in) {
        if (unused >= arrivals.length && !grow()) {
            return RowCopier.DECLINED;
        }
        arrivals[next] = NONE;
        long rowBytes = reader.read(in, numbers, next * stride, strings);
        return rowBytes > MOST_ROW_BYTES ? RowCopier.DECLINED : rowBytes;
    }

    /** Keeps the row that was just read. */
    public void keep(long rowBytes) {
        arrivals[next] = taken++;
        bytes += rowBytes;
        int replaced = keys.replace(next, numbers, strings);
        next = afterNext;
        afterNext = replaced == NONE ? unused++ : replaced;
    }

    /** How many rows were kept since the last release, replaced or not. */
    public int taken() {
        return taken;
    }

    private boolean grow() {
        int had = arrivals.length;
        int rows = Math.max(FIRST_ROWS, 2 * had);
        if (rows > KeyIndex.MOST_KEYS || rows * stride > MOST_NUMBERS) {
            return false;
        }
        numbers = Arrays.copyOf(numbers, 1 + rows * stride);
        strings = Arrays.copyOf(strings, numbers.length);
        arrivals = Arrays.copyOf(arrivals, rows);
        Arrays.fill(arrivals, had, rows, NONE);
        return true;
    }

    /** The most that the rows can take in their columns, as Latin-1 may double. */
    public long mostBytes() {
        return 2 * bytes;
    }

    /** The memory that is kept after a release. */
    public long capacity() {
        return (long) numbers.length * (Long.BYTES + Integer.BYTES);
    }

    /** Moves the rows into their columns in arrival order, and returns their places in it. */
    public int[] release() {
        long[] order =
                IntStream.range(0, arrivals.length)
                        .filter(row -> arrivals[row] != NONE)
                        .mapToLong(row -> ((long) arrivals[row] << Integer.SIZE) | row)
                        .sorted()
                        .toArray();
        for (FixedLane lane : fixedLanes) {
            for (long each : order) {
                lane.release(numbers, (int) each * stride);
            }
        }
        for (HeldStrings lane : stringLanes) {
            for (long each : order) {
                lane.release(numbers, strings, (int) each * stride);
            }
        }
        clear();
        return Arrays.stream(order).mapToInt(each -> (int) (each >> Integer.SIZE)).toArray();
    }

    private void clear() {
        // Lets go of all strings. And the collector's barrier costs far less in a young array.
        strings = new byte[numbers.length][];
        Arrays.fill(arrivals, NONE);
        keys.clear();
        next = 0;
        afterNext = 1;
        unused = 2;
        taken = 0;
        bytes = 0;
    }
}
