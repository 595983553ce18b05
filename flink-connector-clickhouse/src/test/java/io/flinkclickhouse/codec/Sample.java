package io.flinkclickhouse.codec;

import static io.flinkclickhouse.codec.Values.array;
import static io.flinkclickhouse.codec.Values.flinkType;
import static io.flinkclickhouse.codec.Values.map;
import static io.flinkclickhouse.codec.Values.row;

import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.type.ClickHouseType;
import io.flinkclickhouse.type.TypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;

/** A pair of types, with values that fit it and values that do not. */
record Sample(LogicalType flink, ClickHouseType type, List<Good> good, List<Bad> bad) {

    /** A value, and the same as the server reads it in VALUES. */
    record Good(Object value, String literal) {}

    /** A value, where inside it the fault is, and parts of the reason. */
    record Bad(Object value, String path, List<String> reason) {}

    static Sample of(String flink, String type) {
        return of(flinkType(flink), type);
    }

    static Sample of(LogicalType flink, String type) {
        return new Sample(flink, ClickHouseType.parse(type), new ArrayList<>(), new ArrayList<>());
    }

    Sample fits(Object value, String literal) {
        good.add(new Good(value, literal));
        return this;
    }

    /** Numbers and booleans that Java prints as the server reads them. */
    Sample fitsAll(Object... values) {
        for (Object value : values) {
            fits(value, value.toString());
        }
        return this;
    }

    /** Values whose literal is the quoted text that they are made from. */
    Sample fitsQuoted(Function<String, Object> make, String... texts) {
        for (String each : texts) {
            fits(make.apply(each), Sql.literal(each));
        }
        return this;
    }

    Sample refuses(Object value, String... reason) {
        return refusesAt("", value, reason);
    }

    Sample refusesAt(String path, Object value, String... reason) {
        bad.add(new Bad(value, path, List.of(reason)));
        return this;
    }

    Good good(int index) {
        return good.get(index % good.size());
    }

    private Sample retyped(String newType) {
        return new Sample(
                flink, ClickHouseType.parse(newType), new ArrayList<>(good), new ArrayList<>(bad));
    }

    Sample nullable() {
        return retyped("Nullable(" + type + ")").fits(null, "NULL");
    }

    Sample lowCardinality() {
        return retyped("LowCardinality(" + type + ")");
    }

    Sample aggregated() {
        return retyped("SimpleAggregateFunction(any, " + type + ")");
    }

    boolean canBeLowCardinality() {
        TypeKind kind = type.bare().kind();
        return type.equals(type.plain())
                && (kind == TypeKind.STRING || type.bare().width() > 0)
                && type.bare().enumValues().isEmpty()
                && !List.of(TypeKind.DECIMAL, TypeKind.DATETIME64, TypeKind.TIME64).contains(kind);
    }

    Sample inArray() {
        Sample result = of(new ArrayType(flink), "Array(" + type + ")").fits(array(), "[]");
        List<Good> all = good.subList(0, Math.min(good.size(), 8));
        for (List<Good> elements : List.of(all, List.of(good(good.size() - 1)))) {
            result.fits(
                    array(elements.stream().map(Good::value).toArray()),
                    "[" + literals(elements) + "]");
        }
        for (Bad each : bad) {
            result.bad.add(
                    new Bad(array(good(0).value(), each.value), "[2]" + each.path, each.reason));
        }
        return result;
    }

    Sample inMap() {
        Sample result =
                of(new MapType(new IntType(), flink), "Map(Int16, " + type + ")").fits(map(), "{}");
        for (int i = 0; i < Math.min(good.size(), 4); i++) {
            Good last = good(good.size() - 1 - i);
            result.fits(
                    map(7, good(i).value(), -1, last.value()),
                    "{7:" + good(i).literal() + ",-1:" + last.literal() + "}");
        }
        for (Bad each : bad) {
            result.bad.add(
                    new Bad(
                            map(1, good(0).value(), 7, each.value),
                            "[7]" + each.path,
                            each.reason));
        }
        return result;
    }

    /** A row of this and another, whose Tuple has its fields the other way round. */
    Sample inTupleWith(Sample other) {
        LogicalType rowType =
                RowType.of(new LogicalType[] {other.flink, flink}, new String[] {"a", "b,) `c"});
        Sample result = of(rowType, "Tuple(`b,) \\`c` " + type + ", a " + other.type + ")");
        for (int i = 0; i < Math.max(good.size(), other.good.size()); i++) {
            result.fits(
                    row(other.good(i).value(), good(i).value()),
                    "(" + literals(List.of(good(i), other.good(i))) + ")");
        }
        for (Bad each : other.bad) {
            result.bad.add(
                    new Bad(row(each.value, good(0).value()), ".a" + each.path, each.reason));
        }
        return result;
    }

    static String literals(List<Good> values) {
        return values.stream().map(Good::literal).collect(Collectors.joining(","));
    }

    @Override
    public String toString() {
        return flink.asSummaryString() + " into " + type;
    }
}
