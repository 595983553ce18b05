package io.flinkclickhouse.sink.send;

import io.flinkclickhouse.schema.Expression;
import io.flinkclickhouse.sink.config.SinkSettings;
import io.flinkclickhouse.transport.TransportException;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Keeps a snapshot's delete from being set aside, which would leave its row alive for ever. */
final class RejectedDelete {
    /** After this, the message of a violated constraint lists the columns that it reads. */
    private static final String VALUES = "Column values: ";

    /** A name before its value. Texts match too, without the group, so none is read as a name. */
    private static final Pattern COLUMN =
            Pattern.compile("'(?:[^'\\\\]++|\\\\.)*+'|(`(?:[^`\\\\]++|\\\\.)*+`|\\w++) = ");

    private RejectedDelete() {}

    static void refuseIfLost(
            SinkSettings settings, @Nullable RowKind kind, TransportException refusal)
            throws IOException {
        String message = String.valueOf(refusal.getMessage());
        if (settings.layout().isTombstone(kind)
                && !blamesOnlyTheKey(settings.layout().input().primaryKey(), message)) {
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
    private static boolean blamesOnlyTheKey(List<String> key, String message) {
        int at = message.indexOf(VALUES);
        return at >= 0
                && COLUMN.matcher(message.substring(at))
                        .results()
                        .map(match -> match.group(1))
                        .filter(Objects::nonNull)
                        .allMatch(name -> key.contains(Expression.parse(name).head()));
    }
}
