package io.flinkclickhouse.table;

import io.flinkclickhouse.schema.select.SelectedColumn;
import java.util.Locale;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;

/** The bookkeeping columns, as metadata columns that a table may declare. */
@Internal
@SuppressWarnings("ImmutableEnumChecker") // Types and options are immutable.
public enum ReadableMetadata {
    TIME("time", DataTypes.BIGINT(), SinkOptions.TIME_COLUMN),
    DIFF("diff", DataTypes.TINYINT(), SinkOptions.DIFF_COLUMN),
    VERSION("version", DataTypes.BIGINT(), SinkOptions.VERSION_COLUMN),
    IS_DELETED("is_deleted", DataTypes.BOOLEAN(), SinkOptions.IS_DELETED_COLUMN),
    KIND("kind", DataTypes.TINYINT(), SinkOptions.STORED_KIND_COLUMN),
    SEQUENCE("sequence", DataTypes.BIGINT(), SinkOptions.SEQUENCE_COLUMN);

    private final String key;
    private final DataType type;
    private final ConfigOption<String> nameOption;

    ReadableMetadata(String key, DataType type, ConfigOption<String> nameOption) {
        this.key = key;
        this.type = type;
        this.nameOption = nameOption;
    }

    static ReadableMetadata of(String key) {
        return valueOf(key.toUpperCase(Locale.ROOT));
    }

    public String key() {
        return key;
    }

    public DataType type() {
        return type;
    }

    /** The option that gives the column another name than its key. */
    ConfigOption<String> nameOption() {
        return nameOption;
    }

    SelectedColumn.Role role() {
        return this == VERSION
                ? SelectedColumn.Role.VERSION
                : this == IS_DELETED ? SelectedColumn.Role.IS_DELETED : SelectedColumn.Role.NONE;
    }
}
