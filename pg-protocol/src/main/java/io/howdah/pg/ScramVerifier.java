package io.howdah.pg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.text.Normalizer;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** What a server keeps of a password, and its half of SCRAM-SHA-256 (RFC 5802 and RFC 7677) without channel binding. */
public final class ScramVerifier {
    public static final String MECHANISM = "SCRAM-SHA-256";
    public static final int ITERATIONS = 4096;

    private static final Base64.Encoder BASE64 = Base64.getEncoder();
    private static final Pattern FIRST = Pattern.compile("([ny],,)(n=[^,]*,r=([!-+--~]+)(?:,.*)?)");
    private static final Pattern FINAL = Pattern.compile("(c=([^,]*),r=([^,]*)(?:,.*)?),p=([A-Za-z0-9+/]{43}=)");

    private static final Pattern STORED = Pattern.compile(MECHANISM
            + "[$]([1-9][0-9]{0,8}):@[$]@:@"
                    .replace("@", "((?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)"));

    private final int iterations;
    private final byte[] salt;
    private final byte[] storedKey;
    private final byte[] serverKey;

    public ScramVerifier(String password, byte[] salt) {
        PBEKeySpec spec = new PBEKeySpec(
                Normalizer.normalize(password, Normalizer.Form.NFKC).toCharArray(), salt, ITERATIONS, 256);
        try {
            byte[] salted = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(spec)
                    .getEncoded();
            this.storedKey =
                    Hashing.sha256().hashBytes(hmac(salted, "Client Key")).asBytes();
            this.serverKey = hmac(salted, "Server Key");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
        this.salt = salt.clone();
        this.iterations = ITERATIONS;
    }

    private ScramVerifier(int iterations, byte[] salt, byte[] storedKey, byte[] serverKey) {
        this.iterations = iterations;
        this.salt = salt;
        this.storedKey = storedKey;
        this.serverKey = serverKey;
    }

    /** One that no password passes. */
    public static ScramVerifier ofNoPassword(byte[] salt) {
        return new ScramVerifier(ITERATIONS, salt.clone(), new byte[32], new byte[32]);
    }

    /** Reads the form in which PostgreSQL stores one. */
    public static Optional<ScramVerifier> parse(String stored) {
        return Optional.of(STORED.matcher(stored))
                .filter(Matcher::matches)
                .map(parts -> new ScramVerifier(
                        Integer.parseInt(parts.group(1)),
                        Base64.getDecoder().decode(parts.group(2)),
                        Base64.getDecoder().decode(parts.group(3)),
                        Base64.getDecoder().decode(parts.group(4))));
    }

    /** The form that {@link #parse} reads. */
    public String stored() {
        return "%s$%d:%s$%s:%s"
                .formatted(
                        MECHANISM,
                        iterations,
                        BASE64.encodeToString(salt),
                        BASE64.encodeToString(storedKey),
                        BASE64.encodeToString(serverKey));
    }

    /** @param nonce random, printable, and without a comma */
    public Exchange begin(String clientFirst, String nonce) {
        return new Exchange(matched(FIRST, clientFirst), nonce);
    }

    /** One login. */
    public final class Exchange {
        private final Matcher first;
        private final String nonce;

        private Exchange(Matcher first, String ownNonce) {
            this.first = first;
            this.nonce = first.group(3) + ownNonce;
        }

        public String challenge() {
            return "r=" + nonce + ",s=" + BASE64.encodeToString(salt) + ",i=" + iterations;
        }

        /** Returns the server's own proof, if the client has shown that it knows the password. */
        public Optional<String> finish(String clientFinal) {
            Matcher last = matched(FINAL, clientFinal);
            if (!last.group(2).equals(BASE64.encodeToString(first.group(1).getBytes(UTF_8)))
                    || !last.group(3).equals(nonce)) {
                throw malformed();
            }
            String said = first.group(2) + "," + challenge() + "," + last.group(1);
            byte[] clientKey = Base64.getDecoder().decode(last.group(4));
            byte[] signature = hmac(storedKey, said);
            for (int i = 0; i < signature.length; i++) {
                clientKey[i] ^= signature[i];
            }
            return MessageDigest.isEqual(Hashing.sha256().hashBytes(clientKey).asBytes(), storedKey)
                    ? Optional.of("v=" + BASE64.encodeToString(hmac(serverKey, said)))
                    : Optional.empty();
        }
    }

    private static byte[] hmac(byte[] key, String text) {
        return Hashing.hmacSha256(key).hashString(text, UTF_8).asBytes();
    }

    private static Matcher matched(Pattern form, String message) {
        Matcher parts = form.matcher(message);
        if (!parts.matches()) {
            throw malformed();
        }
        return parts;
    }

    private static SqlError malformed() {
        return new SqlError(SqlState.PROTOCOL_VIOLATION, "malformed SCRAM message");
    }
}
