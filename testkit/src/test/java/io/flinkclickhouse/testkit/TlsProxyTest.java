package io.flinkclickhouse.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLHandshakeException;
import okhttp3.tls.Certificates;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.Test;

class TlsProxyTest {
    @Test
    void onlyClientsThatTrustItsAuthorityGetThrough() throws IOException {
        try (TlsProxy proxy = start()) {
            assertThat(ping(proxy, trusting(proxy))).isEqualTo("Ok.\n");
            assertThatThrownBy(
                            () ->
                                    ping(
                                            proxy,
                                            new HandshakeCertificates.Builder()
                                                    .addPlatformTrustedCertificates()))
                    .isInstanceOf(SSLHandshakeException.class);
        }
    }

    @Test
    void aCertificateForAnotherHostFailsVerification() {
        try (TlsProxy proxy = start(TlsProxy.Option.WRONG_HOST)) {
            assertThatThrownBy(() -> ping(proxy, trusting(proxy)))
                    .isInstanceOf(SSLHandshakeException.class)
                    .hasMessageContaining("No subject alternative names matching");
        }
    }

    @Test
    void aClientCertificateCanBeRequired() throws IOException {
        try (TlsProxy proxy = start(TlsProxy.Option.REQUIRE_CLIENT_CERTIFICATE)) {
            HeldCertificate client =
                    HeldCertificate.decode(
                            Files.readString(proxy.clientCertificate())
                                    + Files.readString(proxy.clientKey()));
            assertThat(ping(proxy, trusting(proxy).heldCertificate(client))).isEqualTo("Ok.\n");
            assertThatThrownBy(() -> ping(proxy, trusting(proxy))).isInstanceOf(IOException.class);
        }
    }

    private static TlsProxy start(TlsProxy.Option... options) {
        ClickHouseServer server = ClickHouseServer.shared();
        return TlsProxy.start(server.host(), server.httpPort(), options);
    }

    private static HandshakeCertificates.Builder trusting(TlsProxy proxy) throws IOException {
        return new HandshakeCertificates.Builder()
                .addTrustedCertificate(
                        Certificates.decodeCertificatePem(Files.readString(proxy.caCertificate())));
    }

    private static String ping(TlsProxy proxy, HandshakeCertificates.Builder client)
            throws IOException {
        URI uri = URI.create("https://" + proxy.host() + ":" + proxy.port() + "/ping");
        HttpsURLConnection https = (HttpsURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
        https.setSSLSocketFactory(client.build().sslSocketFactory());
        try (InputStream in = https.getInputStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
