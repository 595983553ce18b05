package io.flinkclickhouse.sink.startup;

import io.flinkclickhouse.schema.Ddl;
import io.flinkclickhouse.schema.TableColumn;
import io.flinkclickhouse.schema.TableDefinition;
import io.flinkclickhouse.schema.Tables;
import io.flinkclickhouse.sink.config.InputSchema;
import io.flinkclickhouse.sink.config.SinkSettings;
import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.transport.Hosts;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Adds the input's nullable columns to a table that lacks them. */
final class MissingColumns {
    private final Servers servers;
    private final SinkSettings settings;
    private final TableDesign design;

    MissingColumns(Servers servers, SinkSettings settings, TableDesign design) {
        this.servers = servers;
        this.settings = settings;
        this.design = design;
    }

    void add() throws IOException {
        for (Hosts host : servers.forDdl(settings, false)) {
            Optional<TableDefinition> table = Tables.find(host, settings.table());
            if (table.isPresent()) {
                Ddl ddl = new Ddl(host, settings.setup().shape().cluster());
                // The local table first: its Distributed table must never forward a column that it
                // lacks.
                if (table.get().distribution().isPresent()) {
                    addToLocalTables(ddl, table.get());
                }
                add(ddl, table.get());
            }
        }
    }

    private void addToLocalTables(Ddl ddl, TableDefinition distributed) throws IOException {
        ShardCheck shards = new ShardCheck(servers, settings, distributed);
        for (Copy copy : shards.copies()) {
            Optional<TableDefinition> lacking =
                    copy.table().filter(local -> !missing(local).isEmpty());
            if (lacking.isPresent()) {
                if (!servers.spreadsDdl(settings) && !shards.isOneServer()) {
                    throw new IOException(
                            String.format(
                                    "%s lacks %s, and 'sink.add-missing-columns' must reach every shard. Set 'sink.create.cluster', or add the columns yourself.",
                                    lacking.get().name(),
                                    Sql.identifiers(
                                            missing(lacking.get()).stream()
                                                    .map(TableColumn::name)
                                                    .collect(Collectors.toList()))));
                }
                add(ddl, lacking.get());
                return;
            }
        }
        if (Copy.first(shards.copies()).isEmpty() && !missing(distributed).isEmpty()) {
            throw new IOException(shards.unseen());
        }
    }

    private void add(Ddl ddl, TableDefinition table) throws IOException {
        List<TableColumn> missing = missing(table);
        if (!missing.isEmpty()) {
            ddl.addColumns(table.name(), missing);
        }
    }

    private List<TableColumn> missing(TableDefinition table) {
        InputSchema input = settings.layout().input();
        return input.written().stream()
                .filter(field -> field.getType().isNullable())
                .filter(field -> !input.primaryKey().contains(field.getName()))
                .filter(field -> table.column(field.getName()).isEmpty())
                .filter(field -> TableCheck.nestedMembers(settings, table, field).isEmpty())
                .map(design::column)
                .collect(Collectors.toList());
    }
}
