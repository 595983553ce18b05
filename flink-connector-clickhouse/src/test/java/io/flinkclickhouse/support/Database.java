package io.flinkclickhouse.support;

import io.flinkclickhouse.sink.ClickHouseSinkBuilder;
import io.flinkclickhouse.sink.config.InitMode;
import io.flinkclickhouse.source.ClickHouseSource;
import io.flinkclickhouse.source.ClickHouseSourceBuilder;
import io.flinkclickhouse.testkit.ClickHouseServer;
import io.flinkclickhouse.transport.ConnectionSettings;
import io.flinkclickhouse.transport.TestConnection;
import io.flinkclickhouse.transport.client.Hosts;
import io.flinkclickhouse.transport.client.RetryPolicy;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.assertj.core.api.Assertions;

/** A fresh database on a real server. In SQL given to it, {@code $db} stands for its name. */
public final class Database {
    private final ClickHouseServer server;
    private final String name;

    public Database() {
        this(ClickHouseServer.shared());
    }

    public Database(ClickHouseServer server) {
        this.server = server;
        this.name = server.createDatabase();
    }

    /** For a server of the test's own, where grants or stored state need to know the name. */
    public Database(ClickHouseServer server, String name) {
        this.server = server;
        this.name = name;
        server.execute("CREATE DATABASE " + name);
    }

    public ClickHouseServer server() {
        return server;
    }

    /** HTTP, or the native protocol with {@code -Dtest.protocol=tcp}. */
    private String url() {
        return "tcp".equals(System.getProperty("test.protocol"))
                ? server.tcpUrl()
                : server.httpUrl();
    }

    public String name() {
        return name;
    }

    public void execute(String... statements) {
        for (String statement : statements) {
            server.execute(statement.replace("$db", name));
        }
    }

    /** Returns each row as its values with a space between them, and NULL as {@code null}. */
    public List<String> rows(String query) {
        return server.query(query.replace("$db", name)).stream()
                .map(row -> String.join(" ", row))
                .toList();
    }

    public String value(String query) {
        List<String> rows = rows(query);
        Assertions.assertThat(rows).hasSize(1);
        return rows.get(0);
    }

    /** Waits until the query gives exactly these rows, in this order. */
    public void awaitRows(String query, String... expected) {
        Flink.eventually()
                .ignoreExceptions()
                .untilAsserted(() -> Assertions.assertThat(rows(query)).containsExactly(expected));
    }

    /**
     * Returns a WITH clause for a table here that is created if it is missing. Each of the options
     * is {@code key=value}, and wins over those.
     */
    public String with(String... options) {
        Map<String, String> all = new LinkedHashMap<>();
        all.put("connector", "clickhouse");
        all.put("url", url());
        all.put("username", server.username());
        all.put("password", server.password());
        all.put("database-name", name);
        all.put("sink.init-mode", "create-if-not-exists");
        for (String option : options) {
            String[] parts = option.split("=", 2);
            all.put(parts[0], parts[1]);
        }
        return all.entrySet().stream()
                .map(e -> "'" + e.getKey() + "' = '" + e.getValue().replace("'", "''") + "'")
                .collect(Collectors.joining(", ", " WITH (", ")"));
    }

    /** Returns a builder for a source of the table {@code t} here. */
    public ClickHouseSourceBuilder source() {
        return ClickHouseSource.builder()
                .setUrl(url())
                .setUsername(server.username())
                .setPassword(server.password())
                .setDatabase(name)
                .setTable("t");
    }

    /** Points the builder at the table {@code t} here, which is created if it is missing. */
    public <T> ClickHouseSinkBuilder<T> into(ClickHouseSinkBuilder<T> builder) {
        return builder.setUrl(url())
                .setUsername(server.username())
                .setPassword(server.password())
                .setDatabase(name)
                .setTable("t")
                .setInitMode(InitMode.CREATE_IF_NOT_EXISTS);
    }

    /** The connector's own way to the server, without retries. The caller closes it. */
    public Hosts hosts() {
        return hosts(server.httpUrl(), server.username(), server.password());
    }

    /** Like {@link #hosts()}, through another URL or as another user. */
    public static Hosts hosts(String url, String username, String password) {
        ConnectionSettings connection =
                new TestConnection().url(url).username(username).password(password).build();
        RetryPolicy once = new RetryPolicy(0, Duration.ofMinutes(1));
        return new Hosts(connection, connection.endpoints(), 0, once, e -> {});
    }
}
