package io.flinkclickhouse.codec.column;

import static org.apache.flink.util.Preconditions.checkArgument;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.apache.flink.annotation.Internal;

/** Reads back what {@link NativeOutput} wrote. It throws BufferUnderflowException at the end. */
@Internal
public final class NativeInput {

    private final ByteBuffer in;

    public NativeInput(byte[] block) {
        this.in = ByteBuffer.wrap(block).order(ByteOrder.LITTLE_ENDIAN);
    }

    public int remaining() {
        return in.remaining();
    }

    public int readVarInt() {
        long value = 0;
        byte next;
        int shift = 0;
        do {
            next = in.get();
            value |= (next & 0x7FL) << shift;
            shift += 7;
        } while (next < 0 && shift < Integer.SIZE);
        checkArgument(next >= 0 && value <= Integer.MAX_VALUE, "a count is too large");
        return (int) value;
    }

    public String readString() {
        return new String(readBytes(), StandardCharsets.UTF_8);
    }

    byte[] readBytes() {
        int length = readVarInt();
        if (length > in.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    int readInt() {
        return in.getInt();
    }

    void expectLong(long expected) {
        long found = in.getLong();
        checkArgument(found == expected, "found %s where %s belongs", found, expected);
    }

    void readInto(Bytes target, long length) {
        target.append(in, length);
    }
}
