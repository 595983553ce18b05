package io.flinkclickhouse.sql;

import java.util.Collection;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;

/** Turns users' names and values into SQL text that can mean nothing but that name or value. */
@Internal
public final class Sql {
    private Sql() {}

    /** Returns {@code name} in backticks. */
    public static String identifier(String name) {
        return quote(name, '`');
    }

    /** Returns the names in backticks, separated by commas. */
    public static String identifiers(Collection<String> names) {
        return names.stream().map(Sql::identifier).collect(Collectors.joining(", "));
    }

    /** Returns {@code value} as a string literal. */
    public static String literal(String value) {
        return quote(value, '\'');
    }

    /** Returns a string literal that holds exactly these bytes, UTF-8 or not. */
    public static String literal(byte[] value) {
        StringBuilder text = new StringBuilder(value.length * 4 + 2).append('\'');
        for (byte b : value) {
            appendEscapedByte(text, b);
        }
        return text.append('\'').toString();
    }

    private static String quote(String value, char quote) {
        StringBuilder text = new StringBuilder(value.length() + 2).append(quote);
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            if (c == quote || c == '\\') {
                text.append('\\').append(c);
            } else if (c < ' ') {
                appendEscapedByte(text, c);
            } else {
                text.append(c);
            }
        }
        return text.append(quote).toString();
    }

    private static void appendEscapedByte(StringBuilder text, int value) {
        text.append("\\x")
                .append(Character.forDigit((value >> 4) & 0xF, 16))
                .append(Character.forDigit(value & 0xF, 16));
    }
}
