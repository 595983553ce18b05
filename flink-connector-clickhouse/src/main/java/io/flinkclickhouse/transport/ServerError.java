package io.flinkclickhouse.transport;

import java.io.IOException;

/** An exception as the server reported it, not yet sorted. */
final class ServerError extends IOException {
    private static final long serialVersionUID = 1L;

    private final int code;

    ServerError(int code, String text) {
        super(text.strip());
        this.code = code;
    }

    int code() {
        return code;
    }
}
