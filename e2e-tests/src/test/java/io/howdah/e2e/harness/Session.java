package io.howdah.e2e.harness;

/** One session on Howdah or on a plain PostgreSQL. */
public sealed interface Session extends AutoCloseable permits HowdahSession, PostgresSession {
    /** Runs a statement that may fail. */
    Answer attempt(String sql);

    /** Runs a statement that must succeed. */
    default Answer.Rows run(String sql) {
        return expect(Answer.Rows.class, attempt(sql), sql);
    }

    /** Runs a statement that must fail. */
    default Answer.Failed fail(String sql) {
        return expect(Answer.Failed.class, attempt(sql), sql);
    }

    @Override
    void close();

    static <T extends Answer> T expect(Class<T> kind, Answer answer, String sql) {
        if (!kind.isInstance(answer)) {
            throw new AssertionError("got " + answer + "\nfrom " + sql.substring(0, Math.min(500, sql.length())));
        }
        return kind.cast(answer);
    }
}
