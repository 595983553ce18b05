package io.flinkclickhouse.sink.batch;

import io.flinkclickhouse.codec.Column;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Finds each key's last row, in linear time, with a hash table that is kept between batches. */
final class Coalescer {
    private static final int FIRST_CAPACITY = 1 << 6;
    private static final int LOOK_AHEAD_ROWS = 128;
    private static final long MIX = 0x9E3779B97F4A7C15L;

    /** Keeps keys that happen to collide from colliding in every batch. */
    private final long seed = ThreadLocalRandom.current().nextLong();

    /** A slot holds a hash in its high half and a row plus one in its low half, or zero. */
    private long[] slots = new long[FIRST_CAPACITY];

    /**
     * The rows that were kept until an earlier one of their key turned out to have a higher
     * version.
     */
    private final BitSet outranked = new BitSet();

    /**
     * The hashes of the rows that {@link #lookAhead} last read. Only their high halves are used.
     */
    private final long[] hashes = new long[LOOK_AHEAD_ROWS];

    @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the reads.
    private long lookedAt;

    long capacity() {
        return (long) Long.BYTES * (slots.length + hashes.length);
    }

    /**
     * Puts those rows at the start of {@code kept}, in their order, and returns how many.
     *
     * @param version if given, a key's row is the last of those with its highest version
     */
    int lastOfEachKey(Column[] key, @Nullable Column version, int rows, int[] kept) {
        if (ascends(key, rows)) {
            Arrays.setAll(kept, row -> row);
            return rows;
        }
        int first = rows;
        for (int end = rows; end > 0; end -= hashes.length) {
            int start = Math.max(0, end - hashes.length);
            lookAhead(key, start, end);
            for (int row = end - 1; row >= start; row--) {
                if (add(key, version, row, hash(row - start))) {
                    kept[--first] = row;
                    if (2 * (rows - first) > slots.length) {
                        grow();
                    }
                }
            }
        }
        int count = 0;
        for (int i = first; i < rows; i++) {
            if (!outranked.get(kept[i])) {
                kept[count++] = kept[i];
            }
        }
        outranked.clear();
        Arrays.fill(slots, 0);
        return count;
    }

    /** Ascending keys, as of a sorted backfill or of generated ids, need no hash table. */
    private static boolean ascends(Column[] key, int rows) {
        for (int row = 1; row < rows; row++) {
            int order = 0;
            for (int i = 0; order == 0 && i < key.length; i++) {
                order = key[i].compare(row - 1, row);
            }
            if (order >= 0) {
                return false;
            }
        }
        return true;
    }

    /**
     * Hashes some rows and reads their slots. A large table is not in the processor's cache, and
     * these reads wait for memory together, where those of {@link #add} would wait in turn.
     */
    private void lookAhead(Column[] key, int start, int end) {
        Arrays.fill(hashes, seed);
        for (Column column : key) {
            for (int i = 0; i < end - start; i++) {
                hashes[i] =
                        (Long.rotateLeft(hashes[i], Integer.SIZE) ^ column.hash(start + i)) * MIX;
            }
        }
        long seen = 0;
        for (int i = 0; i < end - start; i++) {
            seen |= slots[hash(i) & (slots.length - 1)];
        }
        lookedAt = seen;
    }

    private int hash(int i) {
        return (int) (hashes[i] >>> 32);
    }

    /** Returns whether the row is the best of its key so far. */
    private boolean add(Column[] key, @Nullable Column version, int row, int hash) {
        int mask = slots.length - 1;
        int at = hash & mask;
        for (long slot = slots[at]; slot != 0; slot = slots[at]) {
            if ((int) (slot >>> 32) == hash && equal(key, row, (int) slot - 1)) {
                if (version == null || version.compare(row, (int) slot - 1) <= 0) {
                    return false;
                }
                outranked.set((int) slot - 1);
                break;
            }
            at = (at + 1) & mask;
        }
        slots[at] = ((long) hash << 32) | (row + 1);
        return true;
    }

    private static boolean equal(Column[] key, int a, int b) {
        for (Column column : key) {
            if (!column.equal(a, b)) {
                return false;
            }
        }
        return true;
    }

    private void grow() {
        long[] old = slots;
        slots = new long[old.length * 2];
        int mask = slots.length - 1;
        for (long slot : old) {
            if (slot != 0) {
                int at = (int) (slot >>> 32) & mask;
                while (slots[at] != 0) {
                    at = (at + 1) & mask;
                }
                slots[at] = slot;
            }
        }
    }
}
