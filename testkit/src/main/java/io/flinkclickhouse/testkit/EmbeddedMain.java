package io.flinkclickhouse.testkit;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * The child JVM that is the server. Arguments: the library, the directory to remove when the parent
 * dies, then the command line of clickhouse-local.
 */
final class EmbeddedMain {
    private static final int CLEAN_UP_ATTEMPTS = 5;

    private EmbeddedMain() {}

    public static void main(String[] args) {
        NativeLibrary libc = NativeLibrary.getInstance(Platform.C_LIBRARY_NAME);
        // Ctrl-C in the terminal is for the parent, which may well go on.
        libc.getFunction("setsid").invokeInt(new Object[0]);
        // The JVM's own exit runs ClickHouse's static destructors under its live threads.
        Function exit = libc.getFunction("_exit");
        Thread watcher =
                new Thread(
                        () -> {
                            awaitEndOfParent();
                            removeWhileInUse(Path.of(args[1]));
                            exit.invokeVoid(new Object[] {0});
                        },
                        "parent-watcher");
        watcher.setDaemon(true);
        watcher.start();

        NativeLibrary chdb = NativeLibrary.getInstance(args[0]);
        chdb.getFunction("chdb_set_signal_handlers_enabled").invokeVoid(new Object[] {0});
        String[] argv = Arrays.copyOfRange(args, 2, args.length);
        Pointer result =
                chdb.getFunction("chdb_query_cmdline")
                        .invokePointer(new Object[] {argv.length, argv});
        System.err.println(
                "ClickHouse ended: "
                        + chdb.getFunction("chdb_result_error")
                                .invokeString(new Object[] {result}, false));
        exit.invokeVoid(new Object[] {1});
    }

    /** The kernel closes the parent's end of the pipe however the parent ends, even on kill -9. */
    private static void awaitEndOfParent() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            System.err.println("Lost the parent: " + e);
        }
    }

    private static void removeWhileInUse(Path directory) {
        for (int attempt = 0; attempt < CLEAN_UP_ATTEMPTS; attempt++) {
            if (Directories.delete(directory)) {
                return;
            }
        }
    }
}
