package io.flinkclickhouse.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** A row shape: {@code id BIGINT}, then fields whose values repeat after {@link #poolRows}. */
final class Workload {
    private static final String LONG = "$h % 10000000";
    private static final String INT = "$h % 100";
    private static final String DOUBLE = "$h / 1e17";
    private static final String DECIMAL = "toDecimal64($h % 1000000, 2) / 100";
    private static final String TIME = "fromUnixTimestamp64Milli(toInt64(1767225600000 + n * 7))";
    private static final String COUNTRY = "char(65 + $h % 20, 90 - $h % 20)";
    private static final String URL =
            "concat('https://shop.example.com/catalog/item/', leftPad(hex($h), 12, '0'))";
    private static final String WORD = "concat('w-', toString($h % 100000))";

    static final Workload EVENTS = events("String");
    static final Workload EVENTS_LOW_CARDINALITY = events("LowCardinality(String)");
    static final Workload WIDE = wide();
    static final Workload NESTED = nested();

    final int poolRows;
    final List<Field> fields;

    private Workload(int poolRows, List<Field> fields) {
        this.poolRows = poolRows;
        this.fields = fields;
    }

    private static Workload events(String countryType) {
        return new Workload(
                1 << 13,
                List.of(
                        new Field("user_id", "BIGINT", "Int64", LONG),
                        new Field("ts", "TIMESTAMP(3)", "DateTime64(3, 'UTC')", TIME),
                        new Field("country", "STRING", countryType, COUNTRY),
                        new Field("url", "STRING", "String", URL),
                        new Field("amount", "DECIMAL(12, 2)", "Decimal(12, 2)", DECIMAL),
                        new Field("score", "DOUBLE", "Float64", DOUBLE),
                        new Field("qty", "INT", "Int32", INT),
                        new Field("ok", "BOOLEAN", "Bool", "$h % 2"),
                        new Field(
                                "note",
                                "STRING",
                                "Nullable(String)",
                                "if($h % 2, NULL, " + WORD + ")")));
    }

    private static Workload wide() {
        List<Field> fields = new ArrayList<>();
        for (int i = 0; fields.size() < 99; i++) {
            fields.add(new Field("long" + i, "BIGINT", "Int64", LONG));
            fields.add(new Field("int" + i, "INT", "Int32", INT));
            fields.add(new Field("double" + i, "DOUBLE", "Float64", DOUBLE));
            fields.add(new Field("word" + i, "STRING", "String", WORD));
            fields.add(new Field("decimal" + i, "DECIMAL(12, 2)", "Decimal(12, 2)", DECIMAL));
            fields.add(new Field("time" + i, "TIMESTAMP(3)", "DateTime64(3, 'UTC')", TIME));
        }
        return new Workload(1 << 13, fields.subList(0, 99));
    }

    private static Workload nested() {
        String words =
                "arrayMap(x -> concat('w-', toString(intHash32($h + x) % 1000)), range($h % 7))";
        String longs = "arrayMap(x -> intHash32($h + x) % 1000000, range($h % 17))";
        String keys = "arrayMap(x -> concat('key', toString(x)), range($h % 7))";
        return new Workload(
                1 << 13,
                List.of(
                        new Field("ts", "TIMESTAMP(3)", "DateTime64(3, 'UTC')", TIME),
                        new Field("tags", "ARRAY<STRING NOT NULL>", "Array(String)", words),
                        new Field("readings", "ARRAY<BIGINT NOT NULL>", "Array(Int64)", longs),
                        new Field(
                                "labels",
                                "MAP<STRING NOT NULL, STRING NOT NULL>",
                                "Map(String, String)",
                                "mapFromArrays(" + keys + ", " + words + ")")));
    }

    String flinkColumns() {
        return "id BIGINT NOT NULL, " + each(field -> field.name + " " + field.flinkType);
    }

    RowType rowType() {
        return (RowType)
                LogicalTypeParser.parse("ROW<" + flinkColumns() + ">", getClass().getClassLoader());
    }

    String clickHouseColumns() {
        return "id Int64, " + each(field -> field.name + " " + field.clickHouseType);
    }

    /** Returns the select list for all fields but the id. */
    String selection() {
        return each(Field::selection);
    }

    /** Returns a query for the pool, in order, with each row's position as its id. */
    String poolQuery() {
        return String.format(
                "WITH number AS n SELECT toInt64(n) AS id, %s FROM numbers(%s) ORDER BY id",
                selection(), poolRows);
    }

    /** Returns an expression that hashes all fields but the id. */
    String hash() {
        return "cityHash64(" + each(Field::hashable) + ")";
    }

    private String each(Function<Field, String> text) {
        return fields.stream().map(text).collect(Collectors.joining(", "));
    }
}
