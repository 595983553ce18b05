package io.flinkclickhouse.codec;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** Short ways to make Flink's internal values. */
public final class Values {

    private Values() {}

    public static LogicalType flinkType(String sql) {
        return LogicalTypeParser.parse(sql, Values.class.getClassLoader());
    }

    static StringData text(String value) {
        return StringData.fromString(value);
    }

    static DecimalData decimal(String value, int precision, int scale) {
        return requireNonNull(DecimalData.fromBigDecimal(new BigDecimal(value), precision, scale));
    }

    static int date(String value) {
        return (int) LocalDate.parse(value).toEpochDay();
    }

    /** A wall clock; or, for TIMESTAMP_LTZ, the instant that it names in UTC. */
    static TimestampData timestamp(String value) {
        return TimestampData.fromLocalDateTime(LocalDateTime.parse(value.replace(' ', 'T')));
    }

    static GenericArrayData array(Object... elements) {
        return new GenericArrayData(elements);
    }

    static GenericMapData map(Object... keysAndValues) {
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            entries.put(keysAndValues[i], keysAndValues[i + 1]);
        }
        return new GenericMapData(entries);
    }

    static GenericRowData row(Object... fields) {
        return GenericRowData.of(fields);
    }
}
