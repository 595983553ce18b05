package io.flinkclickhouse.sink.input;

import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;

/** Reads the time classes of {@code java.sql} as Flink does: by the digits that they print. */
final class JdbcTimes {
    private JdbcTimes() {}

    /** Returns the {@code java.time} form of {@code value}, or the value if it has none. */
    static Object modernize(Object value, Class<?> wanted) {
        if (value instanceof Timestamp) {
            Timestamp timestamp = (Timestamp) value;
            return wanted == Instant.class ? timestamp.toInstant() : timestamp.toLocalDateTime();
        }
        if (value instanceof Date) {
            return ((Date) value).toLocalDate();
        }
        return value instanceof Time ? ((Time) value).toLocalTime() : value;
    }
}
