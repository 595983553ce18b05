package io.flinkclickhouse.codec.read;

import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.type.ClickHouseType;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;

/** One Native block, parsed into columns but not yet turned into Flink's values. */
@Internal
public final class WireBlock {
    private final int rows;
    private final List<String> names = new ArrayList<>();
    private final List<ClickHouseType> types = new ArrayList<>();
    private final List<WireColumn> columns = new ArrayList<>();

    private WireBlock(int rows) {
        this.rows = rows;
    }

    /** Reads exactly one block. */
    public static WireBlock read(InputStream stream) throws IOException {
        BlockInput in = new BlockInput(stream);
        int columns = in.readCount();
        WireBlock block = new WireBlock(in.readCount());
        for (int i = 0; i < columns; i++) {
            block.names.add(in.readText());
            try {
                ClickHouseType type = ClickHouseType.parse(in.readText());
                block.types.add(type);
                // A block without rows has no prefixes either.
                block.columns.add(
                        block.rows == 0
                                ? WireColumn.tuple(List.of())
                                : ColumnReaders.open(type, in).read(block.rows));
            } catch (IllegalArgumentException e) {
                throw new IOException("The server's reply names a malformed type.", e);
            }
        }
        return block;
    }

    public int rows() {
        return rows;
    }

    public int width() {
        return columns.size();
    }

    public String name(int index) {
        return names.get(index);
    }

    public WireColumn column(int index) {
        return columns.get(index);
    }

    /**
     * Refuses a column whose bytes mean something else than those of {@code expected}. Time zones
     * are not compared, since the server leaves some out.
     */
    public void checkType(int index, ClickHouseType expected) throws IOException {
        if (!alike(types.get(index).plain(), expected.plain())) {
            throw new IOException(
                    String.format(
                            "Column %s came as %s, but it was %s when the read began. Start the"
                                    + " read again.",
                            Sql.identifier(name(index)), types.get(index), expected));
        }
    }

    private static boolean alike(ClickHouseType a, ClickHouseType b) {
        return a.kind() == b.kind()
                && a.width() == b.width()
                && a.scale() == b.scale()
                && a.enumValues().equals(b.enumValues())
                && a.fieldNames().equals(b.fieldNames())
                && a.children().size() == b.children().size()
                && IntStream.range(0, a.children().size())
                        .allMatch(i -> alike(a.child(i), b.child(i)));
    }
}
