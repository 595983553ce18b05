package io.flinkclickhouse.cdc.write;

import io.flinkclickhouse.cdc.config.RoutedChange;
import io.flinkclickhouse.sink.spec.TableSpec;
import io.flinkclickhouse.sink.write.ElementWriter;
import java.io.IOException;
import org.apache.flink.cdc.common.data.RecordData;
import org.apache.flink.cdc.common.event.DataChangeEvent;
import org.apache.flink.cdc.common.event.TableId;
import org.apache.flink.cdc.common.schema.Schema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Turns the data change events of one table, under one schema, into changes for the write engine.
 */
final class TableEvents {
    private final TableId id;
    private final ElementWriter<RoutedChange> out;
    private final RoutedChange change;
    private final RecordReader reader;
    private final @Nullable ProjectedRowData withoutDropped;

    /** Null unless the table keeps each key's current row. */
    private final @Nullable RecordKey key;

    /**
     * Describes the table.
     *
     * @param spec has the columns of {@code schema} that the table still has, under the names that
     *     they have now
     * @param kept the positions of those columns in {@code schema}
     */
    TableEvents(
            TableId id,
            Schema schema,
            TableSpec spec,
            int[] kept,
            ElementWriter<RoutedChange> out) {
        this.out = out;
        this.id = id;
        this.change = new RoutedChange(spec.route().orElseThrow());
        this.reader = new RecordReader(schema.getColumnDataTypes());
        this.withoutDropped =
                kept.length == schema.getColumnCount() ? null : ProjectedRowData.from(kept);
        this.key = spec.mode().keepsCurrentState() ? new RecordKey(schema) : null;
    }

    TableId id() {
        return id;
    }

    void write(DataChangeEvent event) throws IOException, InterruptedException {
        switch (event.op()) {
            case INSERT:
            case REPLACE:
                out.write(change(RowKind.INSERT, event.after()));
                break;
            case DELETE:
                out.write(change(RowKind.DELETE, event.before()));
                break;
            case UPDATE:
                if (key == null || key.changesIn(event)) {
                    out.write(change(RowKind.UPDATE_BEFORE, event.before()));
                }
                out.write(change(RowKind.UPDATE_AFTER, event.after()));
                break;
        }
    }

    private RoutedChange change(RowKind kind, RecordData record) {
        RowData row = reader.read(record);
        return change.as(kind, withoutDropped == null ? row : withoutDropped.replaceRow(row));
    }
}
