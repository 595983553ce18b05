package io.flinkclickhouse.table;

import io.flinkclickhouse.sink.ClickHouseSink;
import io.flinkclickhouse.sink.ClickHouseSinkBuilder;
import io.flinkclickhouse.sink.spec.InputSchema;
import io.flinkclickhouse.sink.spec.TableMode;
import io.flinkclickhouse.sink.spec.TableSpec;
import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.table.SinkOptions.Retractions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsTruncate;
import org.apache.flink.table.connector.sink.abilities.SupportsWritingMetadata;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** A Flink table as the target of INSERT: a thin layer over {@link ClickHouseSink}. */
class ClickHouseTableSink
        implements DynamicTableSink,
                SupportsPartitioning,
                SupportsTruncate,
                SupportsWritingMetadata {
    /** The metadata key of the column that routes each row. */
    private static final String TABLE_KEY = "table";

    private final String flinkName;
    private final ResolvedCatalogTable table;
    private TableOptions options;
    private final Supplier<Optional<TableOptions>> optionsForUpdates;
    private final Consumer<ClickHouseSink<?>> beforeRunning;

    /** The sink that the {@link #options} describe, without what the statement adds. */
    private ClickHouseSink<RowData> sink;

    private final boolean routes;
    private final boolean retract;
    private final Optional<Integer> parallelism;
    private Map<String, String> staticPartition = Map.of();

    /** Whether the rows are whole, whichever columns the statement names. */
    private boolean wholeRows;

    /** The kinds that the query produces; none while the planner has not said. */
    private Set<RowKind> knownKinds = Set.of();

    /**
     * Checks the options against the table.
     *
     * @param optionsForUpdates gives the options to use instead if an appending table gets updates
     * @throws IllegalArgumentException if they are at odds
     */
    ClickHouseTableSink(
            String flinkName,
            ResolvedCatalogTable table,
            TableOptions options,
            Supplier<Optional<TableOptions>> optionsForUpdates,
            Consumer<ClickHouseSink<?>> beforeRunning) {
        this.flinkName = flinkName;
        this.table = table;
        this.options = options;
        this.optionsForUpdates = optionsForUpdates;
        this.beforeRunning = beforeRunning;
        this.routes =
                table.getResolvedSchema().getColumns().stream()
                        .anyMatch(
                                column ->
                                        column instanceof Column.MetadataColumn
                                                && column.isPersisted()
                                                && ((Column.MetadataColumn) column)
                                                        .getMetadataKey()
                                                        .orElse(column.getName())
                                                        .equals(TABLE_KEY));
        this.sink = builder().build();
        // An update may move a row to another table, and only its -U tells the old one.
        this.retract =
                options.find(SinkOptions.CHANGELOG_MODE, Retractions.class)
                        .map(Retractions.RETRACT::equals)
                        .orElse(routes);
        this.parallelism = options.find(FactoryUtil.SINK_PARALLELISM);
        if (parallelism.orElse(1) < 1) {
            throw new IllegalArgumentException("'sink.parallelism' must be at least 1.");
        }
        if (!mode().keepsCurrentState()
                && options.find(SinkOptions.CHANGELOG_MODE, Retractions.class).isPresent()) {
            throw new IllegalArgumentException(
                    "'sink.changelog-mode' has a meaning only in mode 'snapshot'. Remove it.");
        }
    }

    ClickHouseTableSink(ClickHouseTableSink other) {
        this(
                other.flinkName,
                other.table,
                other.options,
                other.optionsForUpdates,
                other.beforeRunning);
        this.staticPartition = other.staticPartition;
        this.knownKinds = other.knownKinds;
        this.wholeRows = other.wholeRows;
    }

    final ResolvedCatalogTable table() {
        return table;
    }

    final Map<String, String> staticPartition() {
        return staticPartition;
    }

    /** Prepares for a DELETE or an UPDATE, of which the planner says that they only insert. */
    final void expectWholeRowsOf(RowKind kind) {
        knownKinds = EnumSet.of(kind);
        wholeRows = true;
        adoptModeForUpdates();
    }

    private void adoptModeForUpdates() {
        if (!takesAll(knownKinds)) {
            options = optionsForUpdates.get().orElse(options);
            sink = builder().build();
        }
    }

    /** Returns the sink that carries out the statement. */
    ClickHouseSink<RowData> forStatement(ClickHouseSink<RowData> inserting) {
        return inserting;
    }

    private ClickHouseSinkBuilder<RowData> builder() {
        ClickHouseSinkBuilder<RowData> builder =
                (routes
                                ? ClickHouseSink.forRowDataWithTableName(rowType())
                                : ClickHouseSink.forRowData(rowType()))
                        .setTable(options.find(ConnectionOptions.TABLE).orElse(flinkName));
        table.getResolvedSchema()
                .getPrimaryKey()
                .ifPresent(key -> builder.setPrimaryKey(key.getColumns().toArray(new String[0])));
        if (table.isPartitioned() && options.find(SinkOptions.CREATE_PARTITION_BY).isPresent()) {
            throw new IllegalArgumentException(
                    "The table has both PARTITIONED BY and 'sink.create.partition-by'. Keep one. After LIKE, say EXCLUDING PARTITIONS.");
        }
        builder.setCreatePartitionBy(Sql.identifiers(table.getPartitionKeys()));
        ConnectionOptions.configure(builder, options);
        SinkOptions.configure(builder, options);
        return builder;
    }

    final ClickHouseSink<RowData> sink() {
        return sink;
    }

    private TableMode mode() {
        return sink.table().mode();
    }

    private RowType rowType() {
        List<RowType.RowField> fields = new ArrayList<>();
        for (Column column : table.getResolvedSchema().getColumns()) {
            if (column.isPhysical()) {
                fields.add(
                        new RowType.RowField(
                                column.getName(),
                                column.getDataType().getLogicalType(),
                                column.getComment().orElse(null)));
            }
        }
        return new RowType(fields);
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        // A retraction of a row that itself says "delete" or "insert" would have no meaning.
        boolean kindFromColumn =
                options.find(SinkOptions.ROW_KIND_COLUMN).isPresent()
                        || rowType().getFieldIndex(InputSchema.IMPLICIT_KIND_COLUMN) >= 0;
        // The planner first tells the query's kinds, and may later ask about all kinds as a probe.
        if (knownKinds.isEmpty()) {
            knownKinds = EnumSet.copyOf(requested.getContainedKinds());
        }
        if (requested.containsOnly(RowKind.INSERT)) {
            return ChangelogMode.insertOnly();
        }
        adoptModeForUpdates();
        if (!takesAll(requested.getContainedKinds()) || kindFromColumn) {
            throw new ValidationException(
                    String.format(
                            "The query for table '%s' produces updates or deletes, but %s.",
                            flinkName,
                            kindFromColumn
                                    ? "a row kind column is for insert-only input. Remove that column, and drop the rows that it marks as deleted with a WHERE on the query's result"
                                    : "mode 'append' takes only inserts. Use 'sink.mode' ="
                                            + " 'snapshot' or 'stream-of-changes'"));
        }
        // A routed table without a deletion flag still takes the -U of an update that stays in it.
        if (mode().keepsCurrentState() && (!retract || routes)) {
            knownKinds.remove(RowKind.UPDATE_BEFORE);
        }
        if (!mode().keepsCurrentState() || retract) {
            return ChangelogMode.all();
        }

        // Built by hand: ChangelogMode.upsert() brings deletes with only a key on Flink 2.2 and up.
        return ChangelogMode.newBuilder()
                .addContainedKind(RowKind.INSERT)
                .addContainedKind(RowKind.UPDATE_AFTER)
                .addContainedKind(RowKind.DELETE)
                .build();
    }

    @Override
    @SuppressWarnings("deprecation") // The successor of getTargetColumns came with Flink 2.1.
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        beforeRunning.accept(sink);
        ClickHouseSinkBuilder<RowData> builder = builder().setKnownKinds(knownKinds);
        context.getTargetColumns()
                .filter(targets -> !wholeRows)
                .map(this::names)
                .ifPresent(builder::setColumns);
        // Flink does not tell the sink of a restored plan which changes the query produces.
        TableSpec spec = sink.table();
        if (knownKinds.isEmpty()
                && !mode().takes(RowKind.UPDATE_AFTER)
                && spec.input().kindField() < 0) {
            boolean ignoresDeletes = spec.ignores(RowKind.DELETE);
            builder.setRowKindFunction(row -> appendedKind(row.getRowKind(), ignoresDeletes));
        }
        return new SinkProvider(forStatement(builder.build()), parallelism);
    }

    /** An update in a restored plan must fail the job, even where bad rows are set aside. */
    private static RowKind appendedKind(RowKind kind, boolean ignoresDeletes) {
        if (kind != RowKind.INSERT && !(kind == RowKind.DELETE && ignoresDeletes)) {
            throw new IllegalStateException(
                    "The plan has updates, but was compiled for a table in mode 'append'. Declare the table's mode with ALTER TABLE ... SET ('sink.mode' = 'snapshot'), or 'stream-of-changes' if it has no key, and compile the plan again.");
        }
        return kind;
    }

    private boolean takesAll(Set<RowKind> kinds) {
        TableSpec spec = sink.table();
        return kinds.stream().allMatch(kind -> mode().takes(kind) || spec.ignores(kind));
    }

    /**
     * Returns the columns of a column-list INSERT. Flink's positions count computed columns too,
     * and omit static partitions.
     */
    private String[] names(int[][] targets) {
        List<Column> all = table.getResolvedSchema().getColumns();
        List<String> names = new ArrayList<>(staticPartition.keySet());
        Arrays.stream(targets)
                .map(path -> all.get(path[0]))
                .filter(Column::isPhysical)
                .forEach(column -> names.add(column.getName()));
        return names.toArray(new String[0]);
    }

    /** The planner puts the values into every row itself. */
    @Override
    public void applyStaticPartition(Map<String, String> partition) {
        staticPartition = new LinkedHashMap<>(partition);
    }

    @Override
    public Map<String, DataType> listWritableMetadata() {
        return Map.of(TABLE_KEY, DataTypes.STRING());
    }

    /** The schema has told already whether the column is there. */
    @Override
    public void applyWritableMetadata(List<String> keys, DataType consumed) {}

    @Override
    public void executeTruncation() {
        if (routes) {
            throw new ValidationException(
                    "Table '"
                            + flinkName
                            + "' routes its rows to many tables. Truncate each of them by its own name.");
        }
        Truncation.run(sink.settings(), sink.table());
    }

    @Override
    public DynamicTableSink copy() {
        return new ClickHouseTableSink(this);
    }

    @Override
    public String asSummaryString() {
        return "ClickHouse " + sink.table().summary(sink.settings());
    }
}
