package io.flinkclickhouse.sink.batch;

import io.flinkclickhouse.codec.Block;
import io.flinkclickhouse.codec.IntegerColumn;
import io.flinkclickhouse.schema.TableColumn;
import io.flinkclickhouse.sink.config.BookkeepingColumn;
import java.util.EnumMap;
import java.util.Map;
import org.apache.flink.types.RowKind;

/**
 * Makes the bookkeeping columns of a batch. They follow from its stamp and its row kinds, so the
 * task thread spends nothing on them.
 */
final class Bookkeeper {
    private static final int CHUNK_ROWS = 512;

    private final Map<BookkeepingColumn, TableColumn> columns;
    private final Map<BookkeepingColumn, IntegerColumn> buffers =
            new EnumMap<>(BookkeepingColumn.class);
    private final long[] chunk = new long[CHUNK_ROWS];
    private final int bytesPerRow;

    Bookkeeper(Map<BookkeepingColumn, TableColumn> columns) {
        this.columns = columns;
        this.bytesPerRow =
                columns.values().stream().mapToInt(column -> column.type().bare().width()).sum();
    }

    static boolean retracts(byte kind) {
        return kind == RowKind.UPDATE_BEFORE.toByteValue() || kind == RowKind.DELETE.toByteValue();
    }

    int bytesPerRow() {
        return bytesPerRow;
    }

    /** Returns the rows, which are in arrival order, with the bookkeeping columns added. */
    Rows complete(Rows rows, Stamp stamp) {
        Block block = rows.block();
        for (Map.Entry<BookkeepingColumn, TableColumn> column : columns.entrySet()) {
            IntegerColumn buffer =
                    buffers.computeIfAbsent(
                            column.getKey(), role -> new IntegerColumn(column.getValue().type()));
            buffer.clear();
            for (int from = 0; from < block.rows(); from += chunk.length) {
                int count = Math.min(chunk.length, block.rows() - from);
                fillChunk(column.getKey(), stamp, rows.kinds(), from, count);
                buffer.append(chunk, count);
            }
            block = block.with(column.getValue().name(), buffer.column());
        }
        return new Rows(block, rows.kinds());
    }

    private void fillChunk(BookkeepingColumn role, Stamp stamp, byte[] kinds, int from, int count) {
        for (int i = 0; i < count; i++) {
            chunk[i] = value(role, stamp, from + i, kinds[from + i]);
        }
    }

    private static long value(BookkeepingColumn role, Stamp stamp, int row, byte kind) {
        switch (role) {
            case TIME:
                return stamp.time();
            case DIFF:
                return retracts(kind) ? -1 : 1;
            case IS_DELETED:
                return retracts(kind) ? 1 : 0;
            case STORED_KIND:
                return kind;
            case VERSION:
            case SEQUENCE:
                return stamp.firstVersion() + row;
        }
        throw new AssertionError(role);
    }
}
