package io.flinkclickhouse.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Relays TCP connections on loopback, whatever their protocol. With several targets it is a load
 * balancer: each new connection goes to the next target that accepts it.
 */
public final class TcpRelay implements AutoCloseable {
    private final List<InetSocketAddress> targets;
    private final ServerSocket listener;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Set<Fault> cuts = ConcurrentHashMap.newKeySet();
    private final AtomicInteger turn = new AtomicInteger();

    private TcpRelay(ServerSocket listener, List<InetSocketAddress> targets) {
        this.listener = listener;
        this.targets = targets;
    }

    /** Starts a relay in front of these loopback ports. */
    public static TcpRelay start(int... ports) {
        List<InetSocketAddress> targets = new ArrayList<>();
        for (int port : ports) {
            targets.add(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        }
        try {
            return start(new ServerSocket(), targets);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Binds the listener to a free loopback port, and relays the connections that it accepts. */
    static TcpRelay start(ServerSocket listener, List<InetSocketAddress> targets)
            throws IOException {
        TcpRelay relay = new TcpRelay(listener, targets);
        Sockets.listen(listener, 0, relay::accept);
        return relay;
    }

    public String host() {
        return Address.LOOPBACK;
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Closes every connection, so that a load balancer's clients change their target. */
    public void dropConnections() {
        sockets.forEach(this::drop);
    }

    /** Closes every connection, and each new one until {@link Fault#release()}. Fires at once. */
    public Fault cut() {
        Fault fault = arm(Fault.Kind.REFUSE, "");
        fault.fire();
        dropConnections();
        return fault;
    }

    /**
     * Like {@link #cut()}, once a client has sent {@code marker}. The target gets that request, and
     * the client no reply.
     */
    public Fault cutAfter(String marker) {
        return arm(Fault.Kind.LOSE_REPLY, marker);
    }

    /** Like {@link #cutAfter}, but the target does not get that request. */
    public Fault cutBefore(String marker) {
        return arm(Fault.Kind.CUT_REQUEST, marker);
    }

    @Override
    public void close() {
        Sockets.close(listener);
        dropConnections();
    }

    private Fault arm(Fault.Kind kind, String marker) {
        Fault fault = new Fault(kind, marker);
        cuts.add(fault);
        Object unused = fault.released.thenRun(() -> cuts.remove(fault));
        return fault;
    }

    private boolean isCut() {
        return cuts.stream().anyMatch(Fault::fired);
    }

    private void accept(Socket client) {
        sockets.add(client);
        int first = turn.getAndIncrement();
        for (int i = 0; i < targets.size() && !isCut(); i++) {
            try {
                Socket server = Sockets.connect(targets.get((first + i) % targets.size()));
                sockets.add(server);
                Sockets.spawn("relay-requests", () -> copy(client, server, true));
                Sockets.spawn("relay-replies", () -> copy(server, client, false));
                return;
            } catch (IOException down) {
                // Try the next target.
            }
        }
        drop(client);
    }

    private void copy(Socket from, Socket to, boolean requests) {
        byte[] chunk = new byte[1 << 16];
        try {
            InputStream in = from.getInputStream();
            for (int length = in.read(chunk); length >= 0; length = in.read(chunk)) {
                if (requests) {
                    Request request =
                            new Request(
                                    Request.Kind.OTHER, new String(chunk, 0, length, ISO_8859_1));
                    cuts.stream().filter(cut -> cut.matches(request)).forEach(Fault::fire);
                    if (cuts.stream()
                            .anyMatch(cut -> cut.fired() && cut.kind == Fault.Kind.CUT_REQUEST)) {
                        return;
                    }
                } else if (isCut()) {
                    return;
                }
                to.getOutputStream().write(chunk, 0, length);
            }
        } catch (IOException e) {
            // Either side has gone, and closing passes that on to the other.
        } finally {
            drop(from);
            drop(to);
        }
    }

    private void drop(Socket socket) {
        Sockets.close(socket);
        sockets.remove(socket);
    }
}
