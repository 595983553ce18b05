package io.flinkclickhouse.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;

/** Just enough of the native protocol to insert strings into a table with one column, {@code s}. */
final class NativeClient {
    /** The first revision that sends settings as strings. */
    private static final int REVISION = 54429;

    private static final byte[] BLOCK_INFO = {1, 0, 2, -1, -1, -1, -1, 0};

    private final Socket socket;
    private final DataInputStream in;
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    NativeClient(Socket socket) throws IOException {
        this.socket = socket;
        this.in = new DataInputStream(socket.getInputStream());
    }

    void insert(ClickHouseServer server, String table, String token, String... values)
            throws IOException {
        write(0, "test", 1, 1, REVISION, "", server.username(), server.password());
        flush();
        // Hello: name, major, minor, revision, time zone, display name, patch.
        expect(0);
        skip("snnnssn");

        write(1, "");
        write(1, "", "", "0.0.0.0:0", 1, "", "", "test", 1, 1, REVISION, "", 1);
        write("insert_deduplication_token", 0, token, "async_insert", 0, "0", "");
        write(2, 0, "INSERT INTO " + table + " (s) VALUES");
        write(2, "", BLOCK_INFO, 0, 0);
        flush();
        // The table's columns as text, then as a block without rows.
        expect(11);
        skip("ss");
        expect(1);
        skip("s");
        in.skipNBytes(BLOCK_INFO.length);
        skip("nnss");

        write(2, "", BLOCK_INFO, 1, values.length, "s", "String");
        write((Object[]) values);
        write(2, "", BLOCK_INFO, 0, 0);
        flush();
        expect(5);
    }

    private void write(Object... items) {
        for (Object item : items) {
            if (item instanceof String text) {
                byte[] bytes = text.getBytes(UTF_8);
                write(bytes.length, bytes);
            } else if (item instanceof byte[] bytes) {
                out.writeBytes(bytes);
            } else {
                int number = (Integer) item;
                for (; number >= 0x80; number >>>= 7) {
                    out.write(number | 0x80);
                }
                out.write(number);
            }
        }
    }

    private void flush() throws IOException {
        out.writeTo(socket.getOutputStream());
        out.reset();
    }

    private void expect(int packet) throws IOException {
        int found = readNumber();
        if (found != packet) {
            throw new AssertionError(
                    "Packet "
                            + found
                            + " in place of "
                            + packet
                            + ": "
                            + new String(in.readNBytes(in.available()), UTF_8));
        }
    }

    /** Skips a string for each s and a number for each n. */
    private void skip(String fields) throws IOException {
        for (char field : fields.toCharArray()) {
            int number = readNumber();
            in.skipNBytes(field == 's' ? number : 0);
        }
    }

    private int readNumber() throws IOException {
        int low = in.readUnsignedByte();
        return low < 0x80 ? low : (low & 0x7f) | readNumber() << 7;
    }
}
