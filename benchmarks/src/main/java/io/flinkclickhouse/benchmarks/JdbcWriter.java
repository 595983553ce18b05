package io.flinkclickhouse.benchmarks;

import io.flinkclickhouse.testkit.ClickHouseServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** The baseline: clickhouse-jdbc with its RowBinary writer and large batches. */
final class JdbcWriter implements SinkWriter<RowData> {
    /** 500,000 rows of <i>events</i>. */
    private static final int VALUES_PER_BATCH = 5_000_000;

    private final Connection connection;
    private final PreparedStatement insert;
    private final LogicalType[] types;
    private final int batchRows;
    private int rows;

    JdbcWriter(ClickHouseServer server, Table table) {
        types = table.feed.workload.rowType().getChildren().toArray(new LogicalType[0]);
        batchRows = Math.min(500_000, VALUES_PER_BATCH / types.length);
        try {
            connection = connect(server);
            insert =
                    connection.prepareStatement(
                            String.format(
                                    "INSERT INTO %s VALUES (%s)",
                                    table.name(),
                                    String.join(", ", Collections.nCopies(types.length, "?"))));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Connects with whatever makes the driver fastest on loopback. */
    static Connection connect(ClickHouseServer server) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:clickhouse:"
                        + server.httpUrl()
                        + "?beta.row_binary_for_simple_insert=true&compress=false"
                        + "&clickhouse_setting_async_insert=0&clickhouse_setting_deduplicate_insert=disable",
                server.username(),
                server.password());
    }

    @Override
    public void write(RowData row, Context context) throws IOException {
        try {
            for (int i = 0; i < types.length; i++) {
                set(row, i);
            }
            insert.addBatch();
        } catch (SQLException e) {
            throw new IOException(e);
        }
        if (++rows == batchRows) {
            flush(false);
        }
    }

    private void set(RowData row, int i) throws SQLException {
        if (row.isNullAt(i)) {
            insert.setObject(i + 1, null);
            return;
        }
        switch (types[i].getTypeRoot()) {
            case BIGINT:
                insert.setLong(i + 1, row.getLong(i));
                break;
            case INTEGER:
                insert.setInt(i + 1, row.getInt(i));
                break;
            case DOUBLE:
                insert.setDouble(i + 1, row.getDouble(i));
                break;
            case BOOLEAN:
                insert.setBoolean(i + 1, row.getBoolean(i));
                break;
            case VARCHAR:
                insert.setString(i + 1, row.getString(i).toString());
                break;
            case DECIMAL:
                DecimalType decimal = (DecimalType) types[i];
                insert.setBigDecimal(
                        i + 1,
                        row.getDecimal(i, decimal.getPrecision(), decimal.getScale())
                                .toBigDecimal());
                break;
            case TIMESTAMP_WITHOUT_TIME_ZONE:
                insert.setObject(i + 1, row.getTimestamp(i, 3).toInstant());
                break;
            case ARRAY:
                insert.setObject(
                        i + 1, list(row.getArray(i), ((ArrayType) types[i]).getElementType()));
                break;
            case MAP:
                insert.setObject(i + 1, map(row.getMap(i)));
                break;
            default:
                throw new IllegalArgumentException("No workload has " + types[i]);
        }
    }

    private static List<Object> list(ArrayData array, LogicalType element) {
        boolean longs = element.is(LogicalTypeRoot.BIGINT);
        List<Object> list = new ArrayList<>(array.size());
        for (int i = 0; i < array.size(); i++) {
            list.add(longs ? (Object) array.getLong(i) : array.getString(i).toString());
        }
        return list;
    }

    private static Map<String, String> map(MapData data) {
        ArrayData keys = data.keyArray();
        ArrayData values = data.valueArray();
        Map<String, String> map = new LinkedHashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            map.put(keys.getString(i).toString(), values.getString(i).toString());
        }
        return map;
    }

    @Override
    public void flush(boolean endOfInput) throws IOException {
        if (rows > 0) {
            try {
                insert.executeBatch();
            } catch (SQLException e) {
                throw new IOException(e);
            }
            rows = 0;
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
