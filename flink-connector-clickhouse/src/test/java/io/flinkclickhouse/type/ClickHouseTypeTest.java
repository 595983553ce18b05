package io.flinkclickhouse.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkclickhouse.testkit.ClickHouseServer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClickHouseTypeTest {

    private static final List<String> SCALARS =
            List.of(
                    "UInt256",
                    "Bool",
                    "String",
                    "FixedString(3)",
                    "Decimal(40, 2)",
                    "DateTime64(3, 'Asia/Tokyo')",
                    "Nullable(Date)",
                    "LowCardinality(Nullable(String))",
                    "Point",
                    "JSON",
                    "Dynamic");
    private static final List<String> PIECES =
            List.of(
                    "a", "Z", "_", "1", " ", ",", "(", ")", "'", "\"", "`", "\\", "=", "\n", "\t",
                    "é", "from", "Int8");

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            textBlock =
                    """
                    lowcardinality ( NULLABLE(string) ) | LowCardinality(Nullable(String))
                    Decimal64(2) | Decimal(18, 2)
                    Decimal(5) | Decimal(5, 0)
                    datetime64 | DateTime64(3)
                    Enum('b','it''s'=-1) | Enum8('it\\'s' = -1, 'b' = 1)
                    Enum('a' = 300) | Enum16('a' = 300)
                    Tuple("a b" Int8,String String) | Tuple(`a b` Int8, String String)
                    Variant(UInt8,Array(Int8),String) | Variant(Array(Int8), String, UInt8)
                    Dynamic( max_types = 4 ) | Dynamic(max_types=4)
                    AggregateFunction(quantiles(0.5, 0.9), Int8) | AggregateFunction(quantiles(0.5, 0.9), Int8)
                    """)
    void isPrintedInTheServersSpelling(String typed, String spelled) {
        assertThat(ClickHouseType.parse(typed)).hasToString(spelled);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "Array",
                "Array(",
                "Array(Int8))",
                "Map(Int8)",
                "Int8(1)",
                "Decimal(77, 0)",
                "Decimal(2, 3)",
                "DateTime64(10)",
                "FixedString(0)",
                "FixedString(99999999999)",
                "Enum8('a' = 128)",
                "Enum8('a' = 1, 'b' = 1)",
                "Enum8('a",
                "Tuple(a Int8, Int8)",
                "Tuple(a Int8, a Int8)",
                "Int8 DEFAULT 1",
                "Odd(a; b)",
                "Odd(a -- )"
            })
    void aMalformedNameIsRefusedWithItsPlace(String name) {
        assertThatThrownBy(() -> ClickHouseType.parse(name))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("\"" + name + "\" at character");
    }

    @Test
    void nestingPastTheLimitIsRefusedInFewWords() {
        assertThatThrownBy(() -> ClickHouseType.parse("Array(".repeat(1_000_000)))
                .message()
                .contains("more than 100 levels")
                .hasSizeLessThan(400);
    }

    @Test
    void plainDropsEveryWrapperThatDoesNotChangeTheValues() {
        ClickHouseType type =
                ClickHouseType.parse(
                        "Nested(a LowCardinality(Nullable(String)),"
                                + " b SimpleAggregateFunction(groupArrayArray(3), Ring))");

        assertThat(type.plain())
                .hasToString("Array(Tuple(a Nullable(String), b Array(Tuple(Float64, Float64))))");
    }

    @Test
    void randomTypesAreSpelledAsTheServerSpellsThem() {
        Random random = new Random(1);
        List<ClickHouseType> types = Stream.generate(() -> random(random, 4)).limit(200).toList();
        ClickHouseServer server = ClickHouseServer.shared();
        String database = server.createDatabase();
        server.execute(
                IntStream.range(0, types.size())
                        .mapToObj(i -> "c" + i + " " + types.get(i))
                        .collect(
                                Collectors.joining(
                                        ", ",
                                        "CREATE TABLE " + database + ".t (",
                                        ") ENGINE = Null")));

        List<List<String>> columns =
                server.query(
                        "SELECT type FROM system.columns WHERE database = '"
                                + database
                                + "' ORDER BY position");

        for (int i = 0; i < types.size(); i++) {
            assertThat(types.get(i)).hasToString(columns.get(i).get(0));
            assertSameTree(ClickHouseType.parse(columns.get(i).get(0)), types.get(i));
        }
    }

    @Test
    void aDamagedNameIsRefusedOrReadsBackTheSame() {
        Random random = new Random(2);
        for (int i = 0; i < 3000; i++) {
            StringBuilder name = new StringBuilder(random(random, 3).toString());
            int at = random.nextInt(name.length());
            name.replace(at, at + random.nextInt(3), PIECES.get(random.nextInt(PIECES.size())));
            ClickHouseType type;
            try {
                type = ClickHouseType.parse(name.toString());
            } catch (IllegalArgumentException e) {
                assertThat(e).hasMessageStartingWith("Cannot read the ClickHouse type");
                continue;
            }
            assertSameTree(ClickHouseType.parse(type.toString()), type);
        }
    }

    private static void assertSameTree(ClickHouseType actual, ClickHouseType expected) {
        assertThat(actual).isEqualTo(expected);
        assertThat(actual.fieldNames()).isEqualTo(expected.fieldNames());
        assertThat(actual.enumValues()).isEqualTo(expected.enumValues());
        for (int i = 0; i < expected.children().size(); i++) {
            assertSameTree(actual.child(i), expected.child(i));
        }
    }

    private static ClickHouseType random(Random random, int depth) {
        String name = name(random);
        return switch (random.nextInt(depth == 0 ? 2 : 6)) {
            case 0 -> ClickHouseType.parse(SCALARS.get(random.nextInt(SCALARS.size())));
            case 1 ->
                    ClickHouseType.enumeration(
                            TypeKind.ENUM16, Map.of(name, random.nextInt(300), name + "x", -1));
            case 2 -> ClickHouseType.array(random(random, depth - 1));
            case 3 ->
                    ClickHouseType.map(
                            ClickHouseType.of(TypeKind.STRING), random(random, depth - 1));
            default ->
                    ClickHouseType.tuple(
                            random.nextBoolean() ? List.of() : List.of(name, name + "x"),
                            List.of(random(random, depth - 1), random(random, depth - 1)));
        };
    }

    private static String name(Random random) {
        StringBuilder name = new StringBuilder();
        for (int i = random.nextInt(3); i >= 0; i--) {
            name.append(PIECES.get(random.nextInt(PIECES.size())));
        }
        // The server keeps names that are numbers for positions.
        return name.toString().matches("\\d+") ? "n" + name : name.toString();
    }
}
