package io.flinkclickhouse.registry;

import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;

/** What Flink knows of a table and ClickHouse forgets. */
@Internal
public final class Description {
    /** Among the options only if the catalog's DDL has said something that no sink can say. */
    public static final String DECLARED = "connector";

    private final String mode;
    private final List<String> primaryKey;
    private final List<DescribedColumn> columns;
    private final Map<String, String> watermarks;
    private final Map<Scope, String> rule;
    private final Map<String, String> options;

    /**
     * Describes a table.
     *
     * @param mode as {@code sink.mode} spells it
     * @param watermarks each watermark's expression, by its column
     * @param rule the columns that say whose a row is; none if the owning service decides
     * @param options table options, among them those that name the bookkeeping columns
     */
    public Description(
            String mode,
            List<String> primaryKey,
            List<DescribedColumn> columns,
            Map<String, String> watermarks,
            Map<Scope, String> rule,
            Map<String, String> options) {
        this.mode = mode;
        this.primaryKey = List.copyOf(primaryKey);
        this.columns = List.copyOf(columns);
        this.watermarks = Map.copyOf(watermarks);
        this.rule = Map.copyOf(rule);
        this.options = Map.copyOf(options);
    }

    public String mode() {
        return mode;
    }

    public List<String> primaryKey() {
        return primaryKey;
    }

    public List<DescribedColumn> columns() {
        return columns;
    }

    public Map<String, String> watermarks() {
        return watermarks;
    }

    public Map<Scope, String> rule() {
        return rule;
    }

    public Map<String, String> options() {
        return options;
    }

    boolean isDeclared() {
        return options.containsKey(DECLARED);
    }

    /** Whether this is a declaration to which a sink has nothing to add, so that it should stay. */
    boolean outranks(Description sinks) {
        return isDeclared()
                && (sinks.rule.isEmpty() || sinks.rule.equals(rule))
                && options.keySet().containsAll(sinks.options.keySet());
    }
}
