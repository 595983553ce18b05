package io.flinkclickhouse.cdc.config;

import io.flinkclickhouse.sink.config.RoutedTable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/**
 * One row with its kind and its table: an element of the sink that does the writing. A writer
 * reuses one for each table.
 */
@Internal
public final class RoutedChange {
    private final RoutedTable table;
    private RowData row;
    private RowKind kind = RowKind.INSERT;

    public RoutedChange(RoutedTable table) {
        this.table = table;
        this.row = new GenericRowData(0);
    }

    /** Returns this object, as the given change. */
    public RoutedChange as(RowKind newKind, RowData newRow) {
        // Storing a reference costs a garbage collector's barrier, and both seldom change.
        if (kind != newKind) {
            kind = newKind;
        }
        if (row != newRow) {
            row = newRow;
        }
        return this;
    }

    RoutedTable table() {
        return table;
    }

    RowData row() {
        return row;
    }

    RowKind kind() {
        return kind;
    }
}
