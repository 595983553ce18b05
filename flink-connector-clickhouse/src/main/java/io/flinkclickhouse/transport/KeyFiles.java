package io.flinkclickhouse.transport;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads certificates and keys. A failure names the option that gave the file. */
final class KeyFiles {
    private static final Pattern PRIVATE_KEY =
            Pattern.compile("-----BEGIN PRIVATE KEY-----([^-]+)-----END PRIVATE KEY-----");

    private KeyFiles() {}

    /** Reads a PKCS #12 or JKS file. */
    static KeyStore store(String option, String path, @Nullable String password)
            throws IOException {
        try {
            KeyStore store =
                    KeyStore.getInstance(
                            new File(path), password == null ? null : password.toCharArray());
            // Without its password, a PKCS #12 file opens and seems empty.
            if (store.size() == 0) {
                throw new KeyStoreException("it is empty, or needs '" + option + "-password'");
            }
            return store;
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw unreadable(option, path, e);
        }
    }

    static KeyStore authorities(String path) throws IOException {
        try {
            KeyStore store = emptyStore();
            for (Certificate certificate : certificates(path)) {
                store.setCertificateEntry("ca" + store.size(), certificate);
            }
            return store;
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw unreadable("ssl.ca-certificate", path, e);
        }
    }

    static KeyStore identity(String certificatePath, String keyPath, String password)
            throws IOException {
        Certificate[] chain;
        try {
            chain = certificates(certificatePath);
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw unreadable("ssl.certificate", certificatePath, e);
        }
        try {
            KeyStore store = emptyStore();
            PrivateKey key = privateKey(keyPath, chain[0].getPublicKey().getAlgorithm());
            store.setKeyEntry("client", key, password.toCharArray(), chain);
            return store;
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw unreadable("ssl.key", keyPath, e);
        }
    }

    private static Certificate[] certificates(String path)
            throws GeneralSecurityException, IOException {
        try (InputStream in = Files.newInputStream(Path.of(path))) {
            Certificate[] found =
                    CertificateFactory.getInstance("X.509")
                            .generateCertificates(in)
                            .toArray(new Certificate[0]);
            if (found.length == 0) {
                throw new CertificateException("it holds no certificate");
            }
            return found;
        }
    }

    private static PrivateKey privateKey(String path, String algorithm)
            throws GeneralSecurityException, IOException {
        Matcher pem =
                PRIVATE_KEY.matcher(Files.readString(Path.of(path), StandardCharsets.ISO_8859_1));
        if (!pem.find()) {
            throw new InvalidKeySpecException(
                    "it holds no unencrypted PKCS #8 key; convert it with `openssl pkcs8 -topk8"
                            + " -nocrypt`, or use 'ssl.keystore'");
        }
        byte[] encoded = Base64.getMimeDecoder().decode(pem.group(1));
        return KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(encoded));
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }

    private static IOException unreadable(String option, String path, Exception cause) {
        return new IOException(
                "the file '"
                        + path
                        + "' of '"
                        + option
                        + "' cannot be used ("
                        + cause
                        + "). It must be readable on the client, the JobManager and every TaskManager.",
                cause);
    }
}
