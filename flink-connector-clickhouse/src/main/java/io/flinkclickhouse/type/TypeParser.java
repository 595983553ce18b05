package io.flinkclickhouse.type;

import static org.apache.flink.util.Preconditions.checkArgument;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one type name by recursive descent. */
final class TypeParser {

    private static final int SHOWN_LENGTH = 200;
    private static final Map<String, Integer> DECIMAL_PRECISIONS =
            Map.of("decimal32", 9, "decimal64", 18, "decimal128", 38, "decimal256", 76);

    private final String text;
    private final TypeScanner in;
    private int depth;

    TypeParser(String text) {
        this.text = text;
        this.in = new TypeScanner(text);
    }

    ClickHouseType parse() {
        try {
            ClickHouseType type = type();
            in.expectEnd();
            return type;
        } catch (IllegalArgumentException e) {
            String shown =
                    text.length() > SHOWN_LENGTH ? text.substring(0, SHOWN_LENGTH) + "..." : text;
            throw new IllegalArgumentException(
                    "Cannot read the ClickHouse type \""
                            + shown
                            + "\" at character "
                            + (in.position() + 1)
                            + ": "
                            + e.getMessage(),
                    e);
        }
    }

    private ClickHouseType type() {
        ClickHouseType.checkDepth(++depth);
        int start = in.position();
        String name = in.word().toLowerCase(Locale.ROOT);
        TypeKind kind = TypeKind.named(name);
        Integer precision = DECIMAL_PRECISIONS.get(name);
        ClickHouseType type;
        if (precision != null) {
            in.expect('(');
            type = closed(ClickHouseType.decimal(precision, in.number()));
        } else if (name.equals("enum")) {
            in.expect('(');
            type = closed(enumeration(null));
        } else if (kind == TypeKind.OTHER) {
            in.skipArguments();
            type = ClickHouseType.other(in.since(start));
        } else {
            type = in.accept('(') ? closed(withArguments(kind)) : withoutArguments(kind);
        }
        depth--;
        return type;
    }

    private ClickHouseType closed(ClickHouseType type) {
        in.expect(')');
        return type;
    }

    private static ClickHouseType withoutArguments(TypeKind kind) {
        switch (kind) {
            case DECIMAL:
                return ClickHouseType.decimal(10, 0);
            case DATETIME64:
                return ClickHouseType.dateTime64(3, null);
            case TIME64:
                return ClickHouseType.time64(3);
            case FIXED_STRING:
            case ENUM8:
            case ENUM16:
            case NULLABLE:
            case LOW_CARDINALITY:
            case SIMPLE_AGGREGATE_FUNCTION:
            case ARRAY:
            case MAP:
            case TUPLE:
            case NESTED:
            case VARIANT:
                throw new IllegalArgumentException(kind.spelling() + " needs arguments");
            default:
                return ClickHouseType.of(kind);
        }
    }

    private ClickHouseType withArguments(TypeKind kind) {
        switch (kind) {
            case DECIMAL:
                return ClickHouseType.decimal(in.number(), in.accept(',') ? in.number() : 0);
            case FIXED_STRING:
                return ClickHouseType.fixedString(in.number());
            case DATETIME:
                return ClickHouseType.dateTime(in.literal());
            case DATETIME64:
                return ClickHouseType.dateTime64(in.number(), in.accept(',') ? in.literal() : null);
            case TIME64:
                return ClickHouseType.time64(in.number());
            case ENUM8:
            case ENUM16:
                return enumeration(kind);
            case NULLABLE:
                return ClickHouseType.nullable(type());
            case LOW_CARDINALITY:
                return ClickHouseType.lowCardinality(type());
            case ARRAY:
                return ClickHouseType.array(type());
            case MAP:
                return ClickHouseType.map(type(), typeAfterComma());
            case SIMPLE_AGGREGATE_FUNCTION:
                return simpleAggregateFunction();
            case TUPLE:
            case NESTED:
                return fields(kind);
            case VARIANT:
                return variant();
            case DYNAMIC:
                return ClickHouseType.call(kind, setting(in.word()), List.of());
            case JSON:
                return json();
            default:
                throw new IllegalArgumentException(kind.spelling() + " takes no arguments");
        }
    }

    private ClickHouseType typeAfterComma() {
        in.expect(',');
        return type();
    }

    private String setting(String name) {
        in.expect('=');
        return name + "=" + in.number();
    }

    private ClickHouseType enumeration(@Nullable TypeKind kind) {
        Map<String, Integer> values = new LinkedHashMap<>();
        int code = 0;
        do {
            String name = in.literal();
            code = in.accept('=') ? in.number() : code + 1;
            checkArgument(values.put(name, code) == null, "a name occurs twice");
        } while (in.accept(','));
        if (kind != null) {
            return ClickHouseType.enumeration(kind, values);
        }
        boolean small = values.values().stream().allMatch(value -> value == value.byteValue());
        return ClickHouseType.enumeration(small ? TypeKind.ENUM8 : TypeKind.ENUM16, values);
    }

    private ClickHouseType simpleAggregateFunction() {
        int start = in.position();
        in.word();
        in.skipArguments();
        String function = in.since(start);
        ClickHouseType value = typeAfterComma();
        return ClickHouseType.call(
                TypeKind.SIMPLE_AGGREGATE_FUNCTION, function + ", " + value, List.of(value));
    }

    private ClickHouseType fields(TypeKind kind) {
        List<String> names = new ArrayList<>();
        List<ClickHouseType> types = new ArrayList<>();
        if (kind == TypeKind.NESTED || in.peek() != ')') {
            do {
                int start = in.position();
                String name = in.name();
                if (in.atWord()) {
                    names.add(name);
                } else {
                    in.rewind(start);
                }
                types.add(type());
            } while (in.accept(','));
        }
        return kind == TypeKind.TUPLE
                ? ClickHouseType.tuple(names, types)
                : ClickHouseType.named(kind, names, types);
    }

    private ClickHouseType variant() {
        List<ClickHouseType> members = new ArrayList<>();
        do {
            members.add(type());
        } while (in.accept(','));
        return ClickHouseType.variant(members);
    }

    private ClickHouseType json() {
        if (in.peek() == ')') {
            return ClickHouseType.of(TypeKind.JSON);
        }
        int start = in.position();
        Map<String, ClickHouseType> typedPaths = new LinkedHashMap<>();
        do {
            boolean quoted = in.atQuotedName();
            String path = path();
            if (in.peek() == '=') {
                setting(path);
            } else if (quoted || !path.equalsIgnoreCase("SKIP")) {
                typedPaths.put(path, type());
            } else if (path().equalsIgnoreCase("REGEXP") && in.peek() == '\'') {
                in.literal();
            }
        } while (in.accept(','));
        return ClickHouseType.json(in.since(start), typedPaths);
    }

    private String path() {
        StringBuilder path = new StringBuilder(in.name());
        while (in.accept('.')) {
            path.append('.').append(in.name());
        }
        return path.toString();
    }
}
