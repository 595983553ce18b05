package io.flinkclickhouse.sink.startup;

import io.flinkclickhouse.schema.Distribution;
import io.flinkclickhouse.schema.TableDefinition;
import io.flinkclickhouse.schema.Tables;
import io.flinkclickhouse.sink.config.BadRowPolicy;
import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.sink.config.SinkSettings;
import io.flinkclickhouse.transport.Hosts;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/** Decides whether a sink sends only each key's last change in a batch. */
@Internal
public final class Coalescing {
    private Coalescing() {}

    public static boolean isOn(SinkSettings settings, Target target) {
        return isWanted(settings)
                && !(setsRowsAside(settings)
                        && mayRejectRows(settings, Stream.of(target.table(), target.storage())));
    }

    /** For a committer, which has no target. Reads the table only if the answer depends on it. */
    public static boolean isOn(SinkSettings settings, Hosts hosts) throws IOException {
        return isWanted(settings) && !(setsRowsAside(settings) && mayRejectRows(settings, hosts));
    }

    private static boolean isWanted(SinkSettings settings) {
        return settings.layout().mode() == SinkMode.SNAPSHOT && settings.batching().coalesce();
    }

    /** If a key's last change may be set aside, the one before it must still reach the server. */
    private static boolean setsRowsAside(SinkSettings settings) {
        return settings.badRows().policy() != BadRowPolicy.FAIL;
    }

    /** Asks no other shard, as that needs a grant. A wrong answer only costs the server time. */
    private static boolean mayRejectRows(SinkSettings settings, Hosts hosts) throws IOException {
        Optional<TableDefinition> table = Tables.find(hosts, settings.table());
        Optional<Distribution> distribution = table.flatMap(TableDefinition::distribution);
        Optional<TableDefinition> storage =
                distribution.isEmpty()
                        ? table
                        : Tables.find(hosts, distribution.get().localTable());
        return mayRejectRows(settings, Stream.concat(table.stream(), storage.stream()));
    }

    private static boolean mayRejectRows(SinkSettings settings, Stream<TableDefinition> tables) {
        List<String> primaryKey = settings.layout().input().primaryKey();
        return tables.anyMatch(table -> table.mayRejectRows(primaryKey));
    }
}
