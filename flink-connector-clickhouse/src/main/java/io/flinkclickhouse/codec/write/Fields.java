package io.flinkclickhouse.codec.write;

import static java.util.Objects.requireNonNull;

import io.flinkclickhouse.codec.column.StringColumn;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryArrayData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySection;
import org.apache.flink.table.data.binary.NestedRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * A reusable cursor over the fields of a row or the elements of an array, so that one converter
 * serves both. Flink's binary formats are read in place, because their getters make an object for
 * each string, decimal, timestamp and nested value; data that spans memory segments, and every
 * other implementation, goes through the getters.
 */
@Internal
public final class Fields {

    private static final int SLOT_BYTES = 8;

    // Exactly one of these three is in use: the first that is not null.
    private @Nullable MemorySegment segment;
    private @Nullable RowData row;
    private @Nullable ArrayData array;

    private int size;
    private int base;
    private int nullBits;
    private int slots;

    /** A row gives every field eight bytes; an array packs narrower elements. */
    private int minSlotBytes;

    private int nanoOfMillisecond;

    public void pointTo(RowData value) {
        if (value instanceof BinarySection && isContiguous((BinarySection) value)) {
            BinarySection binary = (BinarySection) value;
            pointToRow(binary.getSegments()[0], binary.getOffset(), value.getArity());
        } else {
            segment = null;
            // Storing a reference costs a garbage collector's barrier, and rows are often reused.
            if (row != value) {
                row = value;
            }
        }
    }

    private void pointTo(ArrayData value) {
        if (value instanceof BinaryArrayData && isContiguous((BinaryArrayData) value)) {
            BinaryArrayData binary = (BinaryArrayData) value;
            pointToArray(binary.getSegments()[0], binary.getOffset());
        } else {
            segment = null;
            row = null;
            array = value;
            size = value.size();
        }
    }

    private static boolean isContiguous(BinarySection binary) {
        return binary.getSegments().length == 1;
    }

    private void pointToRow(MemorySegment memory, int offset, int arity) {
        setSegment(memory, offset, arity, SLOT_BYTES);
        nullBits = offset + BinaryRowData.HEADER_SIZE_IN_BITS / Byte.SIZE;
        slots = offset + BinaryRowData.calculateBitSetWidthInBytes(arity);
    }

    private void pointToArray(MemorySegment memory, int offset) {
        setSegment(memory, offset, memory.getInt(offset), 1);
        nullBits = offset + Integer.BYTES;
        slots = offset + BinaryArrayData.calculateHeaderInBytes(size);
    }

    private void setSegment(MemorySegment memory, int offset, int count, int slotBytes) {
        if (segment != memory) {
            segment = memory;
        }
        base = offset;
        size = count;
        minSlotBytes = slotBytes;
    }

    private int slot(int position, int width) {
        return slots + position * Math.max(width, minSlotBytes);
    }

    /** Where the value starts to which an offset-and-length slot points. */
    private int target(long slot) {
        return base + (int) (slot >> 32);
    }

    private ArrayData array() {
        return requireNonNull(array);
    }

    /** The number of an array's elements. */
    int size() {
        return size;
    }

    boolean isBinary() {
        return segment != null;
    }

    public boolean isNull(int i) {
        if (segment != null) {
            return (segment.get(nullBits + (i >>> 3)) & (1 << (i & 7))) != 0;
        }
        return row != null ? row.isNullAt(i) : array().isNullAt(i);
    }

    boolean getBoolean(int i) {
        if (segment != null) {
            return segment.getBoolean(slot(i, 1));
        }
        return row != null ? row.getBoolean(i) : array().getBoolean(i);
    }

    byte getByte(int i) {
        if (segment != null) {
            return segment.get(slot(i, Byte.BYTES));
        }
        return row != null ? row.getByte(i) : array().getByte(i);
    }

    short getShort(int i) {
        if (segment != null) {
            return segment.getShort(slot(i, Short.BYTES));
        }
        return row != null ? row.getShort(i) : array().getShort(i);
    }

    int getInt(int i) {
        if (segment != null) {
            return segment.getInt(slot(i, Integer.BYTES));
        }
        return row != null ? row.getInt(i) : array().getInt(i);
    }

    long getLong(int i) {
        if (segment != null) {
            return segment.getLong(slots + i * SLOT_BYTES);
        }
        return row != null ? row.getLong(i) : array().getLong(i);
    }

    float getFloat(int i) {
        if (segment != null) {
            return segment.getFloat(slot(i, Float.BYTES));
        }
        return row != null ? row.getFloat(i) : array().getFloat(i);
    }

    double getDouble(int i) {
        if (segment != null) {
            return segment.getDouble(slots + i * SLOT_BYTES);
        }
        return row != null ? row.getDouble(i) : array().getDouble(i);
    }

    /** Only where not {@link #isBinary()}. */
    DecimalData getDecimal(int i, int precision, int scale) {
        return row != null
                ? row.getDecimal(i, precision, scale)
                : array().getDecimal(i, precision, scale);
    }

    /** The low or high 64 bits of a binary decimal that is not compact. */
    long getWideDecimalHalf(int i, boolean high) {
        MemorySegment memory = requireNonNull(segment);
        long slot = getLong(i);
        int start = target(slot);
        int end = start + (int) slot - (high ? Long.BYTES : 0);
        long half = memory.get(start) >> 7;
        for (int at = Math.max(start, end - Long.BYTES); at < end; at++) {
            half = (half << Byte.SIZE) | (memory.get(at) & 0xFF);
        }
        return half;
    }

    /** A timestamp's milliseconds. {@link #nanoOfMillisecond()} then has the rest of it. */
    long getTimestampMillis(int i, int precision) {
        if (segment == null) {
            TimestampData timestamp =
                    row != null
                            ? row.getTimestamp(i, precision)
                            : array().getTimestamp(i, precision);
            nanoOfMillisecond = timestamp.getNanoOfMillisecond();
            return timestamp.getMillisecond();
        }
        long slot = getLong(i);
        boolean compact = TimestampData.isCompact(precision);
        nanoOfMillisecond = compact ? 0 : (int) slot;
        return compact ? slot : segment.getLong(target(slot));
    }

    int nanoOfMillisecond() {
        return nanoOfMillisecond;
    }

    void copyText(int i, StringColumn out) {
        if (segment != null) {
            copyInPlace(segment, i, out);
        } else {
            Utf8Text.append(row != null ? row.getString(i) : array().getString(i), out);
        }
    }

    void copyBytes(int i, StringColumn out) {
        if (segment != null) {
            copyInPlace(segment, i, out);
        } else {
            out.append(row != null ? row.getBinary(i) : array().getBinary(i));
        }
    }

    private void copyInPlace(MemorySegment memory, int i, StringColumn out) {
        long slot = getLong(i);
        // The top bit marks up to seven bytes that lie in the slot itself, beside their length.
        boolean inline = slot < 0;
        int length = inline ? (int) (slot >>> 56) & 0x7F : (int) slot;
        int from =
                inline
                        ? slots + i * SLOT_BYTES + (BinaryRowData.LITTLE_ENDIAN ? 0 : 1)
                        : target(slot);
        int start = out.reserve(length);
        memory.get(from, out.array(), start, length);
    }

    void openRow(int i, int arity, Fields fields) {
        if (segment != null) {
            fields.pointToRow(segment, target(getLong(i)), arity);
        } else {
            fields.pointTo(row != null ? row.getRow(i, arity) : array().getRow(i, arity));
        }
    }

    void openArray(int i, Fields elements) {
        if (segment != null) {
            elements.pointToArray(segment, target(getLong(i)));
        } else {
            elements.pointTo(row != null ? row.getArray(i) : array().getArray(i));
        }
    }

    void openMap(int i, Fields keys, Fields values) {
        if (segment != null) {
            int start = target(getLong(i));
            keys.pointToArray(segment, start + Integer.BYTES);
            values.pointToArray(segment, start + Integer.BYTES + segment.getInt(start));
        } else {
            MapData map = row != null ? row.getMap(i) : array().getMap(i);
            keys.pointTo(map.keyArray());
            values.pointTo(map.valueArray());
        }
    }

    /** A value as Flink's own object: the slow way, for rare types and for messages. */
    Object getObject(int i, LogicalType type) {
        RowData asRow = row;
        ArrayData asArray = array;
        if (segment != null && minSlotBytes == SLOT_BYTES) {
            NestedRowData binary = new NestedRowData(size);
            binary.pointTo(segment, base, segment.size() - base);
            asRow = binary;
        } else if (segment != null) {
            BinaryArrayData binary = new BinaryArrayData();
            binary.pointTo(segment, base, segment.size() - base);
            asRow = null;
            asArray = binary;
        }
        return requireNonNull(
                asRow != null
                        ? RowData.createFieldGetter(type, i).getFieldOrNull(asRow)
                        : ArrayData.createElementGetter(type).getElementOrNull(asArray, i));
    }
}
