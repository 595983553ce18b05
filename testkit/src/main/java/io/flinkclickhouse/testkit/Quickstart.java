package io.flinkclickhouse.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * What quickstart.sh runs after the build. Arguments: the file with Flink's class path, the
 * connector's jar, the log file, and a script or {@code --shell}.
 */
public final class Quickstart {
    private static final int ROWS_SHOWN = 50;
    // A replaced table has a new uuid. The connector's own bookkeeping is left out.
    private static final String TABLES =
            "SELECT uuid, database, name, engine FROM system.tables"
                    + " WHERE database != 'system' AND endsWith(engine, 'MergeTree')"
                    + " AND name NOT IN ('flink_catalog', 'flink_commits') ORDER BY database, name";
    private static final int SIGINT = 2;
    private static final Pointer SIG_IGN = Pointer.createConstant(1);
    private static final PrintStream OUT =
            new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);

    private final ClickHouseServer server;
    private final SqlClient client;

    private Quickstart(ClickHouseServer server, SqlClient client) {
        this.server = server;
        this.client = client;
    }

    public static void main(String[] args) throws InterruptedException {
        boolean succeeded = false;
        Path log = Path.of(args[2]);
        try (SqlClient client =
                new SqlClient(Path.of(args[0]), Path.of(args[1]), SqlClient.Placement.LIB, log)) {
            OUT.println("==> Starting ClickHouse");
            ClickHouseServer server = ClickHouseServer.shared();
            OUT.println(
                    "==> ClickHouse "
                            + server.lines("SELECT version()").get(0)
                            + " is at "
                            + server.httpUrl()
                            + " and "
                            + server.tcpUrl());
            Quickstart quickstart = new Quickstart(server, client);
            succeeded =
                    args[3].equals("--shell")
                            ? quickstart.openShell()
                            : quickstart.run(Path.of(args[3]).toAbsolutePath());
            if (!succeeded) {
                System.err.println(
                        "quickstart: the SQL client failed; see above. Flink's log is " + log);
            }
        } catch (CharacterCodingException e) {
            System.err.println("quickstart: " + args[3] + " is not UTF-8 text. Save it as UTF-8.");
        } catch (IOException
                | UncheckedIOException
                | IllegalArgumentException
                | QueryFailedException e) {
            System.err.println("quickstart: " + e.getMessage());
        }
        System.exit(succeeded ? 0 : 1);
    }

    private boolean openShell() throws IOException, InterruptedException {
        OUT.println(
                "==> In a table: WITH ('connector' = 'clickhouse', 'url' = '"
                        + server.httpUrl()
                        + "', 'sink.init-mode' = 'create-if-not-exists')");
        OUT.println("==> Look at ClickHouse in a browser: " + server.httpUrl() + "/play");
        OUT.println(
                "==> Opening Flink's SQL client. QUIT; ends it, and the server if it was started here.");
        Process shell = client.openShell();
        // Ctrl-C cancels a statement in the client, and reaches this process too.
        NativeLibrary.getInstance(Platform.C_LIBRARY_NAME)
                .getFunction("signal")
                .invokePointer(new Object[] {SIGINT, SIG_IGN});
        return shell.waitFor() == 0;
    }

    private boolean run(Path script) throws IOException, InterruptedException {
        String password = encode(server.password());
        String user =
                password.isEmpty() && server.username().equals("default")
                        ? ""
                        : encode(server.username()) + ":" + password + "@";
        String sql =
                Files.readString(script)
                        .replaceFirst("^\uFEFF", "")
                        .replace("${CLICKHOUSE_URL}", server.httpUrl().replace("//", "//" + user))
                        .replace(
                                "${CLICKHOUSE_TCP_URL}", server.tcpUrl().replace("//", "//" + user))
                        .replace(
                                "${SCRIPT_DIR}",
                                String.valueOf(script.getParent()).replace("'", "''"));
        List<List<String>> before = server.query(TABLES);
        OUT.println("==> Running " + script + " in Flink's SQL client");
        // The client echoes each statement.
        if (!client.run(
                sql,
                line ->
                        OUT.println(
                                line.replace(
                                        ":" + password + "@",
                                        password.isEmpty() ? ":@" : ":******@")))) {
            return false;
        }
        showTablesOtherThan(before);
        return true;
    }

    private void showTablesOtherThan(List<List<String>> before) {
        for (List<String> table : server.query(TABLES)) {
            if (!before.contains(table)) {
                String select =
                        "SELECT * FROM "
                                + quote(table.get(1))
                                + "."
                                + quote(table.get(2))
                                + (table.get(3).contains("Replacing") ? " FINAL" : "")
                                + " LIMIT "
                                + ROWS_SHOWN;
                OUT.println("\n==> " + select);
                // One thread reads the parts in the order in which they were written.
                List<String> lines =
                        server.lines(
                                select
                                        + " SETTINGS max_threads = 1, output_format_pretty_row_numbers = 0 FORMAT PrettyCompactNoEscapesMonoBlock");
                OUT.println(lines.isEmpty() ? "(no rows)" : String.join("\n", lines));
            }
        }
    }

    private static String quote(String name) {
        return name.matches("[A-Za-z_]\\w*")
                ? name
                : "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`";
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
