package io.howdah.pg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.howdah.model.SqlError;
import java.util.Base64;
import org.junit.jupiter.api.Test;

/** With the example of RFC 7677. */
class ScramVerifierTest {
    private static final String NONCE = "%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
    private static final String PROOF =
            "c=biws,r=rOprNGfwEbeRWgbNEkqO" + NONCE + ",p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=";

    @Test
    void theRightPasswordGetsTheServersProof() {
        assertThat(begin("pencil", NONCE).finish(PROOF)).contains("v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=");
    }

    @Test
    void anotherPasswordFails() {
        assertThat(begin("pen", NONCE).finish(PROOF)).isEmpty();
    }

    @Test
    void aProofCannotBeReplayed() {
        assertThatExceptionOfType(SqlError.class)
                .isThrownBy(() -> begin("pencil", "other").finish(PROOF));
    }

    private static ScramVerifier.Exchange begin(String password, String nonce) {
        return new ScramVerifier(password, Base64.getDecoder().decode("W22ZaJ0SNY7soEsUEjb6gQ=="))
                .begin("n,,n=user,r=rOprNGfwEbeRWgbNEkqO", nonce);
    }
}
