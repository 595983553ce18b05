package io.flinkclickhouse.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLServerSocket;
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

    private final Path directory;
    private final TcpRelay relay;

    private TlsProxy(InetSocketAddress target, Set<Option> options) throws IOException {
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
        SSLServerSocket listener =
                (SSLServerSocket)
                        new HandshakeCertificates.Builder()
                                .heldCertificate(server.build())
                                .addTrustedCertificate(authority.certificate())
                                .build()
                                .sslContext()
                                .getServerSocketFactory()
                                .createServerSocket();
        listener.setNeedClientAuth(options.contains(Option.REQUIRE_CLIENT_CERTIFICATE));
        this.relay = TcpRelay.start(listener, List.of(target));
    }

    public static TlsProxy start(String host, int port, Option... options) {
        try {
            return new TlsProxy(new InetSocketAddress(host, port), Set.of(options));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String host() {
        return relay.host();
    }

    public int port() {
        return relay.port();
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
        relay.close();
        Directories.delete(directory);
    }

    private static HeldCertificate.Builder certificate(String name) {
        return new HeldCertificate.Builder().commonName(name).duration(7, TimeUnit.DAYS);
    }
}
