package io.flinkclickhouse.sink.input;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Reads a row's kind from one of its fields. */
final class KindColumn {
    static final String EXPECTED =
            "expected 0 to 3, +I, -U, +U, -D, INSERT, UPDATE_BEFORE, UPDATE_AFTER, DELETE, or"
                    + " Debezium's c, r, u, d";

    private final RowData.FieldGetter getter;

    /** Holds the usual spellings as they arrive, so that looking them up decodes nothing. */
    private final Map<StringData, RowKind> spellings = new HashMap<>();

    KindColumn(LogicalType type, int position) {
        getter = RowData.createFieldGetter(type.copy(true), position);
        for (RowKind kind : RowKind.values()) {
            spell(kind, kind.shortString(), kind.name(), Byte.toString(kind.toByteValue()));
        }
        spell(RowKind.INSERT, "C", "R");
        spell(RowKind.UPDATE_AFTER, "U");
        spell(RowKind.DELETE, "D");
    }

    private void spell(RowKind kind, String... names) {
        for (String name : names) {
            List.of(name, name.toLowerCase(Locale.ROOT))
                    .forEach(spelling -> spellings.put(StringData.fromString(spelling), kind));
        }
    }

    @Nullable Object value(RowData row) {
        return getter.getFieldOrNull(row);
    }

    /** Returns the kind that {@code value} stands for, or null if it stands for none. */
    @Nullable RowKind kindOf(@Nullable Object value) {
        if (value instanceof Number) {
            long code = ((Number) value).longValue();
            return code >= 0 && code <= 3 ? RowKind.fromByteValue((byte) code) : null;
        }
        if (!(value instanceof StringData)) {
            return null;
        }
        RowKind kind = spellings.get(value);
        if (kind != null) {
            return kind;
        }
        String name = value.toString().strip().toUpperCase(Locale.ROOT);
        return spellings.get(StringData.fromString(name.replaceAll("(?<=E)[- ]", "_")));
    }
}
