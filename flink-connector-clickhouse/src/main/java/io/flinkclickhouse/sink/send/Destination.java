package io.flinkclickhouse.sink.send;

import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.sql.TableName;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** Where a block goes: all that its INSERT needs but the bytes and the token. */
@Internal
public final class Destination {
    private final TableName table;
    private final List<String> columns;
    private final Route route;
    private final boolean serverDefaults;

    /**
     * Describes an INSERT.
     *
     * @param serverDefaults whether the server is to put defaults in place of NULLs
     */
    public Destination(TableName table, List<String> columns, Route route, boolean serverDefaults) {
        this.table = table;
        this.columns = List.copyOf(columns);
        this.route = route;
        this.serverDefaults = serverDefaults;
    }

    public TableName table() {
        return table;
    }

    public List<String> columns() {
        return columns;
    }

    public Route route() {
        return route;
    }

    public boolean serverDefaults() {
        return serverDefaults;
    }

    public Destination by(Route other) {
        return new Destination(table, columns, other, serverDefaults);
    }

    String insertStatement() {
        return "INSERT INTO " + table + " (" + Sql.identifiers(columns) + ")";
    }
}
