package io.flinkclickhouse.codec;

import static io.flinkclickhouse.codec.Values.array;
import static io.flinkclickhouse.codec.Values.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.type.ClickHouseType;
import io.flinkclickhouse.type.TypeKind;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The checks that every pair of types must pass, alone and nested, against the real server. */
class TypeBatteryTest {

    private static final ZoneId ZONE = BlockTable.SERVER.timeZone();

    static List<Sample> scalars() {
        return Samples.scalars();
    }

    static List<Sample> composites() {
        return Samples.composites();
    }

    @ParameterizedTest
    @MethodSource
    void scalars(Sample sample) {
        List<Sample> columns = new ArrayList<>();
        columns.add(sample);
        columns.add(sample.nullable());
        columns.add(sample.nullable().inArray());
        columns.add(sample.inMap());
        if (sample.canBeLowCardinality()) {
            columns.add(sample.lowCardinality());
            columns.add(sample.nullable().lowCardinality().inArray());
        }
        check(columns);
    }

    @ParameterizedTest
    @MethodSource
    void composites(Sample sample) {
        check(
                sample.type().kind() == TypeKind.DYNAMIC
                        ? List.of(sample)
                        : List.of(sample, sample.inArray()));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20})
    void randomNestedSchemas(int seed) {
        Random random = new Random(seed);
        List<Sample> scalars = Samples.scalars();
        check(
                Stream.generate(() -> randomSample(random, scalars, 1 + random.nextInt(4)))
                        .limit(4)
                        .toList());
    }

    @Test
    void typesNestedToTheLimit() {
        Object value = 5;
        LogicalType flink = new IntType();
        for (int depth = 1; depth < ClickHouseType.MAX_DEPTH; depth++) {
            value = array(value);
            flink = new ArrayType(flink);
        }
        int arrays = ClickHouseType.MAX_DEPTH - 1;
        String literal = "[".repeat(arrays) + 5 + "]".repeat(arrays);
        String type = "Array(".repeat(arrays) + "Int8" + ")".repeat(arrays);
        RowEncoder encoder = Encoders.of(List.of(Sample.of(flink, type)), ZONE);

        encoder.append(row(value));

        assertThat(BlockTable.create("c0 " + type).store(encoder.block())).containsExactly(literal);
    }

    static Sample randomSample(Random random, List<Sample> scalars, int depth) {
        if (depth == 0) {
            Sample scalar = scalars.get(random.nextInt(scalars.size()));
            scalar = random.nextBoolean() ? scalar.nullable() : scalar;
            return switch (random.nextInt(4)) {
                case 0 -> scalar.canBeLowCardinality() ? scalar.lowCardinality() : scalar;
                case 1 -> scalar.aggregated();
                default -> scalar;
            };
        }
        Sample inner = randomSample(random, scalars, depth - 1);
        return switch (random.nextInt(3)) {
            case 0 -> inner.inArray();
            case 1 -> inner.inMap();
            default -> inner.inTupleWith(randomSample(random, scalars, random.nextInt(depth)));
        };
    }

    private static void check(List<Sample> columns) {
        List<LogicalType> types = columns.stream().map(Sample::flink).toList();
        int rows = columns.stream().mapToInt(column -> column.good().size()).max().orElseThrow();
        RowEncoder encoder = Encoders.of(columns, ZONE);
        IntStream.range(0, rows).forEach(i -> encoder.append(goodRow(columns, i)));
        byte[] bytes = Encoders.bytes(encoder.block());

        agreesWithTheServer(columns, encoder.block());
        for (RowForm form : RowForm.values()) {
            RowEncoder other = Encoders.of(columns, ZONE);
            // A string takes the fast way only once its column has grown to hold it.
            for (String pass : List.of("growing", "grown")) {
                other.clear();
                for (int i = 0; i < rows; i++) {
                    other.append(form.of(goodRow(columns, i), types));
                    if (i == 0) {
                        refusesBadValues(columns, other, row -> form.of(row, types));
                    }
                }
                assertThat(Encoders.bytes(other.block()))
                        .as("%s rows, %s", form, pass)
                        .isEqualTo(bytes);
                assertThat(other.bytes()).isEqualTo(encoder.bytes());
            }
        }
        rowsCanBeMovedAbout(columns, encoder);
    }

    static GenericRowData goodRow(List<Sample> columns, int index) {
        return row(columns.stream().map(column -> column.good(index).value()).toArray());
    }

    private static void agreesWithTheServer(List<Sample> columns, Block block) {
        BlockTable expected = BlockTable.create(definition(columns, ClickHouseType::plain));
        expected.insertValues(
                IntStream.range(0, block.rows())
                        .mapToObj(i -> columns.stream().map(column -> column.good(i)).toList())
                        .map(row -> "(" + Sample.literals(row) + ")")
                        .collect(Collectors.joining(",")));

        assertThat(BlockTable.create(definition(columns, type -> type)).store(block))
                .as("%s", columns)
                .isEqualTo(expected.lines("*"));
        assertThat(comparable(Encoders.bytes(block), columns))
                .as("the bytes of %s", columns)
                .isEqualTo(comparable(expected.nativeBytes(), columns));
    }

    static String definition(List<Sample> columns, Function<ClickHouseType, ClickHouseType> type) {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> "c" + i + " " + type.apply(columns.get(i).type()))
                .collect(Collectors.joining(", "));
    }

    /** The server leaves the zone out when it names a top-level DateTime column. */
    private static String comparable(byte[] block, List<Sample> columns) {
        String text = new String(block, StandardCharsets.ISO_8859_1);
        for (Sample column : columns) {
            ClickHouseType type = column.type().plain();
            if (type.kind() == TypeKind.DATETIME) {
                text = text.replace((char) type.toString().length() + "" + type, "\bDateTime");
            }
        }
        return text;
    }

    private static void refusesBadValues(
            List<Sample> columns, RowEncoder encoder, Function<GenericRowData, RowData> form) {
        for (int i = 0; i < columns.size(); i++) {
            List<Sample.Bad> bad = new ArrayList<>(columns.get(i).bad());
            if (!columns.get(i).type().holdsNull()) {
                bad.add(new Sample.Bad(null, "", List.of("NULL", "not Nullable")));
            }
            for (Sample.Bad each : bad) {
                GenericRowData row = goodRow(columns, 1);
                row.setField(i, each.value());
                BadValueException refusal = Encoders.refusal(encoder, form.apply(row));
                assertThat(refusal.column()).isEqualTo("c" + i + each.path());
                assertThat(refusal.reason()).contains(each.reason());
                assertThat(refusal)
                        .hasMessageContainingAll("db.t", refusal.column(), refusal.reason());
            }
        }
    }

    private static void rowsCanBeMovedAbout(List<Sample> columns, RowEncoder encoder) {
        int rows = encoder.rows();
        byte[] bytes = Encoders.bytes(encoder.block());
        Block parsed = Block.parse(bytes);
        assertThat(Encoders.bytes(parsed)).isEqualTo(bytes);
        assertThat(Encoders.json(parsed)).isEqualTo(Encoders.json(encoder.block()));
        assertThat(Block.parse(Encoders.bytes(parsed.slice(rows, rows))).names())
                .isEqualTo(parsed.names());

        int[] order = IntStream.range(0, 2 * rows).map(i -> rows - 1 - i / 2).toArray();
        RowEncoder reordered = Encoders.of(columns, ZONE);
        IntStream.of(order).forEach(i -> reordered.append(goodRow(columns, i)));
        Block selected = parsed.select(order, order.length);
        assertThat(Encoders.bytes(selected)).isEqualTo(Encoders.bytes(reordered.block()));
        for (String name : selected.names()) {
            Column column = selected.column(name);
            for (int a = 0; a < order.length; a++) {
                for (int b = 0; b < order.length; b++) {
                    boolean equal = column.equal(a, b);
                    assertThat(equal || order[a] != order[b]).isTrue();
                    assertThat(column.hash(a) == column.hash(b)).isEqualTo(equal);
                    assertThat(column.compare(a, b) == 0).isEqualTo(equal);
                }
            }
        }

        RowEncoder copy = Encoders.of(columns, ZONE);
        copy.appendRows(encoder, 0, rows);
        copy.truncate(1);
        copy.appendRows(encoder, 1, rows);
        assertThat(Encoders.bytes(copy.block())).isEqualTo(bytes);
        assertThat(copy.bytes()).isEqualTo(encoder.bytes());
    }
}
