package io.flinkclickhouse.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClickHouseServerTest {
    @Test
    void queriesTellNullFromTextAndUndoEscapes() {
        ClickHouseServer server = ClickHouseServer.shared();
        String sql = "SELECT NULL, '\\\\N', 'a\\tb\\n\\'é', ''";
        assertThat(server.query(sql)).containsExactly(Arrays.asList(null, "\\N", "a\tb\n'é", ""));
        assertThat(server.lines(sql)).containsExactly("\\N\t\\\\N\ta\\tb\\n\\'é\t");
        assertThat(server.lines("SELECT ''")).containsExactly("");
        assertThat(server.lines("SELECT 1 WHERE 0")).isEmpty();
    }

    @Test
    void aQueryThatFailsMidwayThrows() {
        assertThatThrownBy(
                        () ->
                                ClickHouseServer.shared()
                                        .lines(
                                                "SELECT number, throwIf(number = 900000) FROM numbers(1000000)"))
                .isInstanceOf(QueryFailedException.class)
                .hasMessageContaining("FUNCTION_THROW_IF_VALUE_IS_NON_ZERO");
    }

    @Test
    void aKilledServerComesBackOnItsPortsWithItsData() {
        try (ClickHouseServer server =
                ClickHouseServer.builder().timeZone("Asia/Kolkata").start()) {
            String table = server.createDatabase() + ".t";
            server.execute("CREATE TABLE " + table + " (n Int32) ENGINE = MergeTree ORDER BY n");
            server.insert("INSERT INTO " + table + " FORMAT CSV", "1\n2\n".getBytes(UTF_8));
            server.kill();
            assertThatThrownBy(() -> server.execute("SELECT 1"))
                    .isInstanceOf(UncheckedIOException.class);
            server.restart();
            assertThat(server.lines("SELECT n FROM " + table + " ORDER BY n"))
                    .containsExactly("1", "2");
            assertThat(server.timeZone()).isEqualTo(ZoneId.of("Asia/Kolkata"));
        }
    }

    @Test
    void aFailedHandshakeLeavesTheServerRunning() throws IOException {
        try (ClickHouseServer server = ClickHouseServer.builder().start()) {
            for (int attempt = 0; attempt < 20; attempt++) {
                try (Socket socket = new Socket(server.host(), server.tcpPort())) {
                    socket.getOutputStream().write("\1 is no hello".getBytes(UTF_8));
                    assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                            .contains("Unexpected packet");
                }
                assertThat(server.lines("SELECT 1")).containsExactly("1");
            }
        }
    }

    @Test
    void oneInstanceCanNameAnotherBeforeEitherStarts() {
        ClickHouseServer.Builder shard =
                ClickHouseServer.builder().config("<macros><name>shard</name></macros>");
        String cluster =
                "<remote_servers><c><shard><replica><host>%s</host><port>%s</port></replica></shard></c></remote_servers>"
                        .formatted(shard.host(), shard.tcpPort());
        try (ClickHouseServer first = ClickHouseServer.builder().config(cluster).start();
                ClickHouseServer second = shard.start()) {
            String sql = "SELECT substitution FROM %s WHERE macro = 'name'";
            assertThat(first.lines(sql.formatted("system.macros"))).isEmpty();
            assertThat(second.lines(sql.formatted("system.macros"))).containsExactly("shard");
            assertThat(first.lines(sql.formatted("cluster(c, system.macros)")))
                    .containsExactly("shard");
        }
    }

    @Test
    void clickHouseUrlLogsInAsAUserWithOnlyItsGrants() {
        try (ClickHouseServer server =
                ClickHouseServer.builder().user("writer", "p&<+@", "INSERT ON d.t").start()) {
            server.execute("CREATE DATABASE d");
            server.execute("CREATE TABLE d.t (n Int32) ENGINE = MergeTree ORDER BY n");
            String url =
                    " HTTP://writer:p&%3C+%40@127.0.0.1:"
                            + server.httpPort()
                            + "/?tcp_port="
                            + server.tcpPort();
            Address address = Backends.choose(Map.of("CLICKHOUSE_URL", url), () -> null).address();
            HttpSql writer = new HttpSql(address);

            writer.post("INSERT INTO d.t VALUES (7)", null);

            assertThatThrownBy(() -> writer.post("SELECT n FROM d.t", null))
                    .hasMessageContaining("ACCESS_DENIED");
            assertThat(address.tcpUrl()).isEqualTo(server.tcpUrl());
            // The server answers before it logs.
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(
                            () -> {
                                server.execute("SYSTEM FLUSH LOGS");
                                assertThat(
                                                server.query(
                                                        "SELECT user, written_rows FROM system.query_log WHERE query_kind = 'Insert' AND type = 'QueryFinish'"))
                                        .containsExactly(List.of("writer", "1"));
                            });
        }
    }

    @Test
    void aMalformedClickHouseUrlIsRefusedWithoutItsPassword() {
        assertThatThrownBy(() -> new ExternalBackend("http://me:se cret@127.0.0.1"))
                .hasMessageContaining("CLICKHOUSE_URL must have the form")
                .hasMessageNotContaining("cret")
                .hasNoCause();
    }

    @Test
    void aServerThatCannotStartSaysWhy() {
        assertThatThrownBy(() -> ClickHouseServer.builder().config("<unclosed>").start())
                .hasMessageContaining("ClickHouse did not start")
                .hasMessageContaining("config.d/1000.xml");
    }

    @Test
    void theServerAndItsDataGoWhenItsParentIsKilled(@TempDir Path temp) throws IOException {
        Process parent =
                new ProcessBuilder(
                                ChildJvm.java(),
                                "-Djava.io.tmpdir=" + temp,
                                "-cp",
                                System.getProperty("java.class.path"),
                                Parent.class.getName())
                        .start();
        int port;
        try {
            port = Integer.parseInt(parent.inputReader().readLine());
            new Socket(Address.LOOPBACK, port).close();
            assertThat(temp).isNotEmptyDirectory();
        } finally {
            parent.toHandle().destroyForcibly();
        }
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(
                        () ->
                                assertThatThrownBy(() -> new Socket(Address.LOOPBACK, port).close())
                                        .isInstanceOf(ConnectException.class));
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(temp).isEmptyDirectory());
    }

    static final class Parent {
        public static void main(String[] args) throws IOException {
            System.out.println(ClickHouseServer.builder().start().httpPort());
            System.in.read();
        }
    }
}
