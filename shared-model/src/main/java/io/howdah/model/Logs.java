package io.howdah.model;

/** What the services' logs have in common. An error's text may quote users' values, so they give only its SQLSTATE. */
public final class Logs {
    /** The field that holds the id of the request that an entry is about. */
    public static final String QUERY_ID = "queryId";

    private Logs() {}

    /** Whether an operator, and not the statement's author, is the one to act: a server is down, full or broken. */
    public static boolean concernsOperator(String sqlState) {
        return !sqlState.equals(SqlState.PROTOCOL_VIOLATION) && sqlState.matches("(08|53|57P|58|F0|XX).*");
    }
}
