package io.flinkclickhouse.e2e;

import io.flinkclickhouse.testkit.ClickHouseServer;

/** Flink DDL for tables in a fresh database of the shared server. */
final class Tables {
    static final String EXACTLY_ONCE = "'sink.delivery-guarantee' = 'exactly-once'";

    private final ClickHouseServer server = ClickHouseServer.shared();
    final String database = server.createDatabase();

    String create(String name, String columns, String url, String... options) {
        return "CREATE TABLE %s (%s) WITH ('connector' = 'clickhouse', 'database-name' = '%s', 'sink.init-mode' = 'create-if-not-exists', %s);\n"
                .formatted(name, columns, database, connection(url, options));
    }

    String connection(String url, String... options) {
        return "'url' = '%s', 'username' = '%s', 'password' = '%s'%s"
                .formatted(
                        url,
                        server.username(),
                        server.password().replace("'", "''"),
                        options.length == 0 ? "" : ", " + String.join(", ", options));
    }

    /** How the sink's inserts begin, as a marker for faults. */
    String insertInto(String table) {
        return "INSERT INTO `" + database + "`.`" + table + "`";
    }

    String name(String table) {
        return database + "." + table;
    }
}
