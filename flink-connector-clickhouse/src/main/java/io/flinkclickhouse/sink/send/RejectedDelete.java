package io.flinkclickhouse.sink.send;

import io.flinkclickhouse.sink.config.InputSchema;
import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.sink.config.SinkSettings;
import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.transport.TransportException;
import java.io.IOException;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Keeps a snapshot's delete from being set aside, which would leave its row alive for ever. */
final class RejectedDelete {
    /** After this, the message of a violated constraint lists the columns that it reads. */
    private static final String VALUES = "Column values: ";

    private RejectedDelete() {}

    static void refuseIfLost(
            SinkSettings settings, @Nullable RowKind kind, TransportException refusal)
            throws IOException {
        String message = String.valueOf(refusal.getMessage());
        if (settings.layout().mode() == SinkMode.SNAPSHOT
                && (kind == RowKind.DELETE || kind == RowKind.UPDATE_BEFORE)
                && !blamesOnlyTheKey(settings.layout().input(), message)) {
            throw new IOException(
                    String.format(
                            "%s rejects a delete, which is never set aside. A delete may have defaults"
                                    + " for all but its key: let the table take those, as in CHECK"
                                    + " is_deleted OR (...). %s",
                            settings.table(), message),
                    refusal);
        }
    }

    /** No row can have a key that the table rejects, so there is nothing to delete. */
    private static boolean blamesOnlyTheKey(InputSchema input, String message) {
        int at = message.indexOf(VALUES);
        return at >= 0
                && input.writtenNames().stream()
                        .filter(name -> !input.primaryKey().contains(name))
                        .noneMatch(
                                name ->
                                        message.indexOf(name + " = ", at) >= 0
                                                || message.indexOf(Sql.identifier(name) + " = ", at)
                                                        >= 0);
    }
}
