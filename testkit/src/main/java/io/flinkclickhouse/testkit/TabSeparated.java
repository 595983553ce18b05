package io.flinkclickhouse.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads ClickHouse's TabSeparated output. */
final class TabSeparated {
    private static final String ESCAPE_LETTERS = "bfrnt0";
    private static final String ESCAPED_CHARACTERS = "\b\f\r\n\t\0";

    private TabSeparated() {}

    static List<String> lines(byte[] reply) {
        List<String> lines =
                new ArrayList<>(Arrays.asList(new String(reply, UTF_8).split("\n", -1)));
        if (lines.get(lines.size() - 1).isEmpty()) {
            lines.remove(lines.size() - 1);
        }
        return lines;
    }

    static List<@Nullable String> fields(String line) {
        List<@Nullable String> fields = new ArrayList<>();
        for (String field : line.split("\t", -1)) {
            fields.add(field.equals("\\N") ? null : unescape(field));
        }
        return fields;
    }

    private static String unescape(String field) {
        StringBuilder text = new StringBuilder(field.length());
        int at = 0;
        while (at < field.length()) {
            char next = field.charAt(at++);
            if (next == '\\' && at < field.length()) {
                next = field.charAt(at++);
                int known = ESCAPE_LETTERS.indexOf(next);
                next = known < 0 ? next : ESCAPED_CHARACTERS.charAt(known);
            }
            text.append(next);
        }
        return text.toString();
    }
}
