package io.flinkclickhouse.codec.read;

import io.flinkclickhouse.type.ClickHouseType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The Native layout of each type. A column is the prefixes of all its parts, then their values, so
 * making a reader consumes the prefixes and using it consumes the values.
 */
final class ColumnReaders {
    private static final long JSON_AS_TEXT = 1;
    private static final long DICTIONARY_VERSION = 1;

    /** Keys come with the block and replace the earlier ones; no dictionary is shared. */
    private static final long DICTIONARY_FLAGS_MASK = 0x300;

    private static final long DICTIONARY_OWN_KEYS = 0x200;

    private ColumnReaders() {}

    static ColumnReader open(ClickHouseType type, BlockInput in) throws IOException {
        switch (type.kind()) {
            case STRING:
                return in::readStrings;
            case JSON:
                expect(in.readLong() == JSON_AS_TEXT, type);
                return in::readStrings;
            case NULLABLE:
                ColumnReader values = open(type.child(0), in);
                return rows -> {
                    byte[] nulls = in.readBytes(rows);
                    return values.read(rows).withNulls(nulls);
                };
            case LOW_CARDINALITY:
                expect(in.readLong() == DICTIONARY_VERSION, type);
                ColumnReader keys = open(type.bare(), in);
                return rows -> rows == 0 ? keys.read(0) : dictionary(type, keys, in, rows);
            case SIMPLE_AGGREGATE_FUNCTION:
                return open(type.child(0), in);
            case ARRAY:
            case MAP:
                return ranges(type, openAll(type.children(), in), in);
            case NESTED:
                return ranges(type, List.of(tuple(openAll(type.children(), in), in)), in);
            case TUPLE:
                return tuple(openAll(type.children(), in), in);
            case VARIANT:
                return UnionReaders.variant(type, in);
            case DYNAMIC:
                return UnionReaders.dynamic(type, in);
            default:
                if (type.width() > 0) {
                    int width = type.width();
                    return rows -> WireColumn.fixed(in.readBytes((long) rows * width), width);
                }
                expect(!type.plain().equals(type), type);
                return open(type.plain(), in);
        }
    }

    private static List<ColumnReader> openAll(List<ClickHouseType> types, BlockInput in)
            throws IOException {
        List<ColumnReader> readers = new ArrayList<>();
        for (ClickHouseType type : types) {
            readers.add(open(type, in));
        }
        return readers;
    }

    private static List<WireColumn> readAll(List<ColumnReader> readers, int rows)
            throws IOException {
        List<WireColumn> columns = new ArrayList<>();
        for (ColumnReader reader : readers) {
            columns.add(reader.read(rows));
        }
        return columns;
    }

    private static ColumnReader tuple(List<ColumnReader> fields, BlockInput in) {
        // A Tuple without fields still takes a byte a row.
        return fields.isEmpty()
                ? rows -> WireColumn.fixed(in.readBytes(rows), 1)
                : rows -> WireColumn.tuple(readAll(fields, rows));
    }

    private static ColumnReader ranges(
            ClickHouseType type, List<ColumnReader> children, BlockInput in) {
        return rows -> {
            WireColumn offsets = WireColumn.fixed(in.readBytes(8L * rows), Long.BYTES);
            int[] starts = new int[rows];
            int[] ends = new int[rows];
            int total = 0;
            for (int row = 0; row < rows; row++) {
                starts[row] = total;
                total = BlockInput.size(offsets.signed(row));
                ends[row] = total;
                expect(total >= starts[row], type);
            }
            return WireColumn.ranges(starts, ends, readAll(children, total));
        };
    }

    private static WireColumn dictionary(
            ClickHouseType type, ColumnReader keyReader, BlockInput in, int rows)
            throws IOException {
        long flags = in.readLong();
        expect((flags & DICTIONARY_FLAGS_MASK) == DICTIONARY_OWN_KEYS && (flags & 0xFF) < 4, type);
        int keyCount = BlockInput.size(in.readLong());
        WireColumn keys = keyReader.read(keyCount);
        expect(in.readLong() == rows, type);
        int width = 1 << (flags & 0xFF);
        WireColumn indexes = WireColumn.fixed(in.readBytes((long) rows * width), width);
        int[] picks = new int[rows];
        byte[] nulls = new byte[rows];
        for (int row = 0; row < rows; row++) {
            picks[row] = BlockInput.size(indexes.unsigned(row));
            expect(picks[row] < keyCount, type);
            nulls[row] = (byte) (picks[row] == 0 ? 1 : 0);
        }
        WireColumn column = keys.pick(picks);
        return type.holdsNull() ? column.withNulls(nulls) : column;
    }

    static void expect(boolean condition, ClickHouseType type) throws IOException {
        if (!condition) {
            throw new IOException(
                    "The server sent a column of type "
                            + type
                            + " in a layout that the connector does not know. Read it through a"
                            + " view that casts it to another type.");
        }
    }
}
