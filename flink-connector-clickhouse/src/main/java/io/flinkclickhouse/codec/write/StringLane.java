package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.StringColumn;
import org.apache.flink.table.data.StringData;
import org.objectweb.asm.Label;
import org.objectweb.asm.Type;

/** The strings of one column. This writes the code that finds them in a row. */
abstract class StringLane extends Lane {
    private static final Type BYTES = Type.getType(byte[].class);

    final StringColumn column;
    private final boolean text;

    StringLane(Slot slot, StringConverter converter, int position, Places places) {
        super(slot, position, Integer.BYTES, places);
        this.column = converter.column();
        this.text = converter.takesText();
    }

    /**
     * Writes the call that takes the string on the stack, and pushes its bytes in the column.
     *
     * @param step putBytes, putLatin1, putEncoded or putFromRow, for each form of string
     */
    abstract void call(CopierCode code, String step);

    @Override
    final void copy(CopierCode code, int field) {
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
        call(code, step);
        code.addToResult();
    }
}
