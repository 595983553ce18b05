package io.flinkclickhouse.transport;

import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** SQL with the settings and the query id that it runs under. Immutable. */
@Internal
public final class Statement {
    private final String sql;
    private final Map<String, String> settings;
    private final @Nullable String queryId;
    private final @Nullable ColumnTypes columnTypes;

    private Statement(
            String sql,
            Map<String, String> settings,
            @Nullable String queryId,
            @Nullable ColumnTypes columnTypes) {

        this.sql = sql;
        this.settings = settings;
        this.queryId = queryId;
        this.columnTypes = columnTypes;
    }

    public static Statement of(String sql) {
        return new Statement(sql, Map.of(), null, null);
    }

    /** Adds a setting, which wins over the user's and is left out if the server lacks it. */
    public Statement withSetting(String name, String value) {
        return new Statement(
                sql, PinnedSettings.join(settings, Map.of(name, value)), queryId, columnTypes);
    }

    /** Sets the query id. The server refuses a statement while another runs under its id. */
    public Statement withQueryId(String id) {
        return new Statement(sql, settings, id, columnTypes);
    }

    /**
     * Tells an insert the types, by column name and as {@code system.columns} spells them, that its
     * block was encoded for. If the table has since been altered so that the block no longer fits,
     * the insert fails and names the column.
     */
    public Statement withColumnTypes(String database, String table, Map<String, String> types) {
        return new Statement(sql, settings, queryId, new ColumnTypes(database, table, types));
    }

    public String sql() {
        return sql;
    }

    Map<String, String> settings() {
        return settings;
    }

    @Nullable String queryId() {
        return queryId;
    }

    @Nullable ColumnTypes columnTypes() {
        return columnTypes;
    }

    Statement withSql(String newSql) {
        return new Statement(newSql, settings, queryId, columnTypes);
    }

    Statement withOnlySettings(Map<String, String> all) {
        return new Statement(sql, all, queryId, columnTypes);
    }

    @Override
    public String toString() {
        return sql;
    }
}
