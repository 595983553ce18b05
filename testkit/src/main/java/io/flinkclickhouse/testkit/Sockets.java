package io.flinkclickhouse.testkit;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.function.Consumer;

/** The plumbing that the proxies share. */
final class Sockets {
    private static final int CONNECT_TIMEOUT_MILLIS = 30_000;
    private static final int BACKLOG = 256;

    private Sockets() {}

    /** Accepts on loopback until the listener is closed. Returns the thread that does it. */
    static Thread listen(ServerSocket listener, int port, Consumer<Socket> onAccept)
            throws IOException {
        listener.setReuseAddress(true);
        listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), BACKLOG);
        return spawn(
                "proxy-accept-" + listener.getLocalPort(),
                () -> {
                    try {
                        while (true) {
                            Socket client = listener.accept();
                            client.setTcpNoDelay(true);
                            onAccept.accept(client);
                        }
                    } catch (IOException e) {
                        if (!listener.isClosed()) {
                            throw new UncheckedIOException(e);
                        }
                    }
                });
    }

    static Socket connect(InetSocketAddress target) throws IOException {
        Socket socket = new Socket(Proxy.NO_PROXY);
        try {
            socket.setTcpNoDelay(true);
            socket.connect(target, CONNECT_TIMEOUT_MILLIS);
            return socket;
        } catch (IOException e) {
            close(socket);
            throw e;
        }
    }

    static Thread spawn(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void close(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            // It was broken already, which is as good as closed.
        }
    }
}
