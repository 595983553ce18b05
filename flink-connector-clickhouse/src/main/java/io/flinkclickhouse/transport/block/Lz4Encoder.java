package io.flinkclickhouse.transport.block;

import io.flinkclickhouse.transport.format.LittleEndian;
import java.util.Arrays;

/**
 * Makes LZ4 blocks in three ways that cost less than a full search for repeats, and that any LZ4
 * decoder reads. A block is a run of sequences, each of some literal bytes and then a copy of
 * earlier bytes. One thread uses an encoder at a time.
 */
final class Lz4Encoder {

    private static final int MIN_MATCH = 4;

    /** A sequence's first byte has two lengths of four bits. This value says that more follows. */
    private static final int LONG_LENGTH = 15;

    /** The format wants a block to end in literals. No match reaches into this many last bytes. */
    private static final int TAIL = 12;

    /**
     * How far back the high bytes are copied from. Bytes that were written a moment ago would make
     * the server's decoder wait for each of its own stores.
     */
    private static final int DISTANCE = 8 * Long.BYTES;

    /** The format has two bytes for how far back a copy begins. */
    private static final int MAX_DISTANCE = 0xFFFF;

    private static final int SEARCH_STEP = 4;
    private static final int HASH_BITS = 12;
    private static final long HASH_FACTOR = 0x9E3779B97F4A7C15L;

    /** Where the search last saw a word, by the word's hash. */
    private final int[] seenAt = new int[1 << HASH_BITS];

    /** The room that any LZ4 encoder needs in its target. */
    static int maxLength(int length) {
        return length + length / 255 + 32;
    }

    /**
     * Takes the bytes as 64-bit numbers, and copies the high bytes of each from an earlier one. For
     * ids, times and offsets that saves about as much as a search, in a fraction of the time.
     */
    static int copyHighBytes(byte[] source, int from, int to, byte[] target, int start) {
        int out = start;
        int literals = from;
        for (int at = from + DISTANCE; at <= to - TAIL - Long.BYTES; at += Long.BYTES) {
            long number = LittleEndian.getLong(source, at);
            long earlier = LittleEndian.getLong(source, at - DISTANCE);
            int same = Long.numberOfLeadingZeros(number ^ earlier) >> 3;
            if (same < MIN_MATCH) {
                continue;
            }
            int low = Long.BYTES - same;
            if (literals == at) {
                // The lengths and the low bytes fit into one store.
                LittleEndian.setLong(
                        target, out, (number << Byte.SIZE) | (low << 4) | (same - MIN_MATCH));
                out += 1 + low;
            } else {
                int lengths = out;
                out = store(source, literals, at + low, target, out);
                target[lengths] |= (byte) (same - MIN_MATCH);
            }
            LittleEndian.setInt(target, out, DISTANCE);
            out += Short.BYTES;
            literals = at + Long.BYTES;
        }
        return store(source, literals, to, target, out);
    }

    /**
     * Searches only for repeats of eight bytes or more, and only at every fourth byte. In values
     * with long common parts, such as URLs, that finds most of what a full search does.
     */
    int copyLongRepeats(byte[] source, int from, int to, byte[] target, int start) {
        Arrays.fill(seenAt, from);
        int last = to - TAIL - Long.BYTES;
        int out = start;
        int literals = from;
        int at = from + 1;
        while (at <= last) {
            long word = LittleEndian.getLong(source, at);
            int hash = (int) ((word * HASH_FACTOR) >>> (Long.SIZE - HASH_BITS));
            int distance = at - seenAt[hash];
            seenAt[hash] = at;
            if (LittleEndian.getLong(source, at - distance) != word || distance > MAX_DISTANCE) {
                at += SEARCH_STEP;
                continue;
            }
            int end = endOfRepeat(source, at + Long.BYTES, distance, last);
            int earliest = Math.max(literals, from + distance);
            while (at > earliest && source[at - 1] == source[at - 1 - distance]) {
                at--;
            }
            int lengths = out;
            out = store(source, literals, at, target, out);
            target[lengths] |= (byte) Math.min(end - at - MIN_MATCH, LONG_LENGTH);
            LittleEndian.setInt(target, out, distance);
            out = restOfLength(end - at - MIN_MATCH, target, out + Short.BYTES);
            literals = end;
            at = end;
        }
        return store(source, literals, to, target, out);
    }

    /** Compares words that begin at {@code last} or before with those {@code distance} back. */
    private static int endOfRepeat(byte[] source, int from, int distance, int last) {
        int at = from;
        for (; at <= last; at += Long.BYTES) {
            long different =
                    LittleEndian.getLong(source, at) ^ LittleEndian.getLong(source, at - distance);
            if (different != 0) {
                return at + (Long.numberOfTrailingZeros(different) >> 3);
            }
        }
        return at;
    }

    /** Writes the bytes as they are, as the last sequence of a block. */
    static int store(byte[] source, int from, int to, byte[] target, int start) {
        target[start] = (byte) (Math.min(to - from, LONG_LENGTH) << 4);
        int out = restOfLength(to - from, target, start + 1);
        System.arraycopy(source, from, target, out, to - from);
        return out + to - from;
    }

    private static int restOfLength(int length, byte[] target, int start) {
        if (length < LONG_LENGTH) {
            return start;
        }
        int out = start;
        int rest = length - LONG_LENGTH;
        for (; rest >= 0xFF; rest -= 0xFF) {
            target[out++] = (byte) 0xFF;
        }
        target[out] = (byte) rest;
        return out + 1;
    }
}
