package io.flinkclickhouse.transport;

import java.io.IOException;

/** A failure that the client found itself, and that no retry can mend. */
final class Refusal extends IOException {
    private static final long serialVersionUID = 1L;

    /** The reason continues the sentence "ClickHouse at host:port cannot be used: ". */
    Refusal(String reason) {
        super(reason);
    }
}
