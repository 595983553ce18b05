package io.flinkclickhouse.codec.column;

import io.flinkclickhouse.transport.format.LittleEndian;
import io.flinkclickhouse.transport.format.WireColumn;
import io.flinkclickhouse.type.ClickHouseType;
import io.flinkclickhouse.type.TypeKind;
import org.apache.flink.annotation.Internal;

/** A String column: each value follows its length. A JSON column is sent the same way, as text. */
@Internal
public final class StringColumn extends ScalarColumn {

    private static final long JSON_AS_TEXT = 1;
    private static final byte[] EMPTY_OBJECT = {'{', '}'};

    private final GrowableBytes ends;
    private final boolean json;

    public StringColumn(ClickHouseType type, Arena arena) {
        super(type, arena);
        this.ends = arena.allocate();
        this.json = type.kind() == TypeKind.JSON;
    }

    /**
     * Appends a string of this length, and returns where in {@link #array()} the caller must put
     * its bytes.
     */
    public int reserve(int length) {
        if (length < 0x80) {
            return data.extendNotingEnd(length + 1, length, ends) + 1;
        }
        int start = data.extend((long) length + NativeOutput.varIntSize(length));
        start = NativeOutput.putVarInt(array(), start, length);
        ends.append(data.size(), Integer.BYTES);
        return start;
    }

    /** Appends the string in the low {@code length} bytes of a long; at most seven. */
    public void appendShort(long bytes, int length) {
        data.extendNotingEnd(length + 1, (bytes << Byte.SIZE) | length, ends);
    }

    /**
     * Appends {@code count} strings, which lie at the start of {@code strings}, each after its
     * length.
     *
     * @param stringEnds says in its low halves where each ends, from {@code from} on
     */
    public void appendAll(byte[] strings, long[] stringEnds, int from, int count) {
        int shift = data.size();
        data.append(strings, 0, (int) stringEnds[from + count - 1]);
        int start = ends.extend((long) count * Integer.BYTES);
        byte[] target = ends.array();
        for (int i = 0; i < count; i++) {
            LittleEndian.setInt(
                    target, start + i * Integer.BYTES, shift + (int) stringEnds[from + i]);
        }
    }

    public void append(byte[] value) {
        append(value, 0, value.length);
    }

    public void append(byte[] source, int from, int to) {
        int start = reserve(to - from);
        System.arraycopy(source, from, array(), start, to - from);
    }

    /** Where a row starts, at its length. */
    private int boundary(int row) {
        return row == 0 ? 0 : end(row - 1);
    }

    @Override
    public int start(int row) {
        return afterLength(array(), boundary(row));
    }

    /** Where the bytes start of the string whose length is at {@code boundary}. */
    public static int afterLength(byte[] strings, int boundary) {
        int at = boundary;
        while (strings[at] < 0) {
            at++;
        }
        return at + 1;
    }

    @Override
    public int end(int row) {
        return ends.getInt(row * Integer.BYTES);
    }

    @Override
    public int rows() {
        return ends.size() / Integer.BYTES;
    }

    @Override
    public void appendDefault() {
        if (json) {
            append(EMPTY_OBJECT);
        } else {
            reserve(0);
        }
    }

    @Override
    public void appendRange(ColumnData source, int from, int to) {
        StringColumn strings = (StringColumn) source;
        int first = strings.boundary(from);
        int shift = data.size() - first;
        data.append(strings.array(), first, strings.boundary(to) - first);
        for (int row = from; row < to; row++) {
            ends.append((long) strings.end(row) + shift, Integer.BYTES);
        }
    }

    @Override
    public void truncate(int rows) {
        data.truncate(boundary(rows));
        ends.truncate(rows * Integer.BYTES);
    }

    @Override
    public StringColumn select(int[] rows, int count) {
        StringColumn copy = new StringColumn(type(), new Arena());
        copy.ends.extend((long) count * Integer.BYTES);
        long size = 0;
        for (int i = 0; i < count; i++) {
            size += end(rows[i]) - boundary(rows[i]);
            copy.ends.setLong(i * Integer.BYTES, size);
        }
        copy.data.extend(size);
        int at = 0;
        for (int i = 0; i < count; i++) {
            int end = copy.end(i);
            System.arraycopy(array(), boundary(rows[i]), copy.array(), at, end - at);
            at = end;
        }
        return copy;
    }

    @Override
    void writePrefix(NativeOutput out) {
        if (json) {
            out.writeLong(JSON_AS_TEXT);
        }
    }

    @Override
    public void appendAll(WireColumn source, int rows) {
        for (int row = 0; row < rows; row++) {
            append(source.data(), source.start(row), source.end(row));
        }
    }
}
