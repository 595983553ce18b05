package io.flinkclickhouse.sink.startup;

import io.flinkclickhouse.schema.Ddl;
import io.flinkclickhouse.schema.Tables;
import io.flinkclickhouse.sink.config.SinkSettings;
import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.sql.TableName;
import io.flinkclickhouse.transport.Hosts;
import io.flinkclickhouse.transport.Statement;
import io.flinkclickhouse.transport.TransportException;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/** A table of the connector's own that a sink needs beside its target. */
@Internal
public final class SideTable {
    private final String purpose;
    private final TableName name;
    private final String definition;
    private final List<String> written;
    private final boolean read;

    /**
     * Describes the table.
     *
     * @param definition what follows the name in its CREATE TABLE
     * @param written the columns that the sink inserts
     * @param read whether the sink also selects from it
     */
    public SideTable(
            String purpose, TableName name, String definition, List<String> written, boolean read) {
        this.purpose = purpose;
        this.name = name;
        this.definition = definition;
        this.written = List.copyOf(written);
        this.read = read;
    }

    /** Creates the table if the sink may, and returns what keeps the sink from using it. */
    Optional<String> prepare(Hosts hosts, SinkSettings settings) throws IOException {
        String cluster = settings.setup().shape().cluster();
        String create =
                "CREATE TABLE IF NOT EXISTS " + name + Ddl.onCluster(cluster) + " " + definition;
        String grant =
                String.format(
                        "GRANT %s ON %s TO %s",
                        read ? "SELECT, INSERT" : "INSERT",
                        name,
                        Sql.identifier(settings.connection().username()));
        String subject = "The " + purpose + " " + name;
        String wayOut = ". Run:\n" + create + ";\n" + grant + ";";
        try {
            if (Tables.find(hosts, name).isEmpty()) {
                if (!settings.setup().createsTables()) {
                    return Optional.of(
                            subject + " is missing, or the user has no grant on it" + wayOut);
                }
                new Ddl(hosts, cluster).run(create);
            }
            rehearse(hosts);
            return Optional.empty();
        } catch (TransportException e) {
            if (e.isAccessDenied()) {
                return Optional.of(subject + " needs a grant that the user lacks" + wayOut);
            }
            throw new IOException(subject + " cannot be used: " + e.getMessage(), e);
        }
    }

    /** Runs the sink's statements on no rows, so that a missing grant or column shows now. */
    private void rehearse(Hosts hosts) throws IOException {
        Statement insert =
                Statement.of(
                        String.format(
                                "INSERT INTO %s (%s) SELECT %s FROM %s WHERE 0",
                                name,
                                Sql.identifiers(written),
                                read
                                        ? Sql.identifiers(written)
                                        : String.join(
                                                ", ", Collections.nCopies(written.size(), "0")),
                                read ? name : "system.one"));
        hosts.onAny(
                transport -> {
                    transport.execute(insert);
                    return insert;
                });
    }
}
