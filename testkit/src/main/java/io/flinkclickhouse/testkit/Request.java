package io.flinkclickhouse.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.net.URLDecoder;

/** What a client sends before it waits for the server. In its text, each character is one byte. */
final class Request {
    enum Kind {
        HTTP,
        /** A native query, or the blocks of a native insert. */
        NATIVE,
        /**
         * The query of a native insert: the server answers it with the columns, and blocks follow.
         */
        NATIVE_INSERT_START,
        /** A handshake, a ping, an unknown protocol, or what a client left unfinished. */
        OTHER
    }

    final Kind kind;
    final String text;

    Request(Kind kind, String text) {
        this.kind = kind;
        this.text = text;
    }

    byte[] bytes() {
        return text.getBytes(ISO_8859_1);
    }

    boolean contains(String marker) {
        return text.contains(marker)
                || (kind == Kind.HTTP && decodedRequestLine().contains(marker));
    }

    /** The middle of the body, or of the whole where there is no body. */
    int middle() {
        int body = kind == Kind.HTTP ? text.indexOf("\r\n\r\n") + 4 : 0;
        return body < text.length() ? (body + text.length()) / 2 : text.length() / 2;
    }

    private String decodedRequestLine() {
        String line = text.substring(0, text.indexOf("\r\n"));
        try {
            return URLDecoder.decode(line, ISO_8859_1);
        } catch (IllegalArgumentException malformed) {
            return line;
        }
    }
}
