package io.flinkclickhouse.sink.refit;

import io.flinkclickhouse.schema.TableDefinition;
import io.flinkclickhouse.sql.TableName;
import io.flinkclickhouse.transport.client.Hosts;
import io.flinkclickhouse.transport.error.FailureKind;
import io.flinkclickhouse.transport.error.TransportException;
import io.flinkclickhouse.transport.protocol.Statement;
import java.io.IOException;
import java.util.regex.Pattern;

/**
 * The cheap way to see that a table is unchanged. SHOW CREATE TABLE costs the server a third of a
 * SELECT from {@code system.tables}, but it needs more grants and tells less.
 */
final class ShowCreateTable {

    /**
     * Searched in a type's name, since a column that is not written may have a type that cannot be
     * parsed. A field name or an enum value may match too, which only costs the dearer query.
     */
    private static final Pattern TIME_IN_SERVER_ZONE =
            Pattern.compile("\\bDateTime(64\\(\\d+\\)|\\b(?!\\())");

    private ShowCreateTable() {}

    /**
     * Returns the table's CREATE statement with its UUID. The result is empty if the table is
     * missing, or if the user's grants or profile do not allow the statement.
     */
    static String run(Hosts host, TableName name) throws IOException {
        Statement show =
                Statement.of("SHOW CREATE TABLE " + name)
                        .withSetting("show_table_uuid_in_table_create_query_if_not_nil", "1");
        try {
            return host.onAny(server -> server.queryText(show)).toString();
        } catch (TransportException e) {
            if (e.kind() != FailureKind.PERMANENT) {
                throw e;
            }
            return "";
        }
    }

    /**
     * Returns whether {@code shown} changes whenever the meaning of the table's blocks does. It
     * says nothing of the table behind a Distributed one, nor of the server's time zone. And a
     * proxy may have dropped the setting that adds the UUID.
     */
    static boolean showsEveryChange(String shown, LiveTable live) {
        TableDefinition table = live.rules().table();
        return shown.contains(table.uuid())
                && !live.isDistributed()
                && table.columns().stream()
                        .noneMatch(column -> TIME_IN_SERVER_ZONE.matcher(column.typeName()).find());
    }
}
