package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.FixedColumn;
import io.flinkclickhouse.type.FlinkTypes;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/** The {@link Verbatim} values of one column. */
final class FixedLane extends Lane {

    private final FixedColumn column;
    private final LogicalType type;
    private final Verbatim verbatim;

    FixedLane(Slot slot, FixedColumn column, int position, LogicalType type, Places places) {
        super(slot, position, column.type().width(), places);
        this.column = column;
        this.type = FlinkTypes.resolve(type);
        this.verbatim = slot.verbatim();
    }

    @Override
    void copy(CopierCode code, int field) {
        branchOnNull(
                code,
                field,
                () -> copyValue(code, field),
                () -> code.setNumber(valuesAt, () -> code.out.push(0L)));
    }

    private void copyValue(CopierCode code, int field) {
        int bits = code.binary ? fromBinary(code, field) : fromGetter(code, field);
        if (verbatim.lowest > Long.MIN_VALUE) {
            code.declineIf(bits, GeneratorAdapter.LT, verbatim.lowest);
        }
        if (verbatim.highest < Long.MAX_VALUE) {
            code.declineIf(bits, GeneratorAdapter.GT, verbatim.highest);
        }
        code.setNumber(valuesAt, () -> code.out.loadLocal(bits));
    }

    // Each of these returns the variable that holds the value's bits, sign-extended.

    private int fromBinary(CopierCode code, int field) {
        code.getWord(field);
        for (int shift : new int[] {GeneratorAdapter.SHL, GeneratorAdapter.SHR}) {
            code.out.push(Long.SIZE - Byte.SIZE * verbatim.width);
            code.out.math(shift, Type.LONG_TYPE);
        }
        return code.keep(Type.LONG_TYPE);
    }

    private int fromGetter(CopierCode code, int field) {
        switch (type.getTypeRoot()) {
            case DOUBLE:
                code.get("getDouble", field);
                code.call(Double.class, "doubleToRawLongBits");
                return code.keep(Type.LONG_TYPE);
            case FLOAT:
                code.get("getFloat", field);
                code.call(Float.class, "floatToRawIntBits");
                return fromInt(code);
            case BOOLEAN:
                code.get("getBoolean", field);
                return fromInt(code);
            case DECIMAL:
                int scale = LogicalTypeChecks.getScale(type);
                code.get("getDecimal", field, LogicalTypeChecks.getPrecision(type), scale);
                code.out.push(scale);
                return fromObject(code, "unscaled");
            case TIMESTAMP_WITHOUT_TIME_ZONE:
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                code.get("getTimestamp", field, LogicalTypeChecks.getPrecision(type));
                return fromObject(code, "wholeMillis");
            default:
                return fromInteger(code, field);
        }
    }

    private int fromInteger(CopierCode code, int field) {
        switch (verbatim.width) {
            case Long.BYTES:
                code.get("getLong", field);
                return code.keep(Type.LONG_TYPE);
            case Integer.BYTES:
                code.get("getInt", field);
                return fromInt(code);
            case Short.BYTES:
                code.get("getShort", field);
                return fromInt(code);
            default:
                code.get("getByte", field);
                return fromInt(code);
        }
    }

    private static int fromInt(CopierCode code) {
        code.out.cast(Type.INT_TYPE, Type.LONG_TYPE);
        return code.keep(Type.LONG_TYPE);
    }

    private static int fromObject(CopierCode code, String step) {
        code.call(CopierSteps.class, step);
        int bits = code.keep(Type.LONG_TYPE);
        code.declineIf(bits, GeneratorAdapter.EQ, CopierSteps.NOT_VERBATIM);
        return bits;
    }

    void flush(long[] numbers, int rows) {
        flushFlags(numbers, rows);
        column.appendAll(numbers, valuesAt, rows);
    }

    void release(long[] numbers, int row) {
        releaseFlag(numbers, row);
        column.append(numbers[row + valuesAt]);
    }
}
