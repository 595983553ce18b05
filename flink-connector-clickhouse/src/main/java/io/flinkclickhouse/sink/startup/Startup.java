package io.flinkclickhouse.sink.startup;

import io.flinkclickhouse.schema.Ddl;
import io.flinkclickhouse.schema.Expression;
import io.flinkclickhouse.schema.NewTable;
import io.flinkclickhouse.schema.ServerFacts;
import io.flinkclickhouse.schema.SnapshotRules;
import io.flinkclickhouse.schema.TableColumn;
import io.flinkclickhouse.schema.TableDefinition;
import io.flinkclickhouse.schema.Tables;
import io.flinkclickhouse.sink.config.InitMode;
import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.sink.config.SinkSettings;
import io.flinkclickhouse.sink.config.Submission;
import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.transport.Hosts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.sink2.InitContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What each writer does before its first row: creates the table if it may, and checks it. */
@Internal
public final class Startup {
    private static final Logger LOG = LoggerFactory.getLogger(Startup.class);

    private final Hosts hosts;
    private final SinkSettings settings;
    private final Submission submission;
    private final InitContext context;
    private final Ddl ddl;
    private final Inspection inspection;

    public Startup(Hosts hosts, SinkSettings settings, Submission submission, InitContext context) {
        this.hosts = hosts;
        this.settings = settings;
        this.submission = submission;
        this.context = context;
        this.ddl = new Ddl(hosts, settings.setup().shape().cluster());
        this.inspection =
                new Inspection(
                        hosts, settings, context.getTaskInfo().getNumberOfParallelSubtasks());
    }

    /**
     * Returns the checked table.
     *
     * @throws IOException with every problem found, if there is any
     */
    public Target run(List<SideTable> sideTables) throws IOException, InterruptedException {
        ServerFacts server = ServerFacts.load(hosts);
        TableDesign design = new TableDesign(settings, server.hasTime());
        if (settings.setup().createsTables()) {
            create(design);
        }
        TableDefinition table = find();
        if (settings.setup().addMissingColumns()) {
            addMissingColumns(design, table);
            table = find();
        }
        TableDefinition storage = findStorage(table);
        TableCheck check = new TableCheck(settings, table, storage);
        List<String> problems = new ArrayList<>(check.problems());
        List<String> gaps = inspection.deduplicationGaps(table, storage);
        problems.addAll(inspection.refusals(gaps));
        for (SideTable sideTable : sideTables) {
            sideTable.prepare(hosts, settings).ifPresent(problems::add);
        }
        inspection.refuseIfAny("cannot write to", problems);
        if (context.getTaskInfo().getIndexOfThisSubtask() == 0) {
            warn(storage, gaps);
        }
        return check.target(server);
    }

    private void create(TableDesign design) throws IOException, InterruptedException {
        boolean replace =
                settings.setup().initMode() == InitMode.REPLACE
                        && !submission.isRestoring()
                        && context.getRestoredCheckpointId().isEmpty();
        if (!replace && Tables.find(hosts, settings.table()).isPresent()) {
            return;
        }
        NewTable table = inspection.plan(design);
        ddl.createDatabaseIfMissing(settings.table().database());
        if (replace) {
            new Replacement(hosts, settings, submission, context).ensure(ddl, table);
        } else {
            ddl.run(table.createIfNotExists());
        }
    }

    private TableDefinition find() throws IOException {
        return Tables.find(hosts, settings.table())
                .orElseThrow(
                        () ->
                                new IOException(
                                        String.format(
                                                "The table %s does not exist, or the user %s has no"
                                                        + " grant on it. Create it, or set"
                                                        + " 'sink.init-mode' = 'create-if-not-exists'.",
                                                settings.table(),
                                                Sql.identifier(settings.connection().username()))));
    }

    private TableDefinition findStorage(TableDefinition table) throws IOException {
        return Tables.findStorage(hosts, table)
                .orElseThrow(
                        () ->
                                new IOException(
                                        String.format(
                                                "The local table behind %s, which is %s, does not"
                                                        + " exist, or the user has no grant on it."
                                                        + " Create it, or grant INSERT on it.",
                                                table.name(), table.engine())));
    }

    private void addMissingColumns(TableDesign design, TableDefinition table) throws IOException {
        // The local table first: its Distributed table must never forward a column that it lacks.
        TableDefinition storage = findStorage(table);
        for (TableDefinition altered :
                table.distribution().isPresent() ? List.of(storage, table) : List.of(table)) {
            List<TableColumn> missing =
                    settings.layout().input().written().stream()
                            .filter(field -> field.getType().isNullable())
                            .filter(
                                    f ->
                                            !settings.layout()
                                                    .input()
                                                    .primaryKey()
                                                    .contains(f.getName()))
                            .filter(field -> altered.column(field.getName()).isEmpty())
                            .filter(f -> TableCheck.nestedMembers(settings, altered, f).isEmpty())
                            .map(design::column)
                            .collect(Collectors.toList());
            if (!missing.isEmpty()) {
                ddl.addColumns(altered.name(), missing);
            }
        }
    }

    private void warn(TableDefinition storage, List<String> deduplicationGaps) {
        List<String> warnings = new ArrayList<>();
        deduplicationGaps.forEach(gap -> warnings.add("A retry can store rows twice: " + gap));
        SinkMode mode = settings.layout().mode();
        if (mode == SinkMode.SNAPSHOT) {
            List<String> key = settings.layout().input().primaryKey();
            Expression ttl = Expression.parse(settings.setup().shape().ttl());
            List<Optional<String>> hazards =
                    List.of(
                            SnapshotRules.warning(
                                    storage, "partition key", storage.partitionKey(), key),
                            SnapshotRules.warning(storage, "TTL", ttl, key));
            hazards.forEach(hazard -> hazard.ifPresent(warnings::add));
        } else if (mode == SinkMode.STREAM_OF_CHANGES && storage.engine().mergesRows()) {
            warnings.add(
                    String.format(
                            "The merges of %s drop changes from the history. Use MergeTree to keep"
                                    + " them all.",
                            storage.engine().name()));
        }
        warnings.forEach(warning -> LOG.warn("Sink '{}': {}", settings.name(), warning));
    }
}
