package io.flinkclickhouse.codec.write.staging;

import static java.util.Objects.requireNonNull;

import io.flinkclickhouse.codec.column.FixedColumn;
import io.flinkclickhouse.codec.write.ColumnWriter;
import io.flinkclickhouse.codec.write.value.DirectCopyRange;
import io.flinkclickhouse.type.FlinkTypes;
import java.util.List;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** A staged column of fixed width, which takes the values in its {@link DirectCopyRange}. */
final class StagedFixedColumn extends StagedColumn {
    /** Stands for a decimal or a timestamp that its converter must handle. No range holds it. */
    private static final long NEEDS_CONVERSION = Long.MIN_VALUE;

    private static final int LONG = 0;
    private static final int INT = 1;
    private static final int SHORT = 2;
    private static final int BYTE = 3;
    private static final int BOOLEAN = 4;
    private static final int FLOAT = 5;
    private static final int DOUBLE = 6;
    private static final int DECIMAL = 7;
    private static final int TIMESTAMP = 8;

    /** Which of a row's getters has the value. A switch on an enum costs two more loads. */
    private final int getter;

    private final int precision;
    private final int scale;
    private final int spareBits;
    private final long lowest;
    private final long highest;

    StagedFixedColumn(
            int index, ColumnWriter writer, int position, LogicalType declared, int start) {
        super(index, writer, position, columnOf(writer).type().width(), start);
        LogicalType type = FlinkTypes.resolve(declared);
        DirectCopyRange range = writer.directCopyRange();
        this.getter = getterOf(type, range.width);
        this.precision = getter >= DECIMAL ? LogicalTypeChecks.getPrecision(type) : 0;
        this.scale = getter == DECIMAL ? LogicalTypeChecks.getScale(type) : 0;
        this.spareBits = Long.SIZE - Byte.SIZE * range.width;
        this.lowest =
                getter >= DECIMAL ? Math.max(range.lowest, NEEDS_CONVERSION + 1) : range.lowest;
        this.highest = range.highest;
    }

    private static FixedColumn columnOf(ColumnWriter writer) {
        return requireNonNull(writer.directCopyTarget());
    }

    @Override
    List<Object> valueTraits() {
        return List.of(getter, precision, scale, spareBits, lowest, highest);
    }

    private static int getterOf(LogicalType type, int width) {
        switch (type.getTypeRoot()) {
            case BOOLEAN:
                return BOOLEAN;
            case FLOAT:
                return FLOAT;
            case DOUBLE:
                return DOUBLE;
            case DECIMAL:
                return DECIMAL;
            case TIMESTAMP_WITHOUT_TIME_ZONE:
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return TIMESTAMP;
            default:
                return width == Long.BYTES
                        ? LONG
                        : width == Integer.BYTES ? INT : width == Short.BYTES ? SHORT : BYTE;
        }
    }

    /** Whether the field can have a value that the column does not take as it is. */
    boolean isBounded() {
        return lowest > Long.MIN_VALUE >> spareBits || highest < Long.MAX_VALUE >> spareBits;
    }

    /** Whether the field of a binary row is in the column's range, or NULL. */
    boolean isInRange(StagedBinaryRows in, int row) {
        return isInRange(valueIn(in.slot(row, position))) || in.nullBit(row, position) != 0;
    }

    private boolean isInRange(long bits) {
        return bits >= lowest && bits <= highest;
    }

    private long valueIn(long slot) {
        return slot << spareBits >> spareBits;
    }

    /** Appends the field of binary rows that have been checked. */
    void flush(StagedBinaryRows in, long[] staged, int rows, ColumnWriter writer) {
        stageSlots(in, rows, 0, staged);
        if (spareBits > 0) {
            for (int at = valuesAt; at < valuesAt + rows; at++) {
                staged[at] = valueIn(staged[at]);
            }
        }
        flush(staged, rows, writer);
    }

    /** Stages the field through the row's getter, and returns false if it is declined. */
    boolean stage(RowData in, long[] staged, int row) {
        boolean isNull = in.isNullAt(position);
        long bits = isNull ? 0 : bitsIn(in);
        staged[valuesAt + row] = bits;
        return stageFlag(isNull, staged, row) && (isNull || isInRange(bits));
    }

    private long bitsIn(RowData in) {
        switch (getter) {
            case LONG:
                return in.getLong(position);
            case INT:
                return in.getInt(position);
            case SHORT:
                return in.getShort(position);
            case BYTE:
                return in.getByte(position);
            case BOOLEAN:
                return in.getBoolean(position) ? 1 : 0;
            case FLOAT:
                return Float.floatToRawIntBits(in.getFloat(position));
            case DOUBLE:
                return Double.doubleToRawLongBits(in.getDouble(position));
            case DECIMAL:
                DecimalData decimal = in.getDecimal(position, precision, scale);
                return decimal.isCompact() && decimal.scale() == scale
                        ? decimal.toUnscaledLong()
                        : NEEDS_CONVERSION;
            default:
                TimestampData time = in.getTimestamp(position, precision);
                return time.getNanoOfMillisecond() == 0 ? time.getMillisecond() : NEEDS_CONVERSION;
        }
    }

    void flush(long[] numbers, int rows, ColumnWriter writer) {
        flushFlags(numbers, rows, writer);
        columnOf(writer).appendAll(numbers, valuesAt, rows);
    }
}
