package io.howdah.model;

import io.howdah.rpc.Failure;

/** What the services' logs have in common. An error's text may quote users' values, so they give only its SQLSTATE. */
public final class Logs {
    /** The field that holds the id of the request that an entry is about. */
    public static final String QUERY_ID = "queryId";

    private Logs() {}

    /** Whether an operator, and not the statement's author, is the one to act: a server is down, full or broken. */
    public static boolean concernsOperator(Failure failure) {
        return !failure.getSqlState().equals(SqlState.PROTOCOL_VIOLATION)
                && failure.getSqlState().matches("(08|53|57P|58|F0|XX).*");
    }
}
