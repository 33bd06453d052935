package io.howdah.sql.statement;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.sql.lexer.Tokens;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassifierTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            (SELECT 1) UNION TABLE t | DataStatement | SELECT
            VALUES (1) | DataStatement | SELECT
            WITH w AS (DELETE FROM t RETURNING k) INSERT INTO t TABLE w | DataStatement | INSERT
            WITH update AS (SELECT 1) SELECT 1 FROM t FOR UPDATE | DataStatement | SELECT
            MERGE INTO t USING (SELECT 1) s ON true WHEN MATCHED THEN DELETE | DataStatement | MERGE
            WITH a AS (SELECT 1), values AS (SELECT 2) DELETE FROM t | DataStatement | DELETE
            (TABLE t) FOR UPDATE | DataStatement | SELECT
            SELECT 1 AS into | DataStatement | SELECT
            SELECT 1 INTO u | SELECT_INTO | SELECT
            SELECT create_reference_table('t') | PLACING_CALL | SELECT
            SELECT own.create_reference_table('t') | DataStatement | SELECT
            start transaction | BEGIN | START TRANSACTION
            END | COMMIT | COMMIT
            ABORT | ROLLBACK | ROLLBACK
            ROLLBACK WORK TO s | ROLLBACK_TO | ROLLBACK
            SET CONSTRAINTS ALL DEFERRED | Setting | SET CONSTRAINTS
            DECLARE c CURSOR WITH HOLD FOR SELECT 1 | DECLARE | DECLARE CURSOR
            CLOSE ALL | CLOSE | CLOSE CURSOR ALL
            PREPARE transaction AS SELECT 1 | Prepare | PREPARE
            DEALLOCATE ALL | Deallocate | DEALLOCATE ALL
            DISCARD TEMPORARY | Discard | DISCARD TEMP
            LISTEN c | Notify | LISTEN
            CREATE UNLOGGED TABLE u (k int GENERATED ALWAYS AS IDENTITY) | CREATE_TABLE | CREATE TABLE
            CREATE TABLE u AS SELECT 1 | CREATE_TABLE | SELECT
            CREATE TABLE u AS SELECT 1 WITH NO DATA | CREATE_TABLE | CREATE TABLE AS
            CREATE MATERIALIZED VIEW m AS SELECT 1 WITH NO DATA | CREATE_MATERIALIZED_VIEW | CREATE MATERIALIZED VIEW
            CREATE OR REPLACE TEMP VIEW v AS SELECT 1 | DEFINITION | CREATE VIEW
            CREATE UNIQUE INDEX CONCURRENTLY ON t (k) | CREATE_INDEX_CONCURRENTLY | CREATE INDEX
            CREATE TEXT SEARCH CONFIGURATION c (COPY = simple) | DEFINITION | CREATE TEXT SEARCH CONFIGURATION
            ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC | DEFINITION | ALTER DEFAULT PRIVILEGES
            DROP TABLE t | DROP_TABLE | DROP TABLE
            IMPORT FOREIGN SCHEMA a FROM SERVER s INTO b | Foreign | IMPORT FOREIGN SCHEMA
            DROP FOREIGN TABLE IF EXISTS f | Foreign | DROP FOREIGN TABLE
            DROP USER MAPPING IF EXISTS FOR PUBLIC SERVER s | Foreign | DROP USER MAPPING
            COMMENT ON TABLE t IS NULL | DEFINITION | COMMENT
            COMMENT ON DATABASE postgres IS NULL | UNKNOWN | COMMENT
            DROP ROLE IF EXISTS r | ROLE | DROP ROLE
            TRUNCATE t | TRUNCATE | TRUNCATE TABLE
            ANALYSE t | ANALYZE | ANALYZE
            DO 'BEGIN END' | CODE | DO
            """)
    void aStatementHasItsKindAndPostgresTag(String sql, String kind, String tag) {
        TypedStatement statement = Classifier.classify(new Tokens(sql));
        Object found = switch (statement) {
            case TypedStatement.Ddl ddl -> ddl.kind();
            case TypedStatement.Control control -> control.action();
            case TypedStatement.CursorUse use -> use.verb();
            default -> statement.getClass().getSimpleName();
        };
        assertThat(found).hasToString(kind);
        assertThat(statement.tag()).isEqualTo(tag);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            VACUUM t | true
            ANALYZE t | false
            REINDEX TABLE t | false
            REINDEX (VERBOSE) SCHEMA s | true
            CLUSTER | true
            DROP INDEX CONCURRENTLY i | true
            ALTER TABLE t DETACH PARTITION p | false
            ALTER TABLE t DETACH PARTITION p CONCURRENTLY | true
            """)
    void someCommandsRunOutsideATransaction(String sql, boolean outside) {
        assertThat(((TypedStatement.Ddl) Classifier.classify(new Tokens(sql))).outsideTransaction())
                .isEqualTo(outside);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ADD COLUMN IF NOT EXISTS c int | ADD_COLUMN | c
            ADD exclude int | ADD_COLUMN | exclude
            ADD EXCLUDE USING gist (c WITH =) | ADD_CONSTRAINT | EXCLUDE
            DROP IF EXISTS c | DROP_COLUMN | c
            DROP CONSTRAINT c | OTHER | CONSTRAINT
            ALTER c SET DATA TYPE text | RETYPE_COLUMN | c
            ALTER COLUMN type SET NOT NULL | SET_ON_COLUMN | type
            ALTER CONSTRAINT c NOT ENFORCED | ENFORCE | c
            ATTACH PARTITION p DEFAULT | ATTACH | p
            """)
    void anActionOfAlterTableHasItsKindAndSubject(String sql, AlterAction.Kind kind, String subject) {
        AlterAction action = AlterAction.of(sql);
        assertThat(action.kind()).isEqualTo(kind);
        assertThat(action.tokens().text(action.subject())).isEqualTo(subject);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT 1 FROM t WHERE k = 7 AND v > 'x' | [7, x]
            INSERT INTO t VALUES (-1, 2 + 3) | [-1]
            SELECT k FROM t GROUP BY 1 ORDER BY 1 LIMIT 5 | []
            SELECT 1 FROM t WHERE d = '1'::int | []
            INSERT INTO t TABLE u ON CONFLICT (k) WHERE v = 1 DO NOTHING | []
            """)
    void onlyLiteralsThatMeanTheSameBecomeParameters(String sql, String values) {
        assertThat(new DataStatement(new Tokens(sql)).shape().values(List.of())).hasToString(values);
    }
}
