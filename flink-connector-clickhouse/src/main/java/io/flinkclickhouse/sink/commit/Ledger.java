package io.flinkclickhouse.sink.commit;

import io.flinkclickhouse.sink.config.SinkSettings;
import io.flinkclickhouse.sink.send.SplitLog;
import io.flinkclickhouse.sink.startup.SideTable;
import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.sql.TableName;
import io.flinkclickhouse.transport.Endpoint;
import io.flinkclickhouse.transport.Hosts;
import io.flinkclickhouse.transport.Statement;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.annotation.Internal;

/**
 * The table of finished commits. Flink commits a checkpoint's batches again on every restore,
 * however old, when their tokens may be long forgotten; the ledger is not.
 *
 * <p>A writer's batches are recorded in order, so one row per writer, its highest sequence, says it
 * all, and merges drop the rest. Rows with a {@code split} name a block that went in as parts.
 */
@Internal
public final class Ledger {
    private static final String NAME = "flink_commits";
    private static final int FORMAT = 1;
    private static final List<String> COLUMNS =
            List.of("format", "writer", "split", "sequence", "task", "table");
    private static final String DEFINITION =
            "(`format` UInt8, `writer` String, `split` String, `sequence` UInt64, `task` String,"
                    + " `table` String, `written_at` DateTime('UTC') DEFAULT now())"
                    + " ENGINE = ReplacingMergeTree(`sequence`) ORDER BY (`writer`, `split`)"
                    + " TTL `written_at` + INTERVAL 90 DAY DELETE WHERE `split` != ''";

    private final Hosts hosts;
    private final TableName table;
    private final TableName ledger;

    Ledger(Hosts hosts, TableName table) {
        this.hosts = hosts;
        this.table = table;
        this.ledger = table.sibling(NAME);
    }

    public static SideTable table(SinkSettings settings) {
        return new SideTable(
                "ledger of exactly-once",
                settings.table().sibling(NAME),
                DEFINITION,
                COLUMNS,
                true);
    }

    /** Reads what is known of one writer. */
    Account open(Origin origin) throws IOException {
        Account account = new Account(origin);
        for (List<String> row :
                select(
                        "toString(`format`), `split`, toString(`sequence`)",
                        "`writer` = " + Sql.literal(origin.writer()))) {
            StoredFormat.requireVersion("A row of " + ledger, Long.parseLong(row.get(0)), FORMAT);
            if (row.get(1).isEmpty()) {
                account.finished = Math.max(account.finished, Long.parseLong(row.get(2)));
            } else {
                account.splits.add(row.get(1));
            }
        }
        return account;
    }

    /** Returns whether another attempt of this writer's subtask has begun to commit. */
    boolean knowsOtherAttempt(Origin origin) throws IOException {
        String condition =
                String.format(
                        "`task` = %s AND `writer` != %s LIMIT 1",
                        Sql.literal(origin.task()), Sql.literal(origin.writer()));
        return !select("`writer`", condition).isEmpty();
    }

    /** A record goes to whichever host is up, so every host is asked. */
    private List<List<String>> select(String columns, String condition) throws IOException {
        Statement query =
                Statement.of("SELECT " + columns + " FROM " + ledger + " WHERE " + condition);
        List<List<String>> rows = new ArrayList<>();
        for (Endpoint endpoint : hosts.endpoints()) {
            rows.addAll(hosts.on(endpoint, transport -> transport.queryText(query)));
        }
        return rows;
    }

    /** One writer's part of the ledger. */
    final class Account implements SplitLog {
        private final Origin origin;
        private final Set<String> splits = ConcurrentHashMap.newKeySet();
        private long finished;

        private Account(Origin origin) {
            this.origin = origin;
        }

        boolean isFinished(long sequence) {
            return sequence <= finished;
        }

        /** Records that every batch up to {@code sequence} is stored. */
        void finish(long sequence) throws IOException {
            record("", sequence);
            finished = sequence;
        }

        /** Returns the statement that {@link #finish} would run. */
        String finishing(long sequence) {
            return insert("", sequence);
        }

        @Override
        public boolean wasSplit(String token) {
            return splits.contains(token);
        }

        @Override
        public void recordSplit(String token) throws IOException {
            record(token, 0);
        }

        private void record(String split, long sequence) throws IOException {
            Statement insert = Statement.of(insert(split, sequence));
            hosts.onAny(
                    transport -> {
                        transport.execute(insert);
                        return insert;
                    });
        }

        private String insert(String split, long sequence) {
            return String.format(
                    "INSERT INTO %s (%s) SELECT %s, %s, %s, %s, %s, %s",
                    ledger,
                    Sql.identifiers(COLUMNS),
                    FORMAT,
                    Sql.literal(origin.writer()),
                    Sql.literal(split),
                    sequence,
                    Sql.literal(origin.task()),
                    Sql.literal(table.table()));
        }
    }
}
