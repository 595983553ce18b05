package io.flinkclickhouse.benchmarks;

/** A column of a workload, and the SQL that makes its value from the pool position {@code n}. */
final class Field {
    final String name;
    final String flinkType;
    final String clickHouseType;
    private final String expression;

    /**
     * In {@code expression}, {@code $h} is a hash that differs between rows and between columns.
     */
    Field(String name, String flinkType, String clickHouseType, String expression) {
        this.name = name;
        this.flinkType = flinkType;
        this.clickHouseType = clickHouseType;
        this.expression = expression.replace("$h", "cityHash64(toUInt64(n), '" + name + "')");
    }

    String selection() {
        return "CAST(" + expression + " AS " + clickHouseType + ") AS " + name;
    }

    /** A NULL among a hash function's arguments would hide all the others. */
    String hashable() {
        if (clickHouseType.startsWith("Map")) {
            // A map in Flink has no order.
            return "mapSort(" + name + ")";
        }
        return clickHouseType.startsWith("Nullable") ? "ifNull(" + name + ", '<null>')" : name;
    }
}
