package io.flinkclickhouse.schema.select;

import io.flinkclickhouse.type.ClickHouseType;
import io.flinkclickhouse.type.TypeKind;
import java.io.Serializable;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** One aggregate that Flink hands to the source. It becomes SQL once the column's type is known. */
@Internal
public final class Aggregate implements Serializable {
    private static final long serialVersionUID = 1L;

    /** A sum of 10^10 such values still fits into DECIMAL(38), past which Flink's sum is NULL. */
    public static final int MAX_SUMMED_DIGITS = 28;

    /** The digits of the greatest 64-bit integer. */
    private static final int INTEGER_DIGITS = 20;

    /** The functions. Flink splits AVG into SUM0, which is 0 where SUM is NULL, and COUNT. */
    public enum Function {
        COUNT,
        SUM,
        SUM0,
        MIN,
        MAX
    }

    private final Function function;
    private final @Nullable SelectedColumn argument;
    private final LogicalType type;

    /**
     * Describes an aggregate.
     *
     * @param argument null for COUNT(*)
     * @param type the type in which Flink wants the result
     */
    public Aggregate(Function function, @Nullable SelectedColumn argument, LogicalType type) {
        this.function = function;
        this.argument = argument;
        this.type = type;
    }

    Optional<SelectedColumn> argument() {
        return Optional.ofNullable(argument);
    }

    /** Returns the column of the result, under a name that suits error messages. */
    SelectedColumn result() {
        return new SelectedColumn(
                function + "(" + (argument == null ? "*" : argument.name()) + ")", type);
    }

    /**
     * Returns the SQL for a group of rows, unless the server would compute another value than
     * Flink.
     *
     * @param groupBy gets the expressions by which the groups must be divided further
     */
    Optional<String> ofGroup(SelectPlan plan, Set<String> groupBy) {
        if (argument == null) {
            return Optional.of("toInt64(count())");
        }
        String column = plan.source(argument).expression();
        ClickHouseType stored = plan.source(argument).type().bare();
        if (function == Function.COUNT) {
            return Optional.of("toInt64(countIf(isNotNull(" + column + ")))");
        } else if (function == Function.SUM || function == Function.SUM0) {
            return sum(column, stored).map(this::zeroForNull);
        }
        String extreme = function == Function.MIN ? "min" : "max";
        boolean asText =
                type.isAnyOf(LogicalTypeFamily.CHARACTER_STRING, LogicalTypeFamily.BINARY_STRING);
        if (asText ? stored.kind() != TypeKind.STRING : !TickExpression.counts(stored)) {
            // The server's order is not Flink's, as for an Enum or a UUID. Flink gets each value
            // once.
            groupBy.add(column);
            return Optional.of(column).filter(any -> Aggregation.canGroupBy(stored));
        } else if (stored.kind().isDateTime()) {
            // When the clocks go back, the later instant is the earlier TIMESTAMP.
            groupBy.add("timeZoneOffset(" + column + ")");
        }
        return Optional.of(extreme + "(" + column + ")");
    }

    private Optional<String> sum(String column, ClickHouseType stored) {
        boolean integer = stored.kind().isInteger() && stored.width() <= Long.BYTES;
        if (type.is(LogicalTypeRoot.DECIMAL)) {
            int scale = LogicalTypeChecks.getScale(type);
            boolean fits =
                    integer
                            ? INTEGER_DIGITS + scale <= MAX_SUMMED_DIGITS
                            : stored.kind() == TypeKind.DECIMAL
                                    && stored.scale() <= scale
                                    && stored.precision() - stored.scale() + scale
                                            <= MAX_SUMMED_DIGITS;
            return Optional.of("sum(toDecimal128(" + column + ", " + scale + "))")
                    .filter(any -> fits);
        } else if (!integer) {
            return Optional.empty();
        }
        // Flink's sum wraps around in its type.
        int bits = bitsOf(type);
        String wrapped = "toInt" + bits + "(sum(" + column + "))";
        if (stored.width() * Byte.SIZE + (stored.kind().isSignedInteger() ? 0 : 1) <= bits) {
            return Optional.of(wrapped);
        }
        // A value that the type cannot hold stands in for the sum, so that the read fails as it
        // does without push-down.
        long max = Long.MAX_VALUE >> (Long.SIZE - bits);
        return Optional.of(
                String.format(
                        Locale.ROOT,
                        "multiIf(max(%1$s) > %2$d, toInt128(max(%1$s)), min(%1$s) < %3$d, toInt128(min(%1$s)), toInt128(%4$s))",
                        column,
                        max,
                        ~max,
                        wrapped));
    }

    private static int bitsOf(LogicalType integer) {
        switch (integer.getTypeRoot()) {
            case TINYINT:
                return Byte.SIZE;
            case SMALLINT:
                return Short.SIZE;
            case INTEGER:
                return Integer.SIZE;
            default:
                return Long.SIZE;
        }
    }

    /** Returns the SQL for a group of one row, which works for any type that Flink can read. */
    String ofRow(SelectPlan plan) {
        if (argument == null) {
            return "toInt64(1)";
        }
        String column = plan.source(argument).expression();
        return function == Function.COUNT
                ? "toInt64(isNotNull(" + column + "))"
                : zeroForNull(column);
    }

    private String zeroForNull(String value) {
        return function == Function.SUM0 ? "ifNull(" + value + ", 0)" : value;
    }
}
