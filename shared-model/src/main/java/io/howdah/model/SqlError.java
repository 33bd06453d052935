package io.howdah.model;

import io.howdah.rpc.Failure;

/** An error as PostgreSQL reports one: a SQLSTATE, a short message, and perhaps a detail and a hint. */
public final class SqlError extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Failure failure;

    public SqlError(Failure failure) {
        super(failure.getMessage());
        this.failure = failure;
    }

    public SqlError(String sqlState, String message) {
        this(Failure.newBuilder().setSqlState(sqlState).setMessage(message).build());
    }

    /** Something that one PostgreSQL would do and Howdah does not. The hint says what to do instead. */
    public static SqlError unsupported(String message, String hint) {
        return new SqlError(SqlState.FEATURE_NOT_SUPPORTED, message).withHint(hint);
    }

    public Failure failure() {
        return failure;
    }

    public String sqlState() {
        return failure.getSqlState();
    }

    public boolean is(String sqlState) {
        return sqlState().equals(sqlState);
    }

    public SqlError withHint(String hint) {
        return copy(failure.toBuilder().setHint(hint));
    }

    public SqlError withDetail(String detail) {
        return copy(failure.toBuilder().setDetail(detail));
    }

    /** Sets the place in the user's statement, counted in characters from 1. Zero means none. */
    public SqlError withPosition(int position) {
        return copy(failure.toBuilder().setPosition(position));
    }

    /** Names the server that failed, unless one is named already. */
    public SqlError on(String node) {
        return failure.getNode().isEmpty() ? copy(failure.toBuilder().setNode(node)) : this;
    }

    private SqlError copy(Failure.Builder changed) {
        SqlError copy = new SqlError(changed.build());
        copy.setStackTrace(getStackTrace());
        return copy;
    }
}
