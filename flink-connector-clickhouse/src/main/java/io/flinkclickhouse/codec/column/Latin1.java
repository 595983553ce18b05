package io.flinkclickhouse.codec.column;

import org.apache.flink.annotation.Internal;

/** Text of one byte for each char, which is also its UTF-8 as long as it is ASCII. */
@Internal
public final class Latin1 {

    private static final long HIGH_BITS = 0x8080808080808080L;

    private Latin1() {}

    public static boolean isAscii(byte[] bytes, int from, int to) {
        long seen = 0;
        int at = from;
        for (; at < to - (Long.BYTES - 1); at += Long.BYTES) {
            seen |= LittleEndian.getLong(bytes, at);
        }
        for (; at < to; at++) {
            seen |= bytes[at];
        }
        return (seen & HIGH_BITS) == 0;
    }

    /** Appends the text as UTF-8. */
    public static void append(byte[] bytes, int from, int to, StringColumn out) {
        if (isAscii(bytes, from, to)) {
            out.append(bytes, from, to);
            return;
        }
        int length = to - from;
        for (int i = from; i < to; i++) {
            length += bytes[i] >>> 31;
        }
        int at = out.reserve(length);
        byte[] target = out.array();
        for (int i = from; i < to; i++) {
            byte next = bytes[i];
            if (next < 0) {
                target[at++] = (byte) (0xC0 | ((next & 0xFF) >> 6));
                next &= (byte) 0xBF;
            }
            target[at++] = next;
        }
    }
}
