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

    private Statement(String sql, Map<String, String> settings, @Nullable String queryId) {
        this.sql = sql;
        this.settings = settings;
        this.queryId = queryId;
    }

    public static Statement of(String sql) {
        return new Statement(sql, Map.of(), null);
    }

    /** Adds a setting, which wins over the user's and is left out if the server lacks it. */
    public Statement withSetting(String name, String value) {
        return new Statement(sql, PinnedSettings.join(settings, Map.of(name, value)), queryId);
    }

    /** Sets the query id. The server refuses a statement while another runs under its id. */
    public Statement withQueryId(String id) {
        return new Statement(sql, settings, id);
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

    Statement withSql(String newSql) {
        return new Statement(newSql, settings, queryId);
    }

    Statement withOnlySettings(Map<String, String> all) {
        return new Statement(sql, all, queryId);
    }

    @Override
    public String toString() {
        return sql;
    }
}
