package io.flinkclickhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Compares results that are too long to print. */
final class Rows {
    private static final int SHOWN = 20;

    private Rows() {}

    /** The query gives each expected row as often as it is expected, and no other. */
    static void assertSame(String sql, List<String> expected) {
        Map<String, Integer> surplus = new TreeMap<>();
        Orders.rows(sql).forEach(row -> surplus.merge(row, 1, Integer::sum));
        expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
        surplus.values().removeIf(count -> count == 0);
        assertThat(surplus.entrySet().stream().limit(SHOWN))
                .as("%d rows are surplus (+) or missing (-) in %s", surplus.size(), sql)
                .isEmpty();
    }
}
