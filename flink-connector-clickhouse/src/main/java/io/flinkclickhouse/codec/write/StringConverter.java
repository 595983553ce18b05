package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.StringColumn;

/** Text or bytes into String. */
final class StringConverter extends Converter {

    private final StringColumn column;
    private final boolean text;

    StringConverter(StringColumn column, boolean text) {
        this.column = column;
        this.text = text;
    }

    boolean takesText() {
        return text;
    }

    StringColumn column() {
        return column;
    }

    @Override
    void write(Fields in, int position) {
        if (text) {
            in.copyText(position, column);
        } else {
            in.copyBytes(position, column);
        }
    }
}
