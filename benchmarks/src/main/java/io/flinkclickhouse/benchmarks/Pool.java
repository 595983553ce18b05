package io.flinkclickhouse.benchmarks;

import io.flinkclickhouse.testkit.ClickHouseServer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.JsonRowDataDeserializationSchema;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/**
 * A workload's rows, built before the clock starts. The server makes them and Flink's JSON format
 * reads them, so neither they nor their checksum owe anything to the connector.
 */
final class Pool {
    /** How rows reach the sink: as a format or a projection makes them, or as a shuffle does. */
    enum Form {
        GENERIC,
        BINARY
    }

    private final GenericRowData[] generic;
    private final BinaryRowData[] binary;

    Pool(ClickHouseServer server, Workload workload) {
        RowType type = workload.rowType();
        List<String> lines = server.lines(workload.poolQuery() + " FORMAT JSONEachRow");
        JsonRowDataDeserializationSchema json =
                new JsonRowDataDeserializationSchema(
                        type, InternalTypeInfo.of(type), true, false, TimestampFormat.SQL);
        RowDataSerializer serializer = new RowDataSerializer(type);
        generic = new GenericRowData[lines.size()];
        binary = new BinaryRowData[lines.size()];
        try {
            json.open(null);
            for (int i = 0; i < generic.length; i++) {
                generic[i] = (GenericRowData) read(json, lines.get(i));
            }
            // Read anew, since serializing would leave the generic rows' strings encoded.
            for (int i = 0; i < binary.length; i++) {
                binary[i] = serializer.toBinaryRow(read(json, lines.get(i))).copy();
            }
        } catch (Exception e) {
            throw new IllegalStateException("Cannot read the pool's rows.", e);
        }
    }

    private static RowData read(JsonRowDataDeserializationSchema json, String line)
            throws IOException {
        List<RowData> rows = new ArrayList<>();
        json.deserialize(line.getBytes(StandardCharsets.UTF_8), new ListCollector<>(rows));
        return rows.get(0);
    }

    /** Returns one of the pool's own rows, which must not be changed. */
    RowData row(Form form, long position) {
        return (form == Form.GENERIC ? generic : binary)[(int) position & (generic.length - 1)];
    }

    /** Returns a cursor for one thread, which has a copy of the rows to itself. */
    Cursor cursor(Form form) {
        return form == Form.GENERIC ? genericCursor() : binaryCursor();
    }

    private Cursor genericCursor() {
        GenericRowData[] own =
                Arrays.stream(generic).map(Pool::copy).toArray(GenericRowData[]::new);
        return (position, id) -> {
            GenericRowData row = own[(int) position & (own.length - 1)];
            row.setRowKind(RowKind.INSERT);
            row.setField(0, id);
            return row;
        };
    }

    private static GenericRowData copy(GenericRowData row) {
        return GenericRowData.of(
                IntStream.range(0, row.getArity()).mapToObj(row::getField).toArray());
    }

    private Cursor binaryCursor() {
        BinaryRowData[] own =
                Arrays.stream(binary).map(BinaryRowData::copy).toArray(BinaryRowData[]::new);
        return (position, id) -> {
            BinaryRowData row = own[(int) position & (own.length - 1)];
            row.setRowKind(RowKind.INSERT);
            row.setLong(0, id);
            return row;
        };
    }

    /** Gives the pool's row at a position, under another id. The next call may reuse the row. */
    interface Cursor {
        RowData row(long position, long id);
    }
}
