package io.flinkclickhouse.testkit;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Free loopback ports for servers that must come back on the same ones. */
public final class Ports {
    // Below the ephemeral ranges of Linux and macOS: while a server is down, no outgoing
    // connection can take its port.
    private static final int FIRST = 12_000;
    private static final int END = 32_000;
    private static final int ATTEMPTS = 200;
    private static final Set<DatagramSocket> CLAIMS = ConcurrentHashMap.newKeySet();

    private Ports() {}

    public static int free() {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST, END);
            if (claim(port) && canBind(port)) {
                return port;
            }
        }
        throw new IllegalStateException("Found no free loopback port from " + FIRST + " to " + END);
    }

    /** Holds the UDP port of that number, so that no JVM hands it out again while this one runs. */
    private static boolean claim(int port) {
        try {
            return CLAIMS.add(new DatagramSocket(port, InetAddress.getLoopbackAddress()));
        } catch (IOException taken) {
            return false;
        }
    }

    private static boolean canBind(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }
}
