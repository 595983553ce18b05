package io.flinkclickhouse.testkit;

/** Where a server listens, and the user that may do everything on it. */
final class Address {
    static final String LOOPBACK = "127.0.0.1";

    final boolean secure;
    final String host;
    final int httpPort;
    final int tcpPort;
    final String username;
    final String password;

    Address(
            boolean secure,
            String host,
            int httpPort,
            int tcpPort,
            String username,
            String password) {
        this.secure = secure;
        this.host = host;
        this.httpPort = httpPort;
        this.tcpPort = tcpPort;
        this.username = username;
        this.password = password;
    }

    static Address onLoopback(int httpPort, int tcpPort) {
        return new Address(false, LOOPBACK, httpPort, tcpPort, "default", "");
    }

    String httpUrl() {
        return (secure ? "https://" : "http://") + host + ":" + httpPort;
    }

    String tcpUrl() {
        return (secure ? "tcps://" : "tcp://") + host + ":" + tcpPort;
    }
}
