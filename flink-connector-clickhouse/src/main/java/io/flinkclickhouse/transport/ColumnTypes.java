package io.flinkclickhouse.transport;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.util.StringUtils;

/**
 * The types that a table's columns had when a block was encoded for it.
 *
 * <p>Even with conversions off, the server takes a block whose enum codes, tuple field names or
 * decimal precision differ from the table's, and so would store other values than were meant. When
 * it does refuse a block, it does not name the column.
 */
final class ColumnTypes {
    private static final String QUOTED = "'(?:[^'\\\\]++|\\\\.)*+'";
    private static final Pattern ENUM_VALUE = Pattern.compile(QUOTED + " = -?\\d+");

    /** The parts of a type that the server does not compare. */
    private static final Pattern UNCHECKED =
            Pattern.compile(
                    "\\bEnum\\d+\\((?:"
                            + QUOTED
                            + "|[^')]++)*+\\)"
                            + "|\\bDecimal\\((\\d{1,2})"
                            + "|(?:`(?:[^`\\\\]++|\\\\.)*+`|\\b\\w++)(?= [A-Z])"
                            + "|\\b(?:UInt8|Bool)\\b");

    private final String database;
    private final String table;
    private final Map<String, String> types;

    ColumnTypes(String database, String table, Map<String, String> types) {
        this.database = database;
        this.table = table;
        this.types = Map.copyOf(types);
    }

    /** Returns whether the server could misread the block after an ALTER. */
    boolean needsCheck() {
        return types.values().stream().anyMatch(type -> UNCHECKED.matcher(type).find());
    }

    /** Returns the query for the present names and types. */
    Statement query() {
        return Statement.of(
                "SELECT name, type FROM system.columns WHERE database = "
                        + text(database)
                        + " AND table = "
                        + text(table));
    }

    /** Describes the columns whose values the server would misread; empty if there are none. */
    String misread(List<List<String>> present) {
        return describe(present, (before, now) -> !readsAlike(before, now));
    }

    /** Describes the columns whose type has changed in any way. */
    String changed(List<List<String>> present) {
        return describe(present, (before, now) -> !before.equals(now));
    }

    private String describe(List<List<String>> present, BiPredicate<String, String> differ) {
        List<String> found = new ArrayList<>();
        for (List<String> column : present) {
            String before = types.get(column.get(0));
            if (before != null && differ.test(before, column.get(1))) {
                found.add(
                        "The column '"
                                + column.get(0)
                                + "' of "
                                + database
                                + "."
                                + table
                                + " was "
                                + before
                                + " and is now "
                                + column.get(1)
                                + ".");
            }
        }
        return String.join(" ", found);
    }

    /** More enum values and more digits do no harm. */
    private static boolean readsAlike(String before, String now) {
        Matcher was = UNCHECKED.matcher(before);
        Matcher is = UNCHECKED.matcher(now);
        while (was.find()) {
            if (!is.find()) {
                return false;
            }
            boolean alike =
                    was.group().equals(is.group())
                            || (was.group().equals("Bool") && is.group().equals("UInt8"));
            if (was.group(1) != null && is.group(1) != null) {
                alike = Integer.parseInt(was.group(1)) <= Integer.parseInt(is.group(1));
            } else if (was.group().endsWith(")")) {
                alike = enumValues(is.group()).containsAll(enumValues(was.group()));
            }
            if (!alike) {
                return false;
            }
        }
        return true;
    }

    private static Set<String> enumValues(String type) {
        return ENUM_VALUE
                .matcher(type)
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toSet());
    }

    /** Hexadecimal digits need no escaping. */
    private static String text(String value) {
        return "unhex('"
                + StringUtils.byteToHexString(value.getBytes(StandardCharsets.UTF_8))
                + "')";
    }
}
