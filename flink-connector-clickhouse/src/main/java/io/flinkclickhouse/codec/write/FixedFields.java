package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.FixedColumn;
import io.flinkclickhouse.codec.column.NullableColumn;
import io.flinkclickhouse.type.FlinkTypes;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * The fast way for a row's {@link Verbatim} values. They wait in one small array, and go to their
 * columns many rows at a time, which costs a fraction of growing every column for every row. It
 * only ever takes values or declines them: converting and refusing are left to the slots.
 */
@Internal
public final class FixedFields {

    /** Few enough to stay in the processor's nearest cache. */
    private static final int WAITING_VALUES = 1024;

    private static final int FEWEST_WAITING_ROWS = 8;

    private final Lane[] lanes;
    private final int[] otherSlots;
    private final int bytesPerRow;

    /** A row is one long for each value, and before it one for its NULL flag if it has one. */
    private final long[] waiting;

    private final int stride;
    private int rows;

    /** The three arrays describe the same columns. */
    public FixedFields(Slot[] slots, int[] positions, LogicalType[] types) {
        List<Lane> taken = new ArrayList<>();
        List<Integer> others = new ArrayList<>();
        for (int i = 0; i < slots.length; i++) {
            FixedColumn values = slots[i].verbatimTarget();
            if (values == null) {
                others.add(i);
            } else {
                taken.add(new Lane(slots[i], values, positions[i], FlinkTypes.resolve(types[i])));
            }
        }
        int flags = (int) taken.stream().filter(lane -> lane.nullable != null).count();
        lanes = taken.toArray(new Lane[0]);
        otherSlots = others.stream().mapToInt(index -> index).toArray();
        bytesPerRow = flags + taken.stream().mapToInt(lane -> lane.values.type().width()).sum();
        stride = Math.max(1, lanes.length + flags);
        waiting = new long[stride * Math.max(FEWEST_WAITING_ROWS, WAITING_VALUES / stride)];
    }

    /** The indexes of the slots that the caller must write itself. */
    public int[] otherSlots() {
        return otherSlots;
    }

    public int bytesPerRow() {
        return bytesPerRow;
    }

    public int waitingRows() {
        return rows;
    }

    /** Reads a binary row, and tells whether it can be {@link #keep kept}. */
    public boolean read(Fields in) {
        long[] out = waiting;
        int at = rows * stride;
        for (Lane lane : lanes) {
            boolean isNull = in.isNull(lane.position);
            long bits = isNull ? 0 : in.getRowBits(lane.position, lane.width);
            if (lane.declines(isNull, bits)) {
                return false;
            }
            if (lane.nullable != null) {
                out[at++] = isNull ? 1 : 0;
            }
            out[at++] = bits;
        }
        return true;
    }

    /** Reads any other row, and tells the same. */
    public boolean read(RowData row) {
        long[] out = waiting;
        int at = rows * stride;
        for (Lane lane : lanes) {
            boolean isNull = row.isNullAt(lane.position);
            long bits = isNull ? 0 : lane.get(row);
            if (lane.declines(isNull, bits)) {
                return false;
            }
            if (lane.nullable != null) {
                out[at++] = isNull ? 1 : 0;
            }
            out[at++] = bits;
        }
        return true;
    }

    /** Keeps the row that was just read, and tells whether there is room for another. */
    public boolean keep() {
        return ++rows * stride < waiting.length;
    }

    /** Moves the waiting rows into their columns. */
    public void flush() {
        int at = 0;
        for (Lane lane : lanes) {
            if (lane.nullable != null) {
                lane.nullable.flags().appendEvery(waiting, at++, stride, rows);
            }
            lane.values.appendEvery(waiting, at++, stride, rows);
        }
        rows = 0;
    }

    /** Drops the waiting rows. */
    public void clear() {
        rows = 0;
    }

    private static final class Lane {
        /** Out of range for every decimal and timestamp. */
        private static final long NOT_VERBATIM = Long.MIN_VALUE;

        final FixedColumn values;
        final @Nullable NullableColumn nullable;
        final int position;
        final int width;
        private final boolean takesNull;
        private final long lowest;
        private final long highest;
        private final LogicalTypeRoot root;
        private final int precision;
        private final int scale;

        Lane(Slot slot, FixedColumn values, int position, LogicalType type) {
            Verbatim verbatim = slot.verbatim();
            boolean decimal = type.is(LogicalTypeRoot.DECIMAL);
            boolean timestamp = type.is(LogicalTypeFamily.TIMESTAMP);
            this.values = values;
            this.nullable = slot.nullable();
            this.position = position;
            this.width = verbatim.width;
            this.takesNull = nullable != null && !slot.refusesNull();
            this.lowest = Math.max(verbatim.lowest, decimal ? NOT_VERBATIM + 1 : NOT_VERBATIM);
            this.highest = verbatim.highest;
            this.root = type.getTypeRoot();
            this.precision = (decimal || timestamp) ? LogicalTypeChecks.getPrecision(type) : 0;
            this.scale = decimal ? LogicalTypeChecks.getScale(type) : 0;
        }

        boolean declines(boolean isNull, long bits) {
            return isNull ? !takesNull : (bits < lowest || bits > highest);
        }

        long get(RowData row) {
            if (root == LogicalTypeRoot.BIGINT) {
                return row.getLong(position);
            } else if (root == LogicalTypeRoot.INTEGER) {
                return row.getInt(position);
            } else if (root == LogicalTypeRoot.DOUBLE) {
                return Double.doubleToRawLongBits(row.getDouble(position));
            } else if (root == LogicalTypeRoot.DECIMAL) {
                DecimalData value = row.getDecimal(position, precision, scale);
                return value.isCompact() && value.scale() == scale
                        ? value.toUnscaledLong()
                        : NOT_VERBATIM;
            } else if (root == LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE
                    || root == LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE) {
                TimestampData value = row.getTimestamp(position, precision);
                return value.getNanoOfMillisecond() == 0 ? value.getMillisecond() : NOT_VERBATIM;
            } else if (root == LogicalTypeRoot.BOOLEAN) {
                return row.getBoolean(position) ? 1 : 0;
            }
            return getRarer(row);
        }

        private long getRarer(RowData row) {
            if (root == LogicalTypeRoot.FLOAT) {
                return Float.floatToRawIntBits(row.getFloat(position));
            } else if (width == Long.BYTES) {
                return row.getLong(position);
            } else if (width == Integer.BYTES) {
                return row.getInt(position);
            }
            return width == Short.BYTES ? row.getShort(position) : row.getByte(position);
        }
    }
}
