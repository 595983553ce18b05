package io.flinkclickhouse.codec.write;

import com.google.common.base.Utf8;
import io.flinkclickhouse.codec.column.StringColumn;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinarySection;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.binary.BinaryStringData;

/** Puts Flink's strings into a column as UTF-8, without garbage. */
final class Utf8Text {

    private Utf8Text() {}

    static void append(StringData value, StringColumn out) {
        if (!(value instanceof BinaryStringData)) {
            out.append(value.toBytes());
            return;
        }
        BinaryStringData string = (BinaryStringData) value;
        BinarySection bytes = string.getBinarySection();
        String text = string.getJavaObject();
        if (bytes == null) {
            append(text, out);
            return;
        }
        if (text != null) {
            if (out.tryAppendAscii(text)) {
                return;
            }
            // If Flink made the bytes from this text, it has put '?' for any lone surrogate.
            checkSurrogates(text);
        }
        int length = bytes.getSizeInBytes();
        int start = out.reserve(length);
        BinarySegmentUtils.copyToBytes(
                bytes.getSegments(), bytes.getOffset(), out.array(), start, length);
    }

    static void append(String text, StringColumn out) {
        if (!out.tryAppendAscii(text)) {
            int start = out.reserve(encodedLength(text));
            encode(text, out.array(), start);
        }
    }

    static void checkSurrogates(String text) {
        encodedLength(text);
    }

    private static int encodedLength(String text) {
        try {
            return Utf8.encodedLength(text);
        } catch (IllegalArgumentException e) {
            throw new Rejection(
                    Rejection.show(text)
                            + " has half of a surrogate pair, which UTF-8 cannot express. Mend"
                            + " the step that cut the text inside a character.");
        }
    }

    private static void encode(String text, byte[] out, int start) {
        int at = start;
        int i = 0;
        while (i < text.length()) {
            int point = text.codePointAt(i);
            i += Character.charCount(point);
            if (point < 0x80) {
                out[at++] = (byte) point;
                continue;
            }
            int trailing = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
            out[at++] = (byte) ((0xFF80 >> trailing) | (point >> (6 * trailing)));
            for (int shift = 6 * (trailing - 1); shift >= 0; shift -= 6) {
                out[at++] = (byte) (0x80 | ((point >> shift) & 0x3F));
            }
        }
    }
}
