package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.FixedColumn;
import io.flinkclickhouse.type.FlinkTypes;
import java.util.List;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** The {@link Verbatim} values of one column on the {@link Stage}. */
final class FixedLane extends Lane {

    /** Out of range for every decimal and timestamp. */
    private static final long NOT_VERBATIM = Long.MIN_VALUE;

    private interface Getter {
        long bits(RowData in);
    }

    private interface Putter {
        long put(boolean isNull, long bits, byte[] waiting, int row);
    }

    private final FixedColumn column;
    private final LogicalType type;
    private final Verbatim verbatim;

    FixedLane(Slot slot, FixedColumn column, int position, LogicalType type, int start) {
        super(slot, position, column.type().width(), start);
        this.column = column;
        this.type = FlinkTypes.resolve(type);
        this.verbatim = slot.verbatim();
    }

    @Override
    List<Object> ownIdentity() {
        return List.of(type, verbatim.width, verbatim.lowest, verbatim.highest);
    }

    @Override
    FieldCopier fromBinary(int field, int arity) {
        Putter putter = putter(verbatim.lowest, verbatim.highest);
        int offset = wordOffset(field, arity);
        int unused = Long.SIZE - Byte.SIZE * verbatim.width;
        return (in, memory, base, waiting, row, strings) -> {
            boolean isNull = isNull(memory, base, field);
            long bits = (long) LONGS.get(memory, base + offset) << unused >> unused;
            return putter.put(isNull, isNull ? 0 : bits, waiting, row);
        };
    }

    @Override
    FieldCopier fromGetters(int field) {
        Getter getter = getter(field);
        // The slot takes the one BIGINT that looks like NOT_VERBATIM.
        Putter putter = putter(Math.max(verbatim.lowest, NOT_VERBATIM + 1), verbatim.highest);
        return (in, memory, base, waiting, row, strings) -> {
            boolean isNull = in.isNullAt(field);
            return putter.put(isNull, isNull ? 0 : getter.bits(in), waiting, row);
        };
    }

    private Putter putter(long lowest, long highest) {
        int flags = flagsAt;
        int values = valuesAt;
        int bytes = width;
        boolean nullFits = takesNull;
        return (isNull, bits, waiting, row) -> {
            setFlag(waiting, flags, row, isNull);
            LONGS.set(waiting, values + row * bytes, bits);
            boolean fits = isNull ? nullFits : (bits >= lowest && bits <= highest);
            return fits ? 0 : FieldCopier.DECLINED;
        };
    }

    private Getter getter(int field) {
        switch (type.getTypeRoot()) {
            case DOUBLE:
                return in -> Double.doubleToRawLongBits(in.getDouble(field));
            case FLOAT:
                return in -> Float.floatToRawIntBits(in.getFloat(field));
            case BOOLEAN:
                return in -> in.getBoolean(field) ? 1 : 0;
            case DECIMAL:
                return decimal(
                        field,
                        LogicalTypeChecks.getPrecision(type),
                        LogicalTypeChecks.getScale(type));
            case TIMESTAMP_WITHOUT_TIME_ZONE:
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return timestamp(field, LogicalTypeChecks.getPrecision(type));
            default:
                return integer(field, verbatim.width);
        }
    }

    private static Getter decimal(int field, int precision, int scale) {
        return in -> {
            DecimalData value = in.getDecimal(field, precision, scale);
            return value.isCompact() && value.scale() == scale
                    ? value.toUnscaledLong()
                    : NOT_VERBATIM;
        };
    }

    private static Getter timestamp(int field, int precision) {
        return in -> {
            TimestampData value = in.getTimestamp(field, precision);
            return value.getNanoOfMillisecond() == 0 ? value.getMillisecond() : NOT_VERBATIM;
        };
    }

    private static Getter integer(int field, int bytes) {
        switch (bytes) {
            case Long.BYTES:
                return in -> in.getLong(field);
            case Integer.BYTES:
                return in -> in.getInt(field);
            case Short.BYTES:
                return in -> in.getShort(field);
            default:
                return in -> in.getByte(field);
        }
    }

    @Override
    void flushValues(byte[] waiting, byte[][] strings, int rows) {
        column.appendPacked(waiting, valuesAt, rows);
    }
}
