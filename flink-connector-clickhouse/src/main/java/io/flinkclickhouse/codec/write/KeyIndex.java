package io.flinkclickhouse.codec.write;

import static io.flinkclickhouse.codec.column.ColumnData.mix;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the row of a {@link Shelf} that has the same key as another. */
final class KeyIndex {
    static final int NONE = -1;
    static final int MOST_KEYS = 1 << 12;

    private static final int SLOT_BITS = 14;

    /** Multiplying by this gives consecutive ids a slot each, which a random hash would not. */
    private static final long GOLDEN = 0x9E3779B97F4A7C15L;

    /** Varies the steps after a collision, and the first slot unless the key is one number. */
    private final long seed = ThreadLocalRandom.current().nextLong();

    private final short[] slots = new short[1 << SLOT_BITS];
    private final int[] fixedAt;
    private final HeldStrings[] texts;
    private final int stride;

    /** The place of a key that is just one number. Setting up the loops costs more than it does. */
    private final int onlyAt;

    /** {@code stride} is how many numbers each row has. */
    KeyIndex(List<FixedLane> fixed, List<HeldStrings> texts, int stride) {
        // Only its flag tells NULL from zero, or from the empty string.
        IntStream flags =
                Stream.concat(fixed.stream(), texts.stream()).flatMapToInt(Lane::flagPlaces);
        this.fixedAt =
                IntStream.concat(fixed.stream().mapToInt(lane -> lane.valuesAt), flags).toArray();
        this.texts = texts.toArray(new HeldStrings[0]);
        this.stride = stride;
        this.onlyAt = fixedAt.length == 1 && texts.isEmpty() ? fixedAt[0] : NONE;
        clear();
    }

    /** Makes {@code row} the row of its key, and returns the one that was, or {@link #NONE}. */
    int replace(int row, long[] numbers, byte[][] strings) {
        int start = row * stride;
        long hash = hash(numbers, strings, start);
        int slot = (int) ((hash * GOLDEN) >>> (Long.SIZE - SLOT_BITS));
        int other = slots[slot];
        while (other != NONE && !equal(numbers, strings, start, other * stride)) {
            // Some evenly spaced ids all start at a few slots, so each goes on by its own odd step.
            slot = (slot + ((int) mix(seed, hash) | 1)) & (slots.length - 1);
            other = slots[slot];
        }
        slots[slot] = (short) row;
        return other;
    }

    private long hash(long[] numbers, byte[][] strings, int row) {
        if (onlyAt != NONE) {
            return numbers[row + onlyAt];
        }
        long hash = seed;
        for (int at : fixedAt) {
            hash = mix(hash, numbers[row + at]);
        }
        for (HeldStrings text : texts) {
            hash = mix(hash, text.hash(numbers, strings, row));
        }
        return hash;
    }

    private boolean equal(long[] numbers, byte[][] strings, int a, int b) {
        if (onlyAt != NONE) {
            return numbers[a + onlyAt] == numbers[b + onlyAt];
        }
        for (int at : fixedAt) {
            if (numbers[a + at] != numbers[b + at]) {
                return false;
            }
        }
        for (HeldStrings text : texts) {
            if (!text.equal(numbers, strings, a, b)) {
                return false;
            }
        }
        return true;
    }

    void clear() {
        Arrays.fill(slots, (short) NONE);
    }
}
