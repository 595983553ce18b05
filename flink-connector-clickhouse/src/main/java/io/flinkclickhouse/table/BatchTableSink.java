package io.flinkclickhouse.table;

import io.flinkclickhouse.sink.ClickHouseSink;
import io.flinkclickhouse.sink.staging.Overwrite;
import io.flinkclickhouse.sink.staging.Publication;
import io.flinkclickhouse.sink.staging.Update;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsDeletePushDown;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Adds the batch statements to the sink of INSERT INTO: INSERT OVERWRITE, DELETE and UPDATE. */
class BatchTableSink extends ClickHouseTableSink
        implements SupportsOverwrite,
                SupportsDeletePushDown,
                SupportsRowLevelDelete,
                SupportsRowLevelUpdate {
    /** Makes the table's source, which knows how to translate a WHERE. */
    private final Supplier<ClickHouseTableSource> source;

    private boolean overwrites;
    private @Nullable Publication publication;
    private @Nullable String lightweightDelete;

    BatchTableSink(ClickHouseTableSink sink, Supplier<ClickHouseTableSource> source) {
        super(sink);
        this.source = source;
    }

    BatchTableSink(BatchTableSink other) {
        this(other, other.source);
        this.overwrites = other.overwrites;
        this.publication = other.publication;
        this.lightweightDelete = other.lightweightDelete;
    }

    @Override
    public void applyOverwrite(boolean overwrite) {
        overwrites = overwrite;
    }

    void publishBy(Publication how) {
        publication = how;
    }

    @Override
    ClickHouseSink<RowData> forStatement(ClickHouseSink<RowData> inserting) {
        Publication how =
                overwrites
                        ? new Overwrite(table().getPartitionKeys(), staticPartition())
                        : publication;
        return how == null ? inserting : inserting.staged(how);
    }

    @Override
    public boolean applyDeleteFilters(List<ResolvedExpression> filters) {
        ClickHouseTableSource rows = source.get();
        if (rows.applyFilters(filters).getRemainingFilters().isEmpty()) {
            lightweightDelete = modification().lightweightDelete(rows.selection()).orElse(null);
        }
        return lightweightDelete != null;
    }

    @Override
    public Optional<Long> executeDeletion() {
        modification().run(Objects.requireNonNull(lightweightDelete));
        return Optional.empty();
    }

    @Override
    public RowLevelDeleteInfo applyRowLevelDelete(
            @Nullable RowLevelModificationScanContext context) {
        expectWholeRowsOf(RowKind.DELETE);
        modification().requireDeletesAsChanges();
        return new RowLevelDeleteInfo() {
            @Override
            public Optional<List<Column>> requiredColumns() {
                return Optional.of(physicalColumns());
            }
        };
    }

    @Override
    public RowLevelUpdateInfo applyRowLevelUpdate(
            List<Column> updated, @Nullable RowLevelModificationScanContext context) {
        expectWholeRowsOf(RowKind.UPDATE_AFTER);
        modification()
                .requireUpdatesAsChanges(
                        updated.stream().map(Column::getName).collect(Collectors.toList()));
        publishBy(new Update());
        return new RowLevelUpdateInfo() {
            @Override
            public Optional<List<Column>> requiredColumns() {
                return Optional.of(physicalColumns());
            }
        };
    }

    private RowModification modification() {
        if (source.get().readsQuery()) {
            throw new ValidationException(
                    "A table with 'scan.query' reads other rows than it writes. Declare it without that option for DELETE and UPDATE.");
        }
        return new RowModification(sink());
    }

    private List<Column> physicalColumns() {
        return table().getResolvedSchema().getColumns().stream()
                .filter(Column::isPhysical)
                .collect(Collectors.toList());
    }

    @Override
    public DynamicTableSink copy() {
        return new BatchTableSink(this);
    }
}
