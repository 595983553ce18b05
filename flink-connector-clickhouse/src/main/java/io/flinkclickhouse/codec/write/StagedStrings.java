package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.Latin1;
import io.flinkclickhouse.codec.column.StringColumn;

/**
 * The strings of one column on the {@link Stage}. They go straight into the free part of the
 * column's array, each after its length, and a row's number is where its string ends.
 */
final class StagedStrings extends StringLane {
    /** The column's place among the stage's string columns. */
    private final int index;

    private byte[] takenOut = {};

    StagedStrings(Slot slot, StringConverter converter, int position, int index, Places places) {
        super(slot, converter, position, places);
        this.index = index;
    }

    @Override
    void call(CopierCode code, String step) {
        code.pushStrings(index);
        code.pushNumbers(valuesAt);
        code.call(CopierSteps.class, step);
    }

    /** Tells the copiers where the column stands, before the stage's first row. */
    void open(long[] waiting, byte[][] strings) {
        strings[index] = column.array();
        waiting[valuesAt - 1] = column.size();
    }

    /** Looking at many rows at once for anything but ASCII costs far less than looking at each. */
    void flush(long[] waiting, int rows) {
        flushFlags(waiting, rows);
        int end = (int) waiting[valuesAt + rows - 1];
        if (!Latin1.isAscii(column.array(), column.size(), end) && needsEncoding(waiting, rows)) {
            encode(waiting, rows, end);
        } else {
            column.appendInPlace(waiting, valuesAt, rows);
        }
    }

    /** The bytes outside ASCII may all be those of UTF-8, or the lengths of long strings. */
    private boolean needsEncoding(long[] waiting, int rows) {
        byte[] strings = column.array();
        for (int at = valuesAt; at < valuesAt + rows; at++) {
            if (waiting[at] >= CopierSteps.LATIN1
                    && !Latin1.isAscii(
                            strings,
                            StringColumn.afterLength(strings, (int) waiting[at - 1]),
                            (int) waiting[at])) {
                return true;
            }
        }
        return false;
    }

    /** Takes the strings out, since they may grow, and appends them one by one. */
    private void encode(long[] waiting, int rows, int end) {
        int start = column.size();
        if (takenOut.length < end - start) {
            takenOut = new byte[2 * (end - start)];
        }
        System.arraycopy(column.array(), start, takenOut, 0, end - start);
        for (int at = valuesAt; at < valuesAt + rows; at++) {
            int from = StringColumn.afterLength(takenOut, (int) waiting[at - 1] - start);
            int to = (int) waiting[at] - start;
            if (waiting[at] >= CopierSteps.LATIN1) {
                Latin1.append(takenOut, from, to, column);
            } else {
                column.append(takenOut, from, to);
            }
        }
    }
}
