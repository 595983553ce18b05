package io.flinkclickhouse.codec.read;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** The primitives of the Native format. Never takes a byte that belongs to the next block. */
final class BlockInput {
    private static final int MAX_BYTES = Integer.MAX_VALUE - 16;

    /** Above this, memory is taken only as the bytes arrive, in case the length is garbage. */
    private static final int TRUSTED_BYTES = 16 << 20;

    private final InputStream in;

    BlockInput(InputStream in) {
        this.in = in;
    }

    int readCount() throws IOException {
        long value = 0;
        for (int shift = 0; shift < 35; shift += 7) {
            int b = in.read();
            if (b < 0) {
                throw cutOff();
            }
            value |= (long) (b & 0x7F) << shift;
            if (b < 0x80) {
                return size(value);
            }
        }
        throw tooLarge();
    }

    long readLong() throws IOException {
        return ByteBuffer.wrap(readBytes(Long.BYTES)).order(ByteOrder.LITTLE_ENDIAN).getLong();
    }

    String readText() throws IOException {
        return new String(readBytes(readCount()), StandardCharsets.UTF_8);
    }

    byte[] readBytes(long count) throws IOException {
        int length = size(count);
        if (length > TRUSTED_BYTES) {
            byte[] bytes = in.readNBytes(length);
            if (bytes.length < length) {
                throw cutOff();
            }
            return bytes;
        }
        byte[] bytes = new byte[length];
        readFully(bytes, 0, length);
        return bytes;
    }

    /**
     * Reads strings in bulk, leaving their length prefixes between them. Each string still to come
     * takes at least a byte, so that many bytes can always be read ahead.
     */
    WireColumn readStrings(int rows) throws IOException {
        byte[] data = readBytes(rows);
        int filled = rows;
        int[] starts = new int[rows];
        int[] ends = new int[rows];
        int at = 0;
        for (int row = 0; row < rows; row++) {
            long length = 0;
            for (int shift = 0; ; shift += 7) {
                if (at == filled) {
                    data = fill(data, filled, (long) at + rows - row);
                    filled = at + rows - row;
                }
                byte b = data[at++];
                length |= (long) (b & 0x7F) << shift;
                if (b >= 0) {
                    break;
                } else if (shift == 28) {
                    throw tooLarge();
                }
            }
            if (at + length > filled) {
                long certain = at + length + rows - row - 1;
                data = fill(data, filled, certain);
                filled = (int) certain;
            }
            starts[row] = at;
            at += (int) length;
            ends[row] = at;
        }
        return WireColumn.strings(data, starts, ends);
    }

    private byte[] fill(byte[] data, int filled, long target) throws IOException {
        int end = size(target);
        byte[] grown = data;
        for (int at = filled; at < end; ) {
            if (at == grown.length) {
                grown = Arrays.copyOf(grown, (int) Math.min(MAX_BYTES, Math.max(64, 3L * at)));
            }
            int stop = Math.min(end, grown.length);
            readFully(grown, at, stop - at);
            at = stop;
        }
        return grown;
    }

    private void readFully(byte[] into, int offset, int length) throws IOException {
        if (in.readNBytes(into, offset, length) < length) {
            throw cutOff();
        }
    }

    static int size(long value) throws IOException {
        if (value < 0 || value > MAX_BYTES) {
            throw tooLarge();
        }
        return (int) value;
    }

    private static IOException tooLarge() {
        return new IOException(
                "A column of the server's reply is malformed or holds more than 2 GiB in one"
                        + " block. If the values are that large, lower 'scan.fetch-size'.");
    }

    private static EOFException cutOff() {
        return new EOFException("The server's reply ends in the middle of a block.");
    }
}
