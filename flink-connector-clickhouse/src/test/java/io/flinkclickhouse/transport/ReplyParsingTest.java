package io.flinkclickhouse.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flinkclickhouse.testkit.ClickHouseServer;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replies recorded from the real server, then cut short or damaged. */
@Timeout(120)
class ReplyParsingTest {
    private static final ClickHouseServer SERVER = ClickHouseServer.shared();
    private static final String SQL =
            "SELECT toString(number), 'text' FROM numbers(3) SETTINGS max_block_size = 2";
    private static final List<List<String>> ROWS =
            List.of(List.of("0", "text"), List.of("1", "text"), List.of("2", "text"));
    private static final String TRAILER =
            "\r\n__exception__\r\ntag\r\nCode: 241. DB::Exception: no memory\n36 tag\r\n__exception__\r\n";

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNativeReplyThatIsCutShortAlwaysFails(boolean compressed) throws IOException {
        byte[] reply = record(compressed);

        assertThat(parse(reply, compressed)).isEqualTo(ROWS);
        for (int length = 0; length < reply.length; length++) {
            byte[] cut = Arrays.copyOf(reply, length);
            assertThatThrownBy(() -> parse(cut, compressed)).isInstanceOf(IOException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDamagedNativeReplyNeverCrashesTheParser(boolean compressed) throws IOException {
        byte[] reply = record(compressed);
        Random random = new Random(1);
        int refused = 0;
        for (int i = 0; i < 5_000; i++) {
            byte[] damaged = reply.clone();
            int at = random.nextInt(reply.length);
            // Runs of 0xFF make the huge lengths that must not be believed.
            Arrays.fill(
                    damaged,
                    at,
                    Math.min(reply.length, at + 1 + random.nextInt(9)),
                    (byte) (i % 2 == 0 ? -1 : random.nextInt()));
            try {
                parse(damaged, compressed);
            } catch (IOException e) {
                refused++;
            }
        }
        // Damage to mere text goes unnoticed, and the reply has more of it on a host with a long
        // name.
        assertThat(refused).isGreaterThan(1_000);
    }

    @Test
    void anErrorInTheMiddleOfAnHttpBlockIsNeverTakenForValues() {
        Random random = new Random(2);
        for (int i = 0; i < 100; i++) {
            byte[] body =
                    ("x".repeat(random.nextInt(200_000)) + TRAILER)
                            .getBytes(StandardCharsets.US_ASCII);
            InputStream end = i % 2 == 0 ? InputStream.nullInputStream() : broken();
            ByteArrayOutputStream values = new ByteArrayOutputStream();

            Throwable thrown =
                    catchThrowable(
                            () ->
                                    http(new SequenceInputStream(
                                                    new ByteArrayInputStream(body), end))
                                            .transferTo(values));

            assertThat(thrown).isInstanceOf(ServerError.class).hasMessage("no memory");
            assertThat(values.toString(StandardCharsets.US_ASCII).replace("x", "")).isEmpty();
        }
    }

    @Test
    void anErrorAfterTheLastBlockIsFoundWithoutItsMarks() throws IOException {
        byte[] block = SERVER.queryBytes("SELECT 'Code: 1. a value' FORMAT Native");
        byte[] message =
                "Code: 241. DB::Exception: no memory\n".getBytes(StandardCharsets.US_ASCII);
        HttpResult result =
                http(
                        new SequenceInputStream(
                                new ByteArrayInputStream(block),
                                new ByteArrayInputStream(message)));

        assertThat(SimpleBlocks.readText(result.next()))
                .containsExactly(List.of("Code: 1. a value"));
        assertThatThrownBy(result::next).isInstanceOf(ServerError.class).hasMessage("no memory");
    }

    private static HttpResult http(InputStream body) {
        return new HttpResult(body, new Watch(Protocol.HTTP.settings(SERVER).build()));
    }

    private static InputStream broken() {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                throw new EOFException();
            }
        };
    }

    private static byte[] record(boolean compressed) throws IOException {
        ByteArrayOutputStream recording = new ByteArrayOutputStream();
        try (Socket socket = new Socket(SERVER.host(), SERVER.tcpPort())) {
            InputStream in = socket.getInputStream();
            NativeReplies replies =
                    new NativeReplies(
                            new InputStream() {
                                @Override
                                public int read() throws IOException {
                                    int value = Wire.readByte(in);
                                    recording.write(value);
                                    return value;
                                }
                            });
            NativeRequests requests =
                    new NativeRequests(new BufferedOutputStream(socket.getOutputStream()), "test");
            requests.hello(SERVER.username(), SERVER.password(), null);
            replies.hello();
            requests.query(Statement.of(SQL), ServerProfile.UNKNOWN, compressed);
            replies.end(compressed);
        }
        return recording.toByteArray();
    }

    private static List<List<String>> parse(byte[] reply, boolean compressed) throws IOException {
        NativeReplies replies = new NativeReplies(new ByteArrayInputStream(reply));
        replies.hello();
        List<List<String>> rows = new ArrayList<>();
        for (InputStream block = replies.nextRows(compressed);
                block != null;
                block = replies.nextRows(compressed)) {
            rows.addAll(SimpleBlocks.readText(block));
        }
        return rows;
    }
}
