package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.Latin1;
import io.flinkclickhouse.codec.column.StringColumn;
import org.apache.flink.table.data.StringData;
import org.objectweb.asm.Label;
import org.objectweb.asm.Type;

/**
 * The strings of one column on the {@link Stage}. They go straight into the free part of the
 * column's array, each after its length, and a row's number is where its string ends.
 */
final class StringLane extends Lane {

    private static final Type BYTES = Type.getType(byte[].class);

    private final StringColumn column;
    private final boolean text;

    /** The column's place among the stage's string columns. */
    private final int index;

    private byte[] takenOut = {};

    StringLane(Slot slot, StringConverter converter, int position, int index, int start) {
        super(slot, position, Integer.BYTES, start);
        this.column = converter.column();
        this.text = converter.takesText();
        this.index = index;
    }

    @Override
    void copy(CopierCode code, int field) {
        if (code.binary) {
            copyFromRow(code, field);
        } else if (text) {
            copyText(code, field);
        } else {
            branchOnNull(code, field, () -> code.get("getBinary", field), () -> pushNoBytes(code));
            int bytes = code.keep(BYTES);
            code.postpone(() -> put(code, bytes, "putBytes"));
        }
    }

    private void copyFromRow(CopierCode code, int field) {
        branchOnNull(
                code,
                field,
                () -> code.getWord(field),
                () -> code.out.push(CopierSteps.EMPTY_WORD));
        int word = code.keep(Type.LONG_TYPE);
        code.postpone(
                () -> {
                    code.pushMemory();
                    put(code, word, "putFromRow");
                });
    }

    private void copyText(CopierCode code, int field) {
        code.out.push((String) null);
        int string = code.keep(Type.getType(StringData.class));
        branchOnNull(
                code,
                field,
                () -> {
                    code.get("getString", field);
                    code.out.dup();
                    code.out.storeLocal(string);
                    code.call(CopierSteps.class, "latin1");
                },
                () -> pushNoBytes(code));
        int latin1 = code.keep(BYTES);
        code.postpone(
                () -> {
                    Label other = new Label();
                    Label end = new Label();
                    code.out.loadLocal(latin1);
                    code.out.ifNull(other);
                    put(code, latin1, "putLatin1");
                    code.out.goTo(end);
                    code.out.mark(other);
                    put(code, string, "putEncoded");
                    code.out.mark(end);
                });
    }

    private static void pushNoBytes(CopierCode code) {
        code.call(CopierSteps.class, "noBytes");
    }

    private void put(CopierCode code, int value, String step) {
        code.out.loadLocal(value);
        code.pushStrings(index);
        code.pushWaiting(valuesAt);
        code.call(CopierSteps.class, step);
        code.addToResult();
    }

    /** Tells the copiers where the column stands, before the stage's first row. */
    void open(long[] waiting, byte[][] strings) {
        strings[index] = column.array();
        waiting[valuesAt - 1] = column.size();
    }

    /** Looking at many rows at once for anything but ASCII costs far less than looking at each. */
    @Override
    void flushValues(long[] waiting, int rows) {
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
