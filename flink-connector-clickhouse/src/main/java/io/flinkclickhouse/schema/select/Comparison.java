package io.flinkclickhouse.schema.select;

import org.apache.flink.annotation.Internal;

/** How a column is compared with a constant. */
@Internal
public enum Comparison {
    EQUAL("="),
    NOT_EQUAL("!="),
    LESS("<"),
    AT_MOST("<="),
    GREATER(">"),
    AT_LEAST(">=");

    private final String operator;

    Comparison(String operator) {
        this.operator = operator;
    }

    /** The comparison that holds where this one is false. NaN does not obey it. */
    public Comparison negated() {
        switch (this) {
            case EQUAL:
                return NOT_EQUAL;
            case NOT_EQUAL:
                return EQUAL;
            case LESS:
                return AT_LEAST;
            case AT_MOST:
                return GREATER;
            case GREATER:
                return AT_MOST;
            default:
                return LESS;
        }
    }

    /** The same comparison with its sides swapped. */
    public Comparison mirrored() {
        switch (this) {
            case LESS:
                return GREATER;
            case AT_MOST:
                return AT_LEAST;
            case GREATER:
                return LESS;
            case AT_LEAST:
                return AT_MOST;
            default:
                return this;
        }
    }

    public boolean isOrdering() {
        return this != EQUAL && this != NOT_EQUAL;
    }

    public String sql(String left, String right) {
        return left + " " + operator + " " + right;
    }
}
