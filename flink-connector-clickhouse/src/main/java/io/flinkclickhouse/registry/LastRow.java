package io.flinkclickhouse.registry;

import io.flinkclickhouse.schema.TableDefinition;
import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.transport.FailureKind;
import io.flinkclickhouse.transport.Hosts;
import io.flinkclickhouse.transport.TransportException;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Reads the row for a table's present columns, else the table's latest. Of rows for the same
 * columns it takes the one that a merge would keep, so that no merge changes the answer.
 */
final class LastRow {
    private LastRow() {}

    /** Returns an empty row if there is none, or if the server refuses the query for good. */
    static RegistryRow read(
            Hosts hosts,
            TableDefinition registry,
            TableDefinition table,
            Consumer<TransportException> onRefusal)
            throws IOException {
        RegistryRow row = new RegistryRow();
        try {
            hosts.queryText(query(registry, table))
                    .forEach(text -> row.add(Field.valueOf(text.get(0)), text.get(1)));
        } catch (TransportException e) {
            if (e.kind() != FailureKind.PERMANENT) {
                throw e;
            }
            onRefusal.accept(e);
        }
        return row;
    }

    private static String query(TableDefinition registry, TableDefinition table) {
        String fields =
                Arrays.stream(Field.values())
                        .filter(field -> registry.column(field.column()).isPresent())
                        .map(field -> "(" + Sql.literal(field.name()) + ", " + field.texts() + ")")
                        .collect(Collectors.joining(", "));
        return String.format(
                "SELECT field.1, arrayJoin(field.2) FROM (SELECT [%s] AS fields FROM %s"
                        + " WHERE `database` = %s AND `table` = %s"
                        + " ORDER BY `fingerprint` = %s DESC, `written_at` DESC LIMIT 1)"
                        + " ARRAY JOIN fields AS field",
                fields,
                registry.name(),
                Sql.literal(table.name().database()),
                Sql.literal(table.name().table()),
                Sql.literal(RegistryRow.fingerprint(table)));
    }
}
