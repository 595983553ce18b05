package io.flinkclickhouse.schema.select;

import io.flinkclickhouse.schema.TableColumn;
import io.flinkclickhouse.schema.TableDefinition;
import io.flinkclickhouse.schema.inspect.ServerFacts;
import io.flinkclickhouse.schema.inspect.SystemTables;
import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.sql.TableName;
import io.flinkclickhouse.transport.client.Hosts;
import io.flinkclickhouse.transport.protocol.Statement;
import io.flinkclickhouse.type.ClickHouseType;
import io.flinkclickhouse.type.TypeKind;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** A selection checked against the live table: the parts from which its queries are made. */
@Internal
public final class SelectPlan {
    /**
     * Settings under which a result could be cut short, stale or wrongly merged. These are the
     * server's defaults, so a read-only user may send them.
     */
    private static final Map<String, String> PINNED =
            Map.ofEntries(
                    Map.entry("read_overflow_mode", "throw"),
                    Map.entry("read_overflow_mode_leaf", "throw"),
                    Map.entry("result_overflow_mode", "throw"),
                    Map.entry("set_overflow_mode", "throw"),
                    Map.entry("sort_overflow_mode", "throw"),
                    Map.entry("timeout_overflow_mode", "throw"),
                    Map.entry("timeout_overflow_mode_leaf", "throw"),
                    Map.entry("limit", "0"),
                    Map.entry("offset", "0"),
                    Map.entry("extremes", "0"),
                    Map.entry("skip_unavailable_shards", "0"),
                    Map.entry("use_query_cache", "0"),
                    Map.entry("optimize_move_to_prewhere_if_final", "0"),
                    Map.entry("do_not_merge_across_partitions_select_final", "0"));

    /** Longer statements may be over the server's default limits for size and syntax tree. */
    private static final int LONG_STATEMENT = 50_000;

    private final Selection selection;
    private final TableDefinition table;
    private final TableDefinition storage;
    private final ZoneId serverZone;
    private final Set<String> keyColumns = new HashSet<>();
    private final List<ColumnSource> sources = new ArrayList<>();

    private SelectPlan(
            Selection selection, TableDefinition table, TableDefinition storage, ZoneId zone) {
        this.selection = selection;
        this.table = table;
        this.storage = storage;
        this.serverZone = zone;
        storage.sortingKey().elements().forEach(key -> key.bareColumn().ifPresent(keyColumns::add));
    }

    /**
     * Looks the table up and checks the selection, with one error that lists every problem.
     *
     * @param typeMismatch says why a ClickHouse type cannot be read as a Flink type
     */
    public static SelectPlan resolve(
            Hosts hosts,
            Selection selection,
            BiFunction<ClickHouseType, LogicalType, Optional<String>> typeMismatch)
            throws IOException {
        ZoneId zone = ServerFacts.zoneOf(hosts);
        if (selection.aggregation().isEmpty()) {
            return resolveRows(hosts, selection, zone, typeMismatch);
        }
        Aggregation aggregation = selection.aggregation().get();
        SelectPlan input = resolveRows(hosts, selection.inputOf(aggregation), zone, typeMismatch);
        Selection groups = new Selection(selection.table(), selection.columns(), List.of());
        return resolveRows(
                hosts, groups.from(new Subquery(aggregation.query(input))), zone, typeMismatch);
    }

    private static SelectPlan resolveRows(
            Hosts hosts,
            Selection selection,
            ZoneId zone,
            BiFunction<ClickHouseType, LogicalType, Optional<String>> typeMismatch)
            throws IOException {
        TableDefinition table =
                selection.query().isPresent()
                        ? selection
                                .query()
                                .get()
                                .describe(hosts, selection.table(), sql -> pinned(sql, selection))
                        : SystemTables.find(hosts, selection.table())
                                .orElseThrow(() -> missing(selection.table()));
        TableDefinition storage =
                SystemTables.findStorage(hosts, table)
                        .orElseThrow(
                                () -> missing(table.distribution().orElseThrow().localTable()));
        SelectPlan plan = new SelectPlan(selection, table, storage, zone);
        plan.check(typeMismatch);
        return plan;
    }

    private static IOException missing(TableName name) {
        return new IOException(
                "Table "
                        + name
                        + " does not exist, or the user has no grant on it. Check 'database-name'"
                        + " and 'table-name', or GRANT SELECT on it.");
    }

    private void check(BiFunction<ClickHouseType, LogicalType, Optional<String>> typeMismatch)
            throws IOException {
        Set<String> problems = new LinkedHashSet<>();
        List<SelectedColumn> typed = new ArrayList<>(selection.columns());
        for (Filter filter : selection.filters()) {
            typed.addAll(filter.typedColumns());
            filter.spelledColumns().stream()
                    .filter(name -> table.column(name).isEmpty())
                    .forEach(name -> problems.add("it has no column " + Sql.identifier(name)));
        }
        plainFlag()
                .filter(name -> table.column(name).isEmpty())
                .ifPresent(name -> problems.add("it has no column " + Sql.identifier(name)));
        for (SelectedColumn column : typed) {
            String name = Sql.identifier(nameOf(column));
            Optional<ColumnSource> source = find(column);
            if (source.isEmpty()) {
                problems.add("it has no column " + name);
            } else {
                typeMismatch
                        .apply(source.get().type(), column.type())
                        .ifPresent(reason -> problems.add("column " + name + ": " + reason));
            }
        }
        if (!problems.isEmpty()) {
            throw new IOException(
                    String.format(
                            "Cannot read table %s: %s. Make the Flink columns match the table's in"
                                    + " name and type.",
                            table.name(), String.join("; ", problems)));
        }
        selection.columns().forEach(column -> sources.add(source(column)));
    }

    public TableDefinition table() {
        return table;
    }

    /** The table itself, or the local table of a Distributed one. */
    public TableDefinition storage() {
        return storage;
    }

    public ZoneId serverZone() {
        return serverZone;
    }

    /** The source of each selected column. */
    public List<ColumnSource> sources() {
        return sources;
    }

    public List<String> columns() {
        return sources.stream().map(ColumnSource::expression).collect(Collectors.toList());
    }

    public List<ClickHouseType> columnTypes() {
        return sources.stream().map(ColumnSource::type).collect(Collectors.toList());
    }

    /** Whether merges drop or combine rows, so that only the merged state has a fixed meaning. */
    public boolean isMerged() {
        return storage.engine().mergesRows();
    }

    /** Returns the query for {@code expressions} of the selected rows that meet {@code more}. */
    public String query(List<String> expressions, List<String> more) {
        List<String> conditions = new ArrayList<>(more);
        for (Filter filter : selection.filters()) {
            conditions.add(afterMerging(filter.sql(this), filter.columns()));
        }
        plainFlag()
                .ifPresent(
                        flag ->
                                conditions.add(
                                        afterMerging(
                                                "ifNull(" + Sql.identifier(flag) + ", 0) = 0",
                                                Set.of(flag))));
        if (storage.engine().name().endsWith("SummingMergeTree")) {
            conditions.add(readingAllColumns());
        }
        return select(expressions, from() + (isMerged() ? " FINAL" : ""), conditions);
    }

    private String from() {
        return selection.query().map(Subquery::from).orElse(table.name().toString());
    }

    /**
     * A condition that always holds. FINAL drops a row whose sums are all zero, and judges that by
     * only those columns that the query reads.
     */
    private String readingAllColumns() {
        List<String> stored =
                table.columns().stream()
                        .filter(column -> !column.defaultKind().matches("ALIAS|EPHEMERAL"))
                        .map(TableColumn::name)
                        .collect(Collectors.toList());
        return "NOT ignore(" + Sql.identifiers(stored) + ")";
    }

    /** Like {@link #query}, but cheap: it merges nothing, and tests only what an index can. */
    public String estimate(List<String> expressions, List<String> more) {
        Set<String> indexed = new HashSet<>(storage.columnsIn(storage.sortingKey()));
        indexed.addAll(storage.columnsIn(storage.partitionKey()));
        List<String> conditions = new ArrayList<>(more);
        selection.filters().stream()
                .filter(filter -> indexed.containsAll(filter.columns()))
                .forEach(filter -> conditions.add(filter.sql(this)));
        return select(expressions, from(), conditions);
    }

    /**
     * Returns the condition by which a DELETE finds the selected rows, unless it would uncover
     * older versions of them: it sees each stored row, and not their merged state.
     */
    public Optional<String> deleteCondition() {
        List<Filter> filters = selection.filters();
        boolean hitsAllVersions =
                !isMerged()
                        || filters.stream()
                                .allMatch(filter -> keyColumns.containsAll(filter.columns()));
        return Optional.of(
                        SqlConditions.all(
                                filters.stream()
                                        .map(filter -> filter.sql(this))
                                        .collect(Collectors.toList())))
                .filter(any -> hitsAllVersions);
    }

    public static String select(List<String> expressions, String from, List<String> conditions) {
        return "SELECT "
                + (expressions.isEmpty() ? "1" : String.join(", ", expressions))
                + " FROM "
                + from
                + (conditions.isEmpty() ? "" : " WHERE " + SqlConditions.all(conditions));
    }

    /** Adds the settings that a complete and decodable result depends on. */
    public Statement statement(String sql) {
        Statement statement = pinned(sql, selection);
        if (columnTypes().stream().anyMatch(SelectPlan::isSelfDescribing)) {
            statement =
                    statement
                            .withSetting("output_format_native_write_json_as_string", "1")
                            .withSetting("output_format_json_quote_64bit_integers", "0");
        }
        return statement;
    }

    private static Statement pinned(String sql, Selection selection) {
        Statement statement = Statement.of(sql);
        for (Map.Entry<String, String> setting : PINNED.entrySet()) {
            statement = statement.withSetting(setting.getKey(), setting.getValue());
        }
        if (selection.query().isPresent()) {
            statement = statement.withSetting("readonly", "2");
        }
        if (sql.length() > LONG_STATEMENT) {
            statement =
                    statement
                            .withSetting("max_query_size", Long.toString(8L * sql.length()))
                            .withSetting("max_ast_elements", Integer.toString(sql.length()));
        }
        return statement;
    }

    /** Whether the values bring their own types, and may be stored otherwise after a merge. */
    public static boolean isSelfDescribing(ClickHouseType type) {
        return type.kind() == TypeKind.JSON
                || type.kind() == TypeKind.DYNAMIC
                || type.children().stream().anyMatch(SelectPlan::isSelfDescribing);
    }

    /**
     * Keeps a condition from pruning partitions or granules before FINAL has merged them, which
     * would hide the newest version of a row and bring an older one back. Columns of the sorting
     * key are the same in all versions, so they may prune. The added alternative never holds, but
     * no index can tell; identity() would not do, as a set index sees through it.
     */
    String afterMerging(String condition, Set<String> columns) {
        return !isMerged() || keyColumns.containsAll(columns)
                ? condition
                : "(" + condition + " OR empty(_part))";
    }

    String nameOf(SelectedColumn column) {
        return column.nameUnder(storage.engine());
    }

    FilterColumn term(SelectedColumn column) {
        ColumnSource source = source(column);
        LogicalType type =
                column.mapKey().isPresent() ? column.type().getChildren().get(1) : column.type();
        return FilterColumn.of(source.expression(), source.type(), type, serverZone);
    }

    ColumnSource source(SelectedColumn column) {
        ColumnSource whole = find(column).orElseThrow();
        return column.mapKey().map(whole::entry).orElse(whole);
    }

    private Optional<ColumnSource> find(SelectedColumn column) {
        return ColumnSource.find(table, nameOf(column), column.type());
    }

    /** Returns the column that marks deleted rows, if FINAL does not hide those. */
    private Optional<String> plainFlag() {
        return selection
                .isDeletedColumn()
                .filter(
                        flag ->
                                storage.engine().isReplacing()
                                        && storage.engine().isDeletedColumn().isEmpty());
    }
}
