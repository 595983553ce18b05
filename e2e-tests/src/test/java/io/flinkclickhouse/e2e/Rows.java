package io.flinkclickhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.testkit.ClickHouseServer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Results from the shared server, one line a row. */
final class Rows {
    private static final int SHOWN = 20;

    private Rows() {}

    /** The fields of each row, joined by spaces. */
    static List<String> of(String sql) {
        return ClickHouseServer.shared().query(sql).stream()
                .map(row -> String.join(" ", row))
                .toList();
    }

    /** Compares, in any order, results that are too long to print. */
    static void assertSame(String sql, List<String> expected) {
        Map<String, Integer> surplus = new TreeMap<>();
        of(sql).forEach(row -> surplus.merge(row, 1, Integer::sum));
        expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
        surplus.values().removeIf(count -> count == 0);
        assertThat(surplus.entrySet().stream().limit(SHOWN))
                .as("%d rows are surplus (+) or missing (-) in %s", surplus.size(), sql)
                .isEmpty();
    }
}
