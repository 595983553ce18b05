package io.flinkclickhouse.transport;

import java.util.Locale;

/** A protocol, with or without TLS. */
enum Scheme {
    HTTP(8123),
    HTTPS(8443),
    TCP(9000),
    TCPS(9440);

    private final int defaultPort;

    Scheme(int defaultPort) {
        this.defaultPort = defaultPort;
    }

    int defaultPort() {
        return defaultPort;
    }

    boolean isNative() {
        return this == TCP || this == TCPS;
    }

    boolean isSecure() {
        return this == HTTPS || this == TCPS;
    }

    Scheme secured() {
        return isNative() ? TCPS : HTTPS;
    }

    String prefix() {
        return name().toLowerCase(Locale.ROOT) + "://";
    }
}
