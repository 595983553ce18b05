package io.flinkclickhouse.catalog;

import io.flinkclickhouse.codec.BlockDecoder;
import io.flinkclickhouse.registry.DescribedColumn;
import io.flinkclickhouse.registry.Description;
import io.flinkclickhouse.schema.TableColumn;
import io.flinkclickhouse.schema.TableDefinition;
import io.flinkclickhouse.schema.TypeMapping;
import io.flinkclickhouse.sink.config.BookkeepingColumn;
import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.table.ReadableMetadata;
import io.flinkclickhouse.type.ClickHouseType;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a live table its Flink columns, with what a description knows better laid over them. */
final class FlinkSchema {
    private static final Logger LOG = LoggerFactory.getLogger(FlinkSchema.class);

    private final TableDefinition table;
    private final Layout layout;
    private final ClassLoader classes;
    private final Map<String, DescribedColumn> described = new LinkedHashMap<>();
    private final Set<String> added = new HashSet<>();
    private final Schema.Builder schema = Schema.newBuilder();

    private FlinkSchema(TableDefinition table, Layout layout, ClassLoader classes) {
        this.table = table;
        this.layout = layout;
        this.classes = classes;
    }

    static Schema of(
            TableDefinition table,
            Layout layout,
            Optional<Description> description,
            ClassLoader classes) {
        FlinkSchema flink = new FlinkSchema(table, layout, classes);
        description.ifPresent(
                known ->
                        known.columns()
                                .forEach(column -> flink.described.put(column.name(), column)));
        flink.addComputedAfter(null);
        table.columns().forEach(flink::addStored);
        layout.bookkeeping().forEach(flink::addBookkeeping);
        if (!layout.key().isEmpty() && flink.added.containsAll(layout.key())) {
            flink.schema.primaryKey(layout.key());
        }
        description.ifPresent(known -> known.watermarks().forEach(flink.schema::watermark));
        return flink.schema.build();
    }

    static Optional<LogicalType> inferredType(TableColumn column) {
        return storedType(column).flatMap(TypeMapping::toFlink).map(DataType::getLogicalType);
    }

    private static Optional<ClickHouseType> storedType(TableColumn column) {
        try {
            return Optional.of(column.type());
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private void addStored(TableColumn column) {
        String name = column.name();
        if (layout.bookkeeping().containsValue(name)
                || column.defaultKind().equals("EPHEMERAL")
                || addAsNestedMember(name)) {
            return;
        }
        Optional<LogicalType> found = describedType(column).or(() -> undescribedType(column));
        if (found.isEmpty()) {
            LOG.warn(
                    "Column {} of {} is left out: Flink has no type for {}.",
                    Sql.identifier(name),
                    table.name(),
                    column.typeName());
            return;
        }
        DataType type =
                DataTypes.of(layout.key().contains(name) ? found.get().copy(false) : found.get());
        if (column.isComputed()) {
            schema.columnByMetadata(name, type, "column." + name, true);
        } else {
            schema.column(name, type);
        }
        finish(name, column.comment());
    }

    /** The described type, if it can read the column; and nullable if the column is. */
    private Optional<LogicalType> describedType(TableColumn column) {
        Optional<LogicalType> exact =
                Optional.ofNullable(described.get(column.name())).flatMap(c -> c.type(classes));
        return storedType(column)
                .flatMap(
                        stored ->
                                exact.filter(type -> BlockDecoder.misfit(stored, type).isEmpty())
                                        .map(type -> stored.holdsNull() ? type.copy(true) : type));
    }

    /**
     * Flink lets a column list leave out only nullable columns. So those with a DEFAULT are
     * nullable, and those that the table's own writer leaves out.
     */
    private Optional<LogicalType> undescribedType(TableColumn column) {
        boolean extra = !described.isEmpty() && !described.containsKey(column.name());
        boolean optional = !column.isComputed() && (extra || !column.defaultKind().isEmpty());
        return inferredType(column).map(type -> optional ? type.copy(true) : type);
    }

    /** The server keeps a Nested column {@code n} as the arrays {@code n.a}, {@code n.b}, .... */
    private boolean addAsNestedMember(String member) {
        for (DescribedColumn whole : described.values()) {
            String name = whole.name();
            if (!member.startsWith(name + ".") || table.column(name).isPresent()) {
                continue;
            }
            Optional<LogicalType> type =
                    whole.type(classes).filter(t -> hasMember(name, t, member));
            if (type.isPresent()) {
                if (!added.contains(name)) {
                    schema.column(name, DataTypes.of(type.get()));
                    finish(name, "");
                }
                return true;
            }
        }
        return false;
    }

    private static boolean hasMember(String name, LogicalType type, String member) {
        return type.is(LogicalTypeRoot.ARRAY)
                && type.getChildren().get(0).is(LogicalTypeRoot.ROW)
                && LogicalTypeChecks.getFieldNames(type.getChildren().get(0))
                        .contains(member.substring(name.length() + 1));
    }

    private void addBookkeeping(BookkeepingColumn role, String name) {
        ReadableMetadata metadata =
                role == BookkeepingColumn.STORED_KIND
                        ? ReadableMetadata.KIND
                        : ReadableMetadata.valueOf(role.name());
        schema.columnByMetadata(
                name, metadata.type(), name.equals(metadata.key()) ? null : metadata.key(), true);
    }

    private void finish(String name, String liveComment) {
        DescribedColumn known = described.get(name);
        comment(liveComment.isEmpty() && known != null ? known.comment() : liveComment);
        added.add(name);
        addComputedAfter(name);
    }

    /** Adds the computed columns that were declared right after that one, or before any. */
    private void addComputedAfter(@Nullable String stored) {
        String previous = null;
        for (DescribedColumn column : described.values()) {
            if (!column.isComputed()) {
                previous = column.name();
            } else if (Objects.equals(previous, stored)) {
                schema.columnByExpression(column.name(), column.expression());
                comment(column.comment());
            }
        }
    }

    private void comment(String comment) {
        if (!comment.isEmpty()) {
            schema.withComment(comment);
        }
    }
}
