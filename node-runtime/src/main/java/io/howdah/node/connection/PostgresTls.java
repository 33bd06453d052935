package io.howdah.node.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.X509TrustManager;
import org.postgresql.ssl.WrappedFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;

/** The driver's sockets for an SSL bundle. It makes this class by name and can give it only text, so the URL has the authorities. */
public final class PostgresTls extends WrappedFactory {
    private static final String AUTHORITIES = "sslfactoryarg";

    public PostgresTls(Properties settings) {
        PemSslStoreDetails trusted = PemSslStoreDetails.forCertificates(settings.getProperty(AUTHORITIES));
        factory = SslBundle.of(new PemSslStoreBundle(null, trusted))
                .createSslContext()
                .getSocketFactory();
    }

    /** The last of a URL's settings counts, so none that it has can weaken these. */
    static String verifying(String url, SslBundle bundle) {
        String authorities = Stream.of(bundle.getManagers().getTrustManagers())
                .flatMap(manager -> Stream.of(((X509TrustManager) manager).getAcceptedIssuers()))
                .map(PostgresTls::pem)
                .collect(Collectors.joining());
        return url + (url.contains("?") ? "&" : "?") + "sslmode=verify-full&sslfactory=" + PostgresTls.class.getName()
                + "&" + AUTHORITIES + "=" + URLEncoder.encode(authorities, UTF_8);
    }

    /** The certificates, as PEM, that a URL with these settings trusts through a bundle. */
    public static Optional<String> authorities(Properties settings) {
        return PostgresTls.class.getName().equals(settings.getProperty("sslfactory"))
                ? Optional.of(settings.getProperty(AUTHORITIES))
                : Optional.empty();
    }

    private static String pem(X509Certificate certificate) {
        try {
            String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(certificate.getEncoded());
            return "-----BEGIN CERTIFICATE-----\n" + body + "\n-----END CERTIFICATE-----\n";
        } catch (CertificateEncodingException e) {
            throw new IllegalArgumentException("a trusted certificate is malformed", e);
        }
    }
}
