package io.flinkclickhouse.sink.batch;

import io.flinkclickhouse.schema.TableDefinition;
import io.flinkclickhouse.sink.config.InputSchema;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.UpdatableRowData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/**
 * Dates a tombstone that lacks a time which the table's TTL reads. With the usual default, 1970, it
 * would expire as it arrives, and leave its row alive.
 */
final class TombstoneDates {
    private final RowType type;
    private final int[] fields;

    TombstoneDates(InputSchema input, TableDefinition storage) {
        this.type = input.type();
        this.fields =
                storage.columnsIn(storage.engine().ttl()).stream()
                        .filter(name -> !input.primaryKey().contains(name))
                        .mapToInt(type::getFieldIndex)
                        .filter(
                                i ->
                                        i >= 0
                                                && (isDate(i)
                                                        || type.getTypeAt(i)
                                                                .is(LogicalTypeFamily.TIMESTAMP)))
                        .toArray();
    }

    RowData complete(RowData tombstone) {
        RowData row = tombstone;
        for (int field : fields) {
            if (row.isNullAt(field)) {
                // Noon tomorrow is still to come in every zone, and no clock change skips it.
                LocalDate tomorrow = LocalDate.now(ZoneOffset.UTC).plusDays(1);
                UpdatableRowData dated = new UpdatableRowData(row, row.getArity());
                dated.setField(
                        field,
                        isDate(field)
                                ? (Object) (int) tomorrow.toEpochDay()
                                : TimestampData.fromLocalDateTime(tomorrow.atTime(LocalTime.NOON)));
                row = dated;
            }
        }
        return row;
    }

    private boolean isDate(int field) {
        return type.getTypeAt(field).is(LogicalTypeRoot.DATE);
    }
}
