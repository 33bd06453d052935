package io.howdah.sql.statement;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.sql.lexer.Tokens;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NormalizedSqlTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT a1 - 1, -2.5, $1 /* hush */ FROM "T 1" LIMIT 5       | SELECT a1 - ?, ?, ? FROM "T 1" LIMIT ?
            SELECT E'a\\'b', $x$ a $x$, U&'a', x'1f', DATE '2020-01-01' | SELECT ?, ?, ?, ?, DATE ?
            UPDATE t SET a = true, b = NULL WHERE c IS NULL OR d IS TRUE | UPDATE t SET a = ?, b = ? WHERE c IS NULL OR d IS TRUE
            SELECT a IN (1, -2, $1), (a, b) IN ((1, 2), (3, 4))         | SELECT a IN (?, ...), (a, b) IN ((?, ?), ...)
            SELECT ARRAY[[1, 2], [3, 4]], a IN (1, 2, b), a[1]          | SELECT ARRAY[[?, ...], ...], a IN (?, ..., b), a[?]
            INSERT INTO t VALUES (1, now()), (NULL, now()) RETURNING 1  | INSERT INTO t VALUES (?, now()), ... RETURNING ?
            INSERT INTO t VALUES (1, 2), (3, DEFAULT)                   | INSERT INTO t VALUES (?, ?), (?, DEFAULT)
            SET LOCAL app.tenant TO acme                                | SET LOCAL app.tenant TO ?
            SET session.tenant = acme                                   | SET session.tenant = ?
            ALTER ROLE r SET app.tenant = "Acme"                        | ALTER ROLE r SET app.tenant = ?
            ALTER TABLE t ALTER a SET NOT NULL                          | ALTER TABLE t ALTER a SET NOT NULL
            CREATE ROLE r PASSWORD hush                                 | CREATE ROLE r PASSWORD ?
            ALTER USER MAPPING FOR r SERVER s OPTIONS (password 'hush') | ALTER USER MAPPING FOR r SERVER s OPTIONS (password ?)
            DECLARE "c_17" CURSOR FOR SELECT a FROM t                   | DECLARE ? CURSOR FOR SELECT a FROM t
            FETCH FORWARD 100 FROM c_17                                 | FETCH FORWARD ? FROM ?
            ROLLBACK TO SAVEPOINT s_17                                  | ROLLBACK TO SAVEPOINT ?
            ROLLBACK AND CHAIN                                          | ROLLBACK AND CHAIN
            DEALLOCATE ALL                                              | DEALLOCATE ALL
            DO $$ BEGIN PERFORM 1; END $$                               | DO ?
            SELECT a IN (1, 2, 'no end                                  | SELECT a IN (?, ...
            VALUES (1), (                                               | VALUES (?), (
            """)
    void leavesNoConstant(String sql, String expected) {
        assertThat(NormalizedSql.text(new Tokens(sql))).isEqualTo(expected);
    }

    @Test
    void onlyWhatChangesTheMeaningChangesTheFingerprint() {
        assertThat(fingerprint("SELECT a FROM t WHERE b = 1 AND c IN (1, 2)"))
                .isEqualTo(fingerprint("select a\nfrom T where b=$1 and c in ('x', 'y', -3) -- again"))
                .isNotEqualTo(fingerprint("SELECT a FROM \"T\" WHERE b = 1 AND c IN (1, 2)"))
                .isNotEqualTo(fingerprint("SELECT a FROM t WHERE b < 1 AND c IN (1, 2)"));
    }

    @Test
    void aLongStatementLosesItsMiddleButNotItsIdentity() {
        String half = "a, ".repeat(2000);
        String sql = "SELECT " + half + "b, " + half + "c FROM t WHERE k = 1";

        assertThat(NormalizedSql.text(new Tokens(sql))).hasSizeLessThan(2010).endsWith("c FROM t WHERE k = ?");
        assertThat(fingerprint(sql)).isNotEqualTo(fingerprint(sql.replace("b, ", "d, ")));
    }

    private static long fingerprint(String sql) {
        return NormalizedSql.fingerprint(new Tokens(sql));
    }
}
