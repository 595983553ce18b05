package io.flinkclickhouse.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ConnectException;
import java.net.Socket;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(FaultProxyTest.Protocol.class)
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FaultProxyTest {
    enum Protocol {
        HTTP,
        HTTP_CHUNKED,
        NATIVE
    }

    private final ClickHouseServer server = ClickHouseServer.shared();
    private final String table = server.createDatabase() + ".t";
    private final String marker = "INSERT INTO " + table;
    private final Protocol protocol;
    private final FaultProxy proxy;

    FaultProxyTest(Protocol protocol) {
        this.protocol = protocol;
        this.proxy =
                FaultProxy.start(
                        server.host(),
                        protocol == Protocol.NATIVE ? server.tcpPort() : server.httpPort());
    }

    @BeforeEach
    void createTable() {
        server.execute(
                "CREATE TABLE "
                        + table
                        + " (s String) ENGINE = MergeTree ORDER BY s SETTINGS non_replicated_deduplication_window = 10");
    }

    @AfterEach
    void closeProxy() {
        proxy.close();
    }

    @Test
    void requestsWithoutTheMarkerPass() throws IOException {
        Fault fault = proxy.cutRequest("INSERT INTO another");
        insert("a");
        assertThat(fault.fired()).isFalse();
        assertThat(rows()).containsExactly("a");
    }

    @Test
    void aLostReplyLeavesTheRowsStoredAndStrikesOnce() throws IOException {
        Fault fault = proxy.loseReply(marker);
        assertThatThrownBy(() -> insert("a")).isInstanceOf(IOException.class);
        assertThat(fault.fired()).isTrue();
        assertThat(rows()).containsExactly("a");
        insert("b");
        assertThat(rows()).containsExactly("a", "b");
    }

    @Test
    void aCutRequestStoresNothing() throws IOException {
        Fault fault = proxy.cutRequest(marker);
        assertThatThrownBy(() -> insert("a".repeat(100))).isInstanceOf(IOException.class);
        assertThat(fault.fired()).isTrue();
        insert("b");
        assertThat(rows()).containsExactly("b");
    }

    @Test
    void aStalledReplyArrivesOnRelease() throws Exception {
        Fault fault = proxy.stall(marker);
        FutureTask<Void> insert = insertInBackground(connect(), "a");
        waitUntil(fault::answered);
        assertThat(rows()).containsExactly("a");
        assertThat(insert).isNotDone();
        fault.release();
        insert.get();
    }

    @Test
    void aHeldRequestLandsAfterItsClientHasGone() throws IOException {
        Fault fault = proxy.holdRequest(marker);
        try (Socket socket = connect()) {
            insertInBackground(socket, "late");
            waitUntil(fault::fired);
        }
        insert("early");
        assertThat(rows()).containsExactly("early");
        fault.release();
        waitUntil(fault::answered);
        assertThat(rows()).containsExactly("early", "late");
    }

    @Test
    void aRefusalLastsUntilItIsLifted() throws IOException {
        insert("a");
        Fault fault = proxy.refuse();
        assertThatThrownBy(() -> insert("b")).isInstanceOf(ConnectException.class);
        fault.release();
        insert("c");
        assertThat(rows()).containsExactly("a", "c");
    }

    @Test
    void spoiledTokensLetAResentBlockInAgain() throws IOException {
        insert("a");
        insert("a");
        proxy.spoilDeduplicationTokens();
        insert("b");
        insert("b");
        assertThat(rows()).containsExactly("a", "b", "b");
    }

    private List<String> rows() {
        return server.lines("SELECT s FROM " + table + " ORDER BY s");
    }

    private Socket connect() throws IOException {
        return new Socket(proxy.host(), proxy.port());
    }

    private FutureTask<Void> insertInBackground(Socket socket, String value) {
        FutureTask<Void> task =
                new FutureTask<>(
                        () -> {
                            insert(socket, value);
                            return null;
                        });
        Sockets.spawn("insert", task);
        return task;
    }

    private void insert(String value) throws IOException {
        try (Socket socket = connect()) {
            insert(socket, value);
        }
    }

    private void insert(Socket socket, String value) throws IOException {
        String token = "the-token-of-" + value;
        if (protocol == Protocol.NATIVE) {
            new NativeClient(socket).insert(server, table, token, value);
            return;
        }
        String body = (char) value.length() + value;
        String request =
                "POST /?async_insert=0&insert_deduplication_token="
                        + token
                        + "&query="
                        + URLEncoder.encode(marker + " FORMAT RowBinary", UTF_8)
                        + " HTTP/1.1\r\n"
                        + "Host: localhost\r\nX-ClickHouse-User: "
                        + server.username()
                        + "\r\nX-ClickHouse-Key: "
                        + server.password()
                        + "\r\n"
                        + (protocol == Protocol.HTTP
                                ? "Content-Length: " + body.length() + "\r\n\r\n" + body
                                : "Transfer-Encoding: chunked\r\n\r\n"
                                        + Integer.toHexString(body.length())
                                        + "\r\n"
                                        + body
                                        + "\r\n0\r\n\r\n");
        socket.getOutputStream().write(request.getBytes(UTF_8));
        String status =
                new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
                        .readLine();
        if (status == null) {
            throw new EOFException();
        }
        assertThat(status).isEqualTo("HTTP/1.1 200 OK");
    }

    private static void waitUntil(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(10)).until(condition);
    }
}
