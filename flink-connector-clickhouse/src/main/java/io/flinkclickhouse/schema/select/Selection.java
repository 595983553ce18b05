package io.flinkclickhouse.schema.select;

import io.flinkclickhouse.sql.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Which columns and rows of a table to read. */
@Internal
@SuppressWarnings("serial") // The lists held are serializable ones.
public final class Selection implements Serializable {
    private static final long serialVersionUID = 1L;

    private final TableName table;
    private final List<SelectedColumn> columns;
    private final List<Filter> filters;
    private final @Nullable String isDeletedColumn;
    private final @Nullable Subquery query;
    private final @Nullable Aggregation aggregation;

    public Selection(TableName table, List<SelectedColumn> columns, List<Filter> filters) {
        this(table, columns, filters, null);
    }

    /** Takes the column that marks deleted rows, which counts if a Replacing engine names none. */
    public Selection(
            TableName table,
            List<SelectedColumn> columns,
            List<Filter> filters,
            @Nullable String isDeletedColumn) {
        this(table, columns, filters, isDeletedColumn, null, null);
    }

    private Selection(
            TableName table,
            List<SelectedColumn> columns,
            List<Filter> filters,
            @Nullable String isDeletedColumn,
            @Nullable Subquery query,
            @Nullable Aggregation aggregation) {
        this.query = query;
        this.aggregation = aggregation;
        this.isDeletedColumn = isDeletedColumn;
        this.table = table;
        this.columns = List.copyOf(columns);
        this.filters = List.copyOf(filters);
    }

    /**
     * Returns this selection from a query, unless that is null. The table's name then only labels
     * it.
     */
    public Selection from(@Nullable Subquery source) {
        return new Selection(table, columns, filters, isDeletedColumn, source, aggregation);
    }

    /** Returns the selection of the aggregates over these rows. */
    public Selection aggregated(Aggregation groups) {
        return new Selection(table, groups.results(), filters, isDeletedColumn, query, groups);
    }

    /** Returns the selection of the rows that go into the aggregates. */
    Selection inputOf(Aggregation groups) {
        return new Selection(table, groups.inputs(), filters, isDeletedColumn, query, null);
    }

    Optional<Subquery> query() {
        return Optional.ofNullable(query);
    }

    public Optional<Aggregation> aggregation() {
        return Optional.ofNullable(aggregation);
    }

    Optional<String> isDeletedColumn() {
        return Optional.ofNullable(isDeletedColumn);
    }

    public TableName table() {
        return table;
    }

    public List<SelectedColumn> columns() {
        return columns;
    }

    public List<LogicalType> flinkTypes() {
        return columns.stream().map(SelectedColumn::type).collect(Collectors.toList());
    }

    /** A row is read if it meets all of these. */
    List<Filter> filters() {
        return filters;
    }
}
