package io.flinkclickhouse.sink.refit;

import io.flinkclickhouse.schema.TableDefinition;
import io.flinkclickhouse.schema.inspect.DeduplicationCheck;
import io.flinkclickhouse.schema.inspect.SystemTables;
import io.flinkclickhouse.sink.spec.TableSpec;
import io.flinkclickhouse.sink.spec.TargetTable;
import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.sql.TableName;
import io.flinkclickhouse.transport.client.Hosts;
import io.flinkclickhouse.transport.error.FailureKind;
import io.flinkclickhouse.transport.error.TransportException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Looks up the current definition of the tables that blocks go to. A table may be altered or
 * exchanged at any time, and the server alone would not notice every change that gives a block's
 * bytes another meaning.
 */
@Internal
public final class LiveTables {

    private final Map<List<Object>, Seen> seen = new ConcurrentHashMap<>();

    /** A table, with the text that changes whenever its definition does. */
    private static final class Seen {
        final Set<List<String>> fingerprint;
        final TableSpec spec;
        final LiveTable table;

        /** What {@link ShowCreateTable} gave just before this table was last found. */
        volatile @Nullable String shown;

        volatile boolean showsEveryChange = true;

        Seen(Set<List<String>> fingerprint, TableSpec spec, LiveTable table) {
            this.spec = spec;
            this.fingerprint = fingerprint;
            this.table = table;
        }
    }

    /** Returns the table as it is now, which takes one query unless it has changed. */
    public LiveTable current(Hosts host, TableName name, TableSpec spec) throws IOException {
        return lookUp(host, name, spec).table;
    }

    /**
     * Like {@link #current}, but with a cheaper query where that is enough. It does not notice that
     * a table was detached.
     */
    public LiveTable currentOrDetached(Hosts host, TableName name, TableSpec spec)
            throws IOException {
        Seen before = lastSeen(host, name, spec);
        if (before != null && !before.showsEveryChange) {
            return current(host, name, spec);
        }
        String shown = ShowCreateTable.run(host, name);
        if (before != null && shown.equals(before.shown)) {
            return before.table;
        }
        Seen now = lookUp(host, name, spec);
        if (ShowCreateTable.showsEveryChange(shown, now.table)) {
            now.shown = shown;
        } else {
            now.showsEveryChange = false;
        }
        return now.table;
    }

    private @Nullable Seen lastSeen(Hosts host, TableName name, TableSpec spec) {
        Seen last = seen.get(List.of(host.current(), name));
        return last != null && last.spec.equals(spec) ? last : null;
    }

    private Seen lookUp(Hosts host, TableName name, TableSpec spec) throws IOException {
        Seen before = lastSeen(host, name, spec);
        TableName storage = before == null ? name : before.table.rules().storage().name();
        Set<List<String>> fingerprint = fingerprint(host, name, storage);
        if (before != null && before.fingerprint.equals(fingerprint)) {
            return before;
        }
        Optional<TableDefinition> table = SystemTables.findOnceLoaded(host, name);
        if (table.isEmpty()) {
            throw new IOException(
                    name
                            + " was dropped from "
                            + host.current()
                            + " under the job. Bring it back.");
        }
        if (fingerprint.isEmpty()) {
            throw new TransportException(
                    FailureKind.TRANSIENT,
                    host.current() + " was still loading " + name + ".",
                    null);
        }
        LiveTable now = load(host, spec, table.get(), fingerprint.iterator().next().get(0));
        if (before != null && spec.mode().keepsCurrentState()) {
            ChangedSnapshotCheck.require(host, before.table, now);
        }
        Seen found = new Seen(fingerprint, spec, now);
        seen.put(List.of(host.current(), name), found);
        return found;
    }

    private static Set<List<String>> fingerprint(Hosts host, TableName table, TableName storage)
            throws IOException {
        return Set.copyOf(
                host.queryText(
                        String.format(
                                "SELECT toString(timezone()), toString(uuid), create_table_query FROM system.tables"
                                        + " WHERE database IN (%s, %s) AND name IN (%s, %s)",
                                Sql.literal(table.database()),
                                Sql.literal(storage.database()),
                                Sql.literal(table.table()),
                                Sql.literal(storage.table()))));
    }

    private LiveTable load(Hosts host, TableSpec spec, TableDefinition table, String zone)
            throws IOException {
        TableDefinition storage = SystemTables.findStorageIfVisible(host, table);
        TargetTable target = TargetTable.load(host, table, storage);
        long blocks = Long.MAX_VALUE;
        for (TableDefinition store : target.rowStores()) {
            blocks = Math.min(blocks, DeduplicationCheck.blocksInWindow(host, store));
        }
        return new LiveTable(spec, target, zone, blocks);
    }
}
