package io.flinkclickhouse.testkit;

/** The server refused a statement. The message holds the server's own text. */
public final class QueryFailedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    QueryFailedException(String message) {
        super(message);
    }
}
