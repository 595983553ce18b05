package io.flinkclickhouse.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLServerSocket;
import javax.net.ssl.SSLSocket;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;

/**
 * Ends TLS on loopback in front of an HTTP or native port, since the embedded build has no TLS.
 * Each proxy makes a certificate authority of its own. All files are PEM.
 */
public final class TlsProxy implements AutoCloseable {
    /** Departures from a server that is valid for localhost and 127.0.0.1 and takes any client. */
    public enum Option {
        REQUIRE_CLIENT_CERTIFICATE,
        /** The certificate is from the right authority, but for another host. */
        WRONG_HOST
    }

    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final InetSocketAddress target;
    private final Path directory;
    private final SSLServerSocket listener;

    private TlsProxy(InetSocketAddress target, Set<Option> options) throws IOException {
        this.target = target;
        this.directory = Files.createTempDirectory("clickhouse-testkit-tls-");
        HeldCertificate authority = certificate("Test authority").certificateAuthority(0).build();
        HeldCertificate client = certificate("Test client").signedBy(authority).build();
        Files.writeString(caCertificate(), authority.certificatePem());
        Files.writeString(clientCertificate(), client.certificatePem());
        Files.writeString(clientKey(), client.privateKeyPkcs8Pem());

        HeldCertificate.Builder server = certificate("Test server").signedBy(authority);
        if (options.contains(Option.WRONG_HOST)) {
            server.addSubjectAlternativeName("wrong-host.invalid");
        } else {
            server.addSubjectAlternativeName("localhost")
                    .addSubjectAlternativeName(Address.LOOPBACK);
        }
        this.listener =
                (SSLServerSocket)
                        new HandshakeCertificates.Builder()
                                .heldCertificate(server.build())
                                .addTrustedCertificate(authority.certificate())
                                .build()
                                .sslContext()
                                .getServerSocketFactory()
                                .createServerSocket();
        listener.setNeedClientAuth(options.contains(Option.REQUIRE_CLIENT_CERTIFICATE));
    }

    public static TlsProxy start(String host, int port, Option... options) {
        try {
            TlsProxy proxy = new TlsProxy(new InetSocketAddress(host, port), Set.of(options));
            Sockets.listen(proxy.listener, 0, proxy::accept);
            return proxy;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String host() {
        return Address.LOOPBACK;
    }

    public int port() {
        return listener.getLocalPort();
    }

    public Path caCertificate() {
        return directory.resolve("ca.pem");
    }

    public Path clientCertificate() {
        return directory.resolve("client.pem");
    }

    /** An unencrypted EC key in PKCS #8 form. */
    public Path clientKey() {
        return directory.resolve("client.key");
    }

    @Override
    public void close() {
        Sockets.close(listener);
        sockets.forEach(Sockets::close);
        Directories.delete(directory);
    }

    private static HeldCertificate.Builder certificate(String name) {
        return new HeldCertificate.Builder().commonName(name).duration(7, TimeUnit.DAYS);
    }

    private void accept(Socket client) {
        sockets.add(client);
        Sockets.spawn("tls-requests", () -> serve((SSLSocket) client));
    }

    private void serve(SSLSocket client) {
        try {
            client.startHandshake();
            Socket server = Sockets.connect(target);
            sockets.add(server);
            Sockets.spawn("tls-replies", () -> copy(server, client));
            copy(client, server);
        } catch (IOException refused) {
            drop(client);
        }
    }

    private void copy(Socket from, Socket to) {
        try {
            from.getInputStream().transferTo(to.getOutputStream());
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
