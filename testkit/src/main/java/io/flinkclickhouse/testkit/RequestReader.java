package io.flinkclickhouse.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Cuts a client's byte stream into requests. The first byte tells the protocol. */
final class RequestReader {
    private static final Pattern CONTENT_LENGTH = Pattern.compile("(?im)^content-length: *(\\d+)");
    private static final Pattern CHUNKED = Pattern.compile("(?im)^transfer-encoding:.*chunked");
    private static final Pattern INSERT_WITH_BLOCKS =
            Pattern.compile("(?is)INSERT INTO (?!.*\\sSELECT\\s)");

    private static final char NATIVE_HELLO = 0;
    private static final char NATIVE_QUERY = 1;
    private static final char NATIVE_DATA = 2;
    private static final int HELLO_NUMBERS = 3;
    private static final int HELLO_CREDENTIALS = 3;
    // An empty block ends a native query and a native insert's data. It is too short to compress,
    // so it also stands literally in LZ4 and ZSTD frames.
    private static final String EMPTY_BLOCK =
            new String(new byte[] {1, 0, 2, -1, -1, -1, -1, 0, 0, 0}, ISO_8859_1);
    private static final String ZSTD_MAGIC =
            new String(new byte[] {0x28, (byte) 0xb5, 0x2f, (byte) 0xfd}, ISO_8859_1);
    private static final int ZSTD_HEADERS_LENGTH = 9;
    private static final int ZSTD_CHECKSUM_FLAG = 4;
    private static final int ZSTD_CHECKSUM_LENGTH = 4;

    private final InputStream in;
    private final byte[] chunk = new byte[1 << 16];
    private final StringBuilder buffer = new StringBuilder();
    private int firstByte = -1;

    RequestReader(InputStream in) {
        this.in = in;
    }

    /** Null at the end of the stream. */
    @Nullable Request next() throws IOException {
        try {
            char first = byteAt(0);
            boolean opening = firstByte < 0;
            firstByte = opening ? first : firstByte;
            if (firstByte == NATIVE_HELLO) {
                return opening ? take(Request.Kind.OTHER, endOfHello()) : nextNative(first);
            }
            return firstByte >= 'A' && firstByte <= 'Z'
                    ? take(Request.Kind.HTTP, endOfHttp())
                    : take(Request.Kind.OTHER, buffer.length());
        } catch (EOFException end) {
            return buffer.length() == 0 ? null : take(Request.Kind.OTHER, buffer.length());
        }
    }

    private int endOfHttp() throws IOException {
        int end = after("\r\n\r\n", 0);
        String head = buffer.substring(0, end);
        if (CHUNKED.matcher(head).find()) {
            int size;
            do {
                int data = after("\r\n", end);
                size = Integer.parseInt(buffer.substring(end, data).strip(), 16);
                end = data + size + 2;
            } while (size > 0);
            return end;
        }
        Matcher length = CONTENT_LENGTH.matcher(head);
        return length.find() ? end + Integer.parseInt(length.group(1)) : end;
    }

    private Request nextNative(char packet) throws IOException {
        if (packet != NATIVE_QUERY && packet != NATIVE_DATA) {
            return take(Request.Kind.OTHER, 1);
        }
        int end = after(EMPTY_BLOCK, 0);
        int zstd = end - EMPTY_BLOCK.length() - ZSTD_HEADERS_LENGTH;
        if (zstd >= 0
                && buffer.substring(zstd, end).startsWith(ZSTD_MAGIC)
                && (buffer.charAt(zstd + ZSTD_MAGIC.length()) & ZSTD_CHECKSUM_FLAG) != 0) {
            end += ZSTD_CHECKSUM_LENGTH;
        }
        boolean blocksFollow =
                packet == NATIVE_QUERY
                        && INSERT_WITH_BLOCKS
                                .matcher(buffer)
                                .region(0, Math.min(end, buffer.length()))
                                .find();
        return take(blocksFollow ? Request.Kind.NATIVE_INSERT_START : Request.Kind.NATIVE, end);
    }

    /**
     * The packet's type, the client's name, its version and revision, then database, user,
     * password.
     */
    private int endOfHello() throws IOException {
        int end = afterString(1);
        for (int i = 0; i < HELLO_NUMBERS; i++) {
            end = afterVarint(end);
        }
        for (int i = 0; i < HELLO_CREDENTIALS; i++) {
            end = afterString(end);
        }
        return end;
    }

    private int afterVarint(int start) throws IOException {
        int last = start;
        while (byteAt(last) >= 0x80) {
            last++;
        }
        return last + 1;
    }

    private int afterString(int start) throws IOException {
        int text = afterVarint(start);
        int length = 0;
        for (int i = text - 1; i >= start; i--) {
            length = (length << 7) | (buffer.charAt(i) & 0x7f);
        }
        return text + length;
    }

    private int after(String wanted, int start) throws IOException {
        int found = buffer.indexOf(wanted, start);
        while (found < 0) {
            int searched = Math.max(start, buffer.length() - wanted.length());
            fillTo(buffer.length() + 1);
            found = buffer.indexOf(wanted, searched);
        }
        return found + wanted.length();
    }

    private char byteAt(int index) throws IOException {
        fillTo(index + 1);
        return buffer.charAt(index);
    }

    private Request take(Request.Kind kind, int length) throws IOException {
        fillTo(length);
        Request request = new Request(kind, buffer.substring(0, length));
        buffer.delete(0, length);
        return request;
    }

    private void fillTo(int length) throws IOException {
        while (buffer.length() < length) {
            int read = in.read(chunk);
            if (read < 0) {
                throw new EOFException();
            }
            buffer.append(new String(chunk, 0, read, ISO_8859_1));
        }
    }
}
