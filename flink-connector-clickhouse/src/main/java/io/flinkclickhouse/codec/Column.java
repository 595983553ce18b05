package io.flinkclickhouse.codec;

import io.flinkclickhouse.codec.column.ColumnData;
import io.flinkclickhouse.codec.column.ScalarColumn;
import io.flinkclickhouse.type.ClickHouseType;
import org.apache.flink.annotation.Internal;

/** A read-only view of one column of a {@link Block}. */
@Internal
public final class Column {

    private final ColumnData data;

    Column(ColumnData data) {
        this.data = data;
    }

    ColumnData data() {
        return data;
    }

    /** The type that the column is sent as: the {@link ClickHouseType#plain()} one. */
    public ClickHouseType type() {
        return data.type();
    }

    /** A hash whose high and low bits are equally good. It is not stable across versions. */
    public long hash(int row) {
        return data.hash(row);
    }

    public boolean equal(int a, int b) {
        return data.equal(a, b);
    }

    /** Ascending by value, with NULL last. */
    public int compare(int a, int b) {
        return data.compare(a, b);
    }

    /** Whether each value is one run of bytes: String and the fixed-width types, not Nullable. */
    public boolean hasValueBytes() {
        return data instanceof ScalarColumn;
    }

    /** The array that holds the values, if {@link #hasValueBytes()}. It must not be changed. */
    public byte[] valueBytes() {
        return ((ScalarColumn) data).array();
    }

    /** Where a row's wire bytes start in {@link #valueBytes()}; for a String, after its length. */
    public int valueStart(int row) {
        return ((ScalarColumn) data).start(row);
    }

    public int valueEnd(int row) {
        return ((ScalarColumn) data).end(row);
    }
}
