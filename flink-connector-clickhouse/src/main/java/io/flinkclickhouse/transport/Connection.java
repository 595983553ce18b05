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
interface Connection {
    /** The blocks of a result, as {@link ResultStream#nextBlock()} describes them. */
    @FunctionalInterface
    interface Blocks {
        @Nullable InputStream next() throws IOException;
    }

    Watch watch();

    /** Connects if need be, and begins a new call. */
    void prepare() throws IOException;

    void execute(Statement statement, ServerProfile server) throws IOException;

    Blocks query(Statement statement, ServerProfile server, Compression compression)
            throws IOException;

    void insert(Statement statement, ServerProfile server, Payload payload) throws IOException;

    /** Returns whether the server may have received enough of the present call to carry it out. */
    boolean mayHaveArrived();

    /** Closes the socket without waiting. Any thread may call this. */
    void abort();

    default List<List<String>> queryText(Statement statement, ServerProfile server)
            throws IOException {
        Blocks blocks = query(statement, server, Compression.NONE);
        List<List<String>> rows = new ArrayList<>();
        for (InputStream block = blocks.next(); block != null; block = blocks.next()) {
            rows.addAll(SimpleBlocks.readText(block));
        }
        return rows;
    }
}
