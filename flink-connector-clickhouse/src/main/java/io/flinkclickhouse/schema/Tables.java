package io.flinkclickhouse.schema;

import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.sql.TableName;
import io.flinkclickhouse.transport.Hosts;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;

/** Reads table definitions from the system tables. */
@Internal
public final class Tables {
    private Tables() {}

    /** Returns the table, unless it is missing or the user has no grant on it. */
    public static Optional<TableDefinition> find(Hosts hosts, TableName name) throws IOException {
        return read(hosts, name, "system.tables", "system.columns");
    }

    /**
     * Returns the table that holds the rows of {@code table}: itself, or the local table of a
     * Distributed one.
     */
    public static Optional<TableDefinition> findStorage(Hosts hosts, TableDefinition table)
            throws IOException {
        if (table.distribution().isEmpty()) {
            return Optional.of(table);
        }
        Distribution distribution = table.distribution().get();
        Optional<TableDefinition> here = find(hosts, distribution.localTable());
        if (here.isPresent()) {
            return here;
        }
        // This server only forwards.
        String cluster = "cluster(" + Sql.literal(distribution.cluster());
        return read(
                hosts,
                distribution.localTable(),
                cluster + ", system.tables)",
                cluster + ", system.columns)");
    }

    private static Optional<TableDefinition> read(
            Hosts hosts, TableName name, String tables, String columns) throws IOException {
        String inDatabase = " WHERE database = " + Sql.literal(name.database());
        List<List<String>> found =
                hosts.queryText(
                        "SELECT toString(uuid), if(engine_full = '', engine, engine_full),"
                                + " sorting_key, partition_key, comment,"
                                + " toString(position(create_table_query, ' CONSTRAINT ')) FROM "
                                + tables
                                + inDatabase
                                + " AND name = "
                                + Sql.literal(name.table())
                                + " LIMIT 1");
        if (found.isEmpty()) {
            return Optional.empty();
        }
        List<TableColumn> tableColumns =
                hosts
                        .queryText(
                                "SELECT name, type, default_kind, comment FROM "
                                        + columns
                                        + inDatabase
                                        + " AND table = "
                                        + Sql.literal(name.table())
                                        + " ORDER BY position LIMIT 1 BY name")
                        .stream()
                        .map(row -> new TableColumn(row.get(0), row.get(1), row.get(2), row.get(3)))
                        .collect(Collectors.toList());
        List<String> row = found.get(0);
        return Optional.of(
                new TableDefinition(
                        name,
                        row.get(0),
                        new Engine(row.get(1)),
                        tableColumns,
                        row.get(2),
                        row.get(3),
                        row.get(4),
                        !row.get(5).equals("0")));
    }

    /** Returns the engine of a database, unless the database is missing. */
    public static Optional<String> databaseEngine(Hosts hosts, String database) throws IOException {
        return hosts
                .queryText(
                        "SELECT engine FROM system.databases WHERE name = " + Sql.literal(database))
                .stream()
                .map(row -> row.get(0))
                .findFirst();
    }
}
