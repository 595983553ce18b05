package io.flinkclickhouse.codec.write;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Reads an ASCII string straight from the array inside it. Java's own ways make another array, or
 * go by way of chars at three times the cost. This needs {@code java.lang} to be open, as Flink's
 * scripts make it; otherwise no string shows its array, and the caller encodes it.
 */
final class AsciiStrings {

    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final @Nullable VarHandle VALUE = valueField();

    private AsciiStrings() {}

    private static @Nullable VarHandle valueField() {
        try {
            return MethodHandles.privateLookupIn(String.class, MethodHandles.lookup())
                    .findVarHandle(String.class, "value", byte[].class);
        } catch (ReflectiveOperationException | SecurityException e) {
            return null;
        }
    }

    /** Returns the string's own array, not to be changed, if that has one byte for each char. */
    static byte @Nullable [] latin1(String text) {
        if (VALUE == null) {
            return null;
        }
        byte[] bytes = (byte[]) VALUE.get(text);
        return bytes.length == text.length() ? bytes : null;
    }

    /** Copies the bytes and tells whether they are ASCII. Up to eight more may be overwritten. */
    static boolean copy(byte[] latin1, byte[] target, int start) {
        int last = latin1.length - Long.BYTES;
        long seen = last < 0 ? fewerThanEight(latin1) : (long) LONGS.get(latin1, last);
        LONGS.set(target, start + Math.max(0, last), seen);
        for (int at = 0; at < last; at += Long.BYTES) {
            long word = (long) LONGS.get(latin1, at);
            LONGS.set(target, start + at, word);
            seen |= word;
        }
        return (seen & HIGH_BITS) == 0;
    }

    /** Reads pieces that overlap, which is quicker than a loop. */
    private static long fewerThanEight(byte[] bytes) {
        int last = bytes.length - Integer.BYTES;
        if (last >= 0) {
            return Integer.toUnsignedLong((int) INTS.get(bytes, 0))
                    | (Integer.toUnsignedLong((int) INTS.get(bytes, last)) << (Byte.SIZE * last));
        }
        if (bytes.length == 0) {
            return 0;
        }
        return byteInPlace(bytes, 0)
                | byteInPlace(bytes, bytes.length >> 1)
                | byteInPlace(bytes, bytes.length - 1);
    }

    private static long byteInPlace(byte[] bytes, int at) {
        return (bytes[at] & 0xFFL) << (Byte.SIZE * at);
    }
}
