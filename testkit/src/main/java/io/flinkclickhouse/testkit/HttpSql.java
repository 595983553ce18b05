package io.flinkclickhouse.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** SQL over HTTP with the JDK alone, so that tests check the connector without using its code. */
final class HttpSql {
    private static final int CONNECT_TIMEOUT_MILLIS = 30_000;
    private static final int READ_TIMEOUT_MILLIS = 300_000;
    private static final int SQL_SHOWN_IN_ERRORS = 2_000;

    private final Address address;

    HttpSql(Address address) {
        this.address = address;
    }

    byte[] post(String sql, byte @Nullable [] data) {
        // Waiting for the end makes a query that fails midway an error instead of a short answer.
        String url = address.httpUrl() + "/?wait_end_of_query=1&async_insert=0";
        try {
            return data == null
                    ? exchange(url, sql.getBytes(UTF_8), sql)
                    : exchange(url + "&query=" + URLEncoder.encode(sql, UTF_8), data, sql);
        } catch (IOException e) {
            throw new UncheckedIOException("No answer from " + address.httpUrl() + ": " + e, e);
        }
    }

    private byte[] exchange(String url, byte[] body, String sql) throws IOException {
        HttpURLConnection http =
                (HttpURLConnection) URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
        try {
            http.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
            http.setReadTimeout(READ_TIMEOUT_MILLIS);
            byte[] credentials = (address.username + ":" + address.password).getBytes(UTF_8);
            http.setRequestProperty(
                    "Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials));
            http.setRequestProperty("Content-Type", "application/octet-stream");
            // A kept connection would be dead after a restart.
            http.setRequestProperty("Connection", "close");
            http.setDoOutput(true);
            // In streaming mode the JDK never sends a request twice.
            http.setFixedLengthStreamingMode(body.length);
            try (OutputStream out = http.getOutputStream()) {
                out.write(body);
            }
            int status = http.getResponseCode();
            byte[] reply;
            try (InputStream in =
                    status == HttpURLConnection.HTTP_OK
                            ? http.getInputStream()
                            : http.getErrorStream()) {
                reply = in == null ? new byte[0] : in.readAllBytes();
            }
            if (status != HttpURLConnection.HTTP_OK
                    || http.getHeaderField("X-ClickHouse-Exception-Code") != null) {
                throw new QueryFailedException(
                        new String(reply, UTF_8).strip()
                                + "\nHTTP "
                                + status
                                + " for: "
                                + sql.substring(0, Math.min(sql.length(), SQL_SHOWN_IN_ERRORS)));
            }
            return reply;
        } finally {
            http.disconnect();
        }
    }
}
