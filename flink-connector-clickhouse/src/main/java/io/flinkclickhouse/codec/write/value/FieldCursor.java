package io.flinkclickhouse.codec.write.value;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import io.flinkclickhouse.codec.column.StringColumn;
import io.flinkclickhouse.transport.format.LittleEndian;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryArrayData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySection;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.binary.NestedRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * A reusable cursor over the fields of a row or the elements of an array, so that one converter
 * serves both. Flink's binary formats are read straight from their bytes, because their getters
 * make an object for each string, decimal, timestamp and nested value.
 */
@Internal
public final class FieldCursor {

    private static final int SLOT_BYTES = 8;

    /** Binary data that is not one piece of the heap is copied to one, up to this size. */
    private static final int MAX_COPY = 64 << 10;

    // Exactly one of these three is in use: the first that is not null.
    private byte @Nullable [] memory;
    private @Nullable RowData row;
    private @Nullable ArrayData array;

    private byte[] copy = new byte[0];
    private int size;
    private int base;
    private int nullBits;
    private int slots;

    /** A row gives every field eight bytes; an array packs narrower elements. */
    private int minSlotBytes;

    private int nanoOfMillisecond;

    public void pointTo(RowData value) {
        if (value instanceof BinarySection && isReadable((BinarySection) value)) {
            BinarySection binary = (BinarySection) value;
            pointToRow(bytes(binary), offset(binary), value.getArity());
        } else {
            memory = null;
            // Storing a reference costs a garbage collector's barrier, and rows are often reused.
            if (row != value) {
                row = value;
            }
        }
    }

    private void pointTo(ArrayData value) {
        if (value instanceof BinaryArrayData && isReadable((BinaryArrayData) value)) {
            BinaryArrayData binary = (BinaryArrayData) value;
            pointToArray(bytes(binary), offset(binary));
        } else {
            memory = null;
            row = null;
            array = value;
            size = value.size();
        }
    }

    private static boolean isReadable(BinarySection binary) {
        return BinaryRowData.LITTLE_ENDIAN
                && (onHeap(binary) || binary.getSizeInBytes() <= MAX_COPY);
    }

    private static boolean onHeap(BinarySection binary) {
        return binary.getSegments().length == 1 && !binary.getSegments()[0].isOffHeap();
    }

    /** Where the data starts in {@link #bytes}. */
    private static int offset(BinarySection binary) {
        return onHeap(binary) ? binary.getOffset() : 0;
    }

    /** The array that holds the data, or a copy that lasts until the next call. */
    private byte[] bytes(BinarySection binary) {
        if (onHeap(binary)) {
            return binary.getSegments()[0].getArray();
        }
        int length = binary.getSizeInBytes();
        if (copy.length < length) {
            copy = new byte[2 * length];
        }
        return BinarySegmentUtils.copyToBytes(
                binary.getSegments(), binary.getOffset(), copy, 0, length);
    }

    private void pointToRow(byte[] bytes, int offset, int arity) {
        setMemory(bytes, offset, arity, SLOT_BYTES);
        nullBits = offset + BinaryRowData.HEADER_SIZE_IN_BITS / Byte.SIZE;
        slots = offset + BinaryRowData.calculateBitSetWidthInBytes(arity);
    }

    private void pointToArray(byte[] bytes, int offset) {
        setMemory(bytes, offset, arraySize(bytes, offset), 1);
        nullBits = offset + Integer.BYTES;
        slots = offset + BinaryArrayData.calculateHeaderInBytes(size);
    }

    /** Avoids {@link #read}, which needs eight bytes: an empty array may have only these four. */
    private static int arraySize(byte[] bytes, int at) {
        return Ints.fromBytes(bytes[at + 3], bytes[at + 2], bytes[at + 1], bytes[at]);
    }

    private void setMemory(byte[] bytes, int offset, int count, int slotBytes) {
        if (memory != bytes) {
            memory = bytes;
        }
        base = offset;
        size = count;
        minSlotBytes = slotBytes;
    }

    /** A signed number of up to eight bytes. */
    private static long read(byte[] bytes, int offset, int width) {
        // Near the end of the array, the long that is read starts before the number.
        int from = Math.min(offset, bytes.length - Long.BYTES);
        long word = LittleEndian.getLong(bytes, from);
        return word << (Long.SIZE - 8 * (offset - from + width)) >> (Long.SIZE - 8 * width);
    }

    private long slot(byte[] bytes, int i) {
        return LittleEndian.getLong(bytes, slots + i * SLOT_BYTES);
    }

    /** Where the value starts to which an offset-and-length slot points. */
    private int target(long slot) {
        return base + (int) (slot >> 32);
    }

    private ArrayData array() {
        return requireNonNull(array);
    }

    /** The number of an array's elements. */
    public int size() {
        return size;
    }

    public boolean isBinary() {
        return memory != null;
    }

    public boolean isNull(int i) {
        if (memory != null) {
            return (memory[nullBits + (i >>> 3)] & (1 << (i & 7))) != 0;
        }
        return row != null ? row.isNullAt(i) : array().isNullAt(i);
    }

    /** The bits of a value of fixed width, sign-extended. Only where {@link #isBinary()}. */
    public long getBits(int i, int width) {
        return read(requireNonNull(memory), slots + i * Math.max(width, minSlotBytes), width);
    }

    public boolean getBoolean(int i) {
        if (memory != null) {
            return getBits(i, 1) != 0;
        }
        return row != null ? row.getBoolean(i) : array().getBoolean(i);
    }

    public long getInteger(int i, int width) {
        if (memory != null) {
            return getBits(i, width);
        } else if (width == Long.BYTES) {
            return row != null ? row.getLong(i) : array().getLong(i);
        } else if (width == Integer.BYTES) {
            return row != null ? row.getInt(i) : array().getInt(i);
        } else if (width == Short.BYTES) {
            return row != null ? row.getShort(i) : array().getShort(i);
        }
        return row != null ? row.getByte(i) : array().getByte(i);
    }

    public float getFloat(int i) {
        if (memory != null) {
            return Float.intBitsToFloat((int) getBits(i, Float.BYTES));
        }
        return row != null ? row.getFloat(i) : array().getFloat(i);
    }

    public double getDouble(int i) {
        if (memory != null) {
            return Double.longBitsToDouble(slot(memory, i));
        }
        return row != null ? row.getDouble(i) : array().getDouble(i);
    }

    /** Only where not {@link #isBinary()}. */
    public DecimalData getDecimal(int i, int precision, int scale) {
        return row != null
                ? row.getDecimal(i, precision, scale)
                : array().getDecimal(i, precision, scale);
    }

    /** The low or high 64 bits of a binary decimal that is not compact. */
    public long getWideDecimalHalf(int i, boolean high) {
        byte[] bytes = requireNonNull(memory);
        long slot = slot(bytes, i);
        int start = target(slot);
        int end = start + (int) slot - (high ? Long.BYTES : 0);
        long half = bytes[start] >> 7;
        for (int at = Math.max(start, end - Long.BYTES); at < end; at++) {
            half = (half << Byte.SIZE) | (bytes[at] & 0xFF);
        }
        return half;
    }

    /** A timestamp's milliseconds. {@link #nanoOfMillisecond()} then has the rest of it. */
    public long getTimestampMillis(int i, int precision) {
        if (memory == null) {
            TimestampData timestamp =
                    row != null
                            ? row.getTimestamp(i, precision)
                            : array().getTimestamp(i, precision);
            nanoOfMillisecond = timestamp.getNanoOfMillisecond();
            return timestamp.getMillisecond();
        }
        long slot = slot(memory, i);
        boolean compact = TimestampData.isCompact(precision);
        nanoOfMillisecond = compact ? 0 : (int) slot;
        return compact ? slot : read(memory, target(slot), Long.BYTES);
    }

    public int nanoOfMillisecond() {
        return nanoOfMillisecond;
    }

    public void copyText(int i, StringColumn out) {
        if (memory != null) {
            copyInPlace(memory, i, out);
        } else {
            Utf8Text.append(row != null ? row.getString(i) : array().getString(i), out);
        }
    }

    /**
     * Copies the texts of an array up to the first that is NULL or needs a check, and returns how
     * many those are.
     */
    public int copyLeadingTexts(StringColumn out) {
        byte[] bytes = memory;
        if (bytes == null) {
            return array instanceof GenericArrayData
                    ? Utf8Text.appendLeadingLatin1(((GenericArrayData) array).toObjectArray(), out)
                    : 0;
        }
        int i = 0;
        for (; i < size && !isNull(i); i++) {
            copyInPlace(bytes, i, out);
        }
        return i;
    }

    public void copyBytes(int i, StringColumn out) {
        if (memory != null) {
            copyInPlace(memory, i, out);
        } else {
            out.append(row != null ? row.getBinary(i) : array().getBinary(i));
        }
    }

    private void copyInPlace(byte[] bytes, int i, StringColumn out) {
        copyString(bytes, base, slot(bytes, i), out);
    }

    /**
     * Appends the string that a slot stands for, in a row or an array that starts at {@code base}.
     * A slot's top bit marks up to seven bytes that lie in the slot itself, beside their length.
     */
    public static void copyString(byte[] bytes, int base, long slot, StringColumn out) {
        if (slot < 0) {
            out.appendShort(slot, (int) (slot >>> 56) & 0x7F);
        } else {
            int from = base + (int) (slot >> Integer.SIZE);
            out.append(bytes, from, from + (int) slot);
        }
    }

    public void openRow(int i, int arity, FieldCursor fields) {
        if (memory != null) {
            fields.pointToRow(memory, target(slot(memory, i)), arity);
        } else {
            fields.pointTo(row != null ? row.getRow(i, arity) : array().getRow(i, arity));
        }
    }

    public void openArray(int i, FieldCursor elements) {
        if (memory != null) {
            elements.pointToArray(memory, target(slot(memory, i)));
        } else {
            elements.pointTo(row != null ? row.getArray(i) : array().getArray(i));
        }
    }

    public void openMap(int i, FieldCursor keys, FieldCursor values) {
        if (memory != null) {
            int start = target(slot(memory, i));
            int keyBytes = (int) read(memory, start, Integer.BYTES);
            keys.pointToArray(memory, start + Integer.BYTES);
            values.pointToArray(memory, start + Integer.BYTES + keyBytes);
        } else {
            MapData map = row != null ? row.getMap(i) : array().getMap(i);
            keys.pointTo(map.keyArray());
            values.pointTo(map.valueArray());
        }
    }

    /** Returns a value as Flink's own object. This is slow, and serves rare types and messages. */
    public Object getObject(int i, LogicalType type) {
        RowData asRow = row;
        ArrayData asArray = array;
        if (memory != null && minSlotBytes == SLOT_BYTES) {
            NestedRowData binary = new NestedRowData(size);
            binary.pointTo(MemorySegmentFactory.wrap(memory), base, memory.length - base);
            asRow = binary;
        } else if (memory != null) {
            BinaryArrayData binary = new BinaryArrayData();
            binary.pointTo(MemorySegmentFactory.wrap(memory), base, memory.length - base);
            asRow = null;
            asArray = binary;
        }
        return requireNonNull(
                asRow != null
                        ? RowData.createFieldGetter(type, i).getFieldOrNull(asRow)
                        : ArrayData.createElementGetter(type).getElementOrNull(asArray, i));
    }
}
