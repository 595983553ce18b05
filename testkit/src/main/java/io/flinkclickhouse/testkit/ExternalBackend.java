package io.flinkclickhouse.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The server that CLICKHOUSE_URL names. */
final class ExternalBackend implements Backend {
    private static final Pattern TCP_PORT = Pattern.compile("tcp_port=(\\d{1,5})");

    private final Address address;

    ExternalBackend(String url) {
        URI uri;
        try {
            uri = new URI(url.strip());
        } catch (URISyntaxException e) {
            // The cause would show the password.
            throw malformed();
        }
        String scheme = String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT);
        Matcher tcpPort = TCP_PORT.matcher(String.valueOf(uri.getQuery()));
        if (!scheme.matches("https?")
                || uri.getHost() == null
                || !uri.getPath().matches("/?")
                || (uri.getQuery() != null && !tcpPort.matches())) {
            throw malformed();
        }
        boolean secure = scheme.equals("https");
        String[] user =
                (uri.getRawUserInfo() == null ? "default" : uri.getRawUserInfo()).split(":", 2);
        address =
                new Address(
                        secure,
                        uri.getHost(),
                        uri.getPort() > 0 ? uri.getPort() : (secure ? 8443 : 8123),
                        tcpPort.matches()
                                ? Integer.parseInt(tcpPort.group(1))
                                : (secure ? 9440 : 9000),
                        decode(user[0]),
                        user.length > 1 ? decode(user[1]) : "");
    }

    @Override
    public Address address() {
        return address;
    }

    @Override
    public void close() {}

    private static String decode(String text) {
        return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    }

    private static IllegalArgumentException malformed() {
        return new IllegalArgumentException(
                "CLICKHOUSE_URL must have the form http(s)://[user:password@]host[:port][?tcp_port=9000], with special characters in the password percent-encoded.");
    }
}
