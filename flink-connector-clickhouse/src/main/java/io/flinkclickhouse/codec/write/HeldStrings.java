package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.ColumnData;
import io.flinkclickhouse.codec.column.Latin1;
import io.flinkclickhouse.codec.column.LittleEndian;
import java.util.Arrays;

/**
 * The strings of one column on the {@link Shelf}, in the forms that {@link ShelfSteps} gives them.
 * Equal strings in different forms pass for different.
 */
final class HeldStrings extends StringLane {
    private final int copiesAt;

    HeldStrings(Slot slot, StringConverter converter, int position, Places places) {
        super(slot, converter, position, places);
        // The steps count on its being the very next place.
        this.copiesAt = places.next();
    }

    @Override
    void call(CopierCode code, String step) {
        code.pushStrings();
        code.pushNumbers(valuesAt);
        code.call(ShelfSteps.class, step);
    }

    long hash(long[] numbers, byte[][] strings, int row) {
        long word = numbers[row + valuesAt];
        if (word < 0) {
            return word;
        }
        byte[] bytes = array(word, strings, row);
        int length = (int) word;
        long hash = length;
        int at = 0;
        for (; at <= length - Long.BYTES; at += Long.BYTES) {
            hash = ColumnData.mix(hash, LittleEndian.getLong(bytes, at));
        }
        for (; at < length; at++) {
            hash = Long.rotateLeft(hash, Byte.SIZE) ^ (bytes[at] & 0xFF);
        }
        return hash;
    }

    boolean equal(long[] numbers, byte[][] strings, int a, int b) {
        long word = numbers[a + valuesAt];
        if (word != numbers[b + valuesAt]) {
            return false;
        }
        int length = (int) word;
        return word < 0
                || Arrays.equals(
                        array(word, strings, a), 0, length, array(word, strings, b), 0, length);
    }

    void release(long[] numbers, byte[][] strings, int row) {
        releaseFlag(numbers, row);
        long word = numbers[row + valuesAt];
        if (word < 0) {
            column.appendShort(word, Fields.shortLength(word));
        } else if (word >= CopierSteps.LATIN1) {
            Latin1.append(array(word, strings, row), 0, (int) word, column);
        } else {
            column.append(array(word, strings, row), 0, (int) word);
        }
    }

    private byte[] array(long word, byte[][] strings, int row) {
        return strings[row + (word >= CopierSteps.LATIN1 ? valuesAt : copiesAt)];
    }
}
