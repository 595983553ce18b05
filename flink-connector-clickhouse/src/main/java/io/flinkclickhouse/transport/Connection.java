package io.flinkclickhouse.transport;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One socket to a server, in one protocol, for one call at a time. After any failure it is aborted
 * and never used again. Statements come with all their settings.
 */
abstract class Connection {
    final ConnectionSettings settings;
    final Endpoint endpoint;
    final Watch watch;

    /** Whether the server may have received enough of the present call to carry it out. */
    boolean mayHaveArrived;

    private volatile boolean aborted;

    /** The blocks of a result, as {@link ResultStream#nextBlock()} describes them. */
    @FunctionalInterface
    interface Blocks {
        @Nullable InputStream next() throws IOException;
    }

    Connection(ConnectionSettings settings, Endpoint endpoint) {
        this.settings = settings;
        this.endpoint = endpoint;
        this.watch = new Watch(settings);
    }

    /** Connects if need be, and begins a new call. */
    final void prepare() throws IOException {
        mayHaveArrived = false;
        open();
    }

    /** Keeps the socket that there is if it can be used, or else makes one. */
    abstract void open() throws IOException;

    abstract void closeSocket();

    abstract void execute(Statement statement, ServerProfile server) throws IOException;

    abstract Blocks query(Statement statement, ServerProfile server, Compression compression)
            throws IOException;

    abstract long insert(Statement statement, ServerProfile server, Payload payload)
            throws IOException;

    /** Closes the socket without waiting. Any thread may call this. */
    final void abort() {
        aborted = true;
        closeSocket();
    }

    /** Follows the making of a socket, which an abort on another thread may just have missed. */
    final void checkNotAborted() throws IOException {
        if (aborted) {
            closeSocket();
            throw new IOException("the connection was closed");
        }
    }

    final List<List<String>> queryText(Statement statement, ServerProfile server)
            throws IOException {
        Blocks blocks = query(statement, server, Compression.NONE);
        List<List<String>> rows = new ArrayList<>();
        for (InputStream block = blocks.next(); block != null; block = blocks.next()) {
            rows.addAll(SimpleBlocks.readText(block));
        }
        return rows;
    }
}
