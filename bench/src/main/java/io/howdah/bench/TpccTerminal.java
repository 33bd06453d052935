package io.howdah.bench;

import java.sql.SQLException;
import java.util.concurrent.atomic.LongAdder;

/** One client that runs TPC-C's five transactions, in READ COMMITTED. */
final class TpccTerminal implements AutoCloseable {
    /** A way to send them. */
    interface Transactions {
        /** Returns whether the order can commit. */
        boolean newOrder() throws SQLException;

        void payment() throws SQLException;

        void orderStatus() throws SQLException;

        void delivery() throws SQLException;

        void stockLevel() throws SQLException;

        void end(boolean succeeded) throws SQLException;
    }

    enum Style {
        STATEMENTS,
        PROCEDURES
    }

    private final JdbcClient client;
    private final TpccInput input;
    private final Transactions transactions;
    private final LongAdder newOrders;

    /** {@code newOrders} counts the orders that commit. */
    TpccTerminal(JdbcClient client, TpccInput input, Style style, LongAdder newOrders) throws SQLException {
        this.client = client;
        this.input = input;
        this.transactions = switch (style) {
            case STATEMENTS -> new TpccStatements(client, input);
            case PROCEDURES -> new TpccProcedures(client, input);
        };
        this.newOrders = newOrders;
    }

    /** Runs a transaction of the specification's mix. */
    void runOne() throws SQLException {
        int draw = input.between(1, 100);
        if (draw <= 45) {
            if (!transactions.newOrder()) {
                transactions.end(false);
                return;
            }
            newOrders.increment();
        } else if (draw <= 88) {
            transactions.payment();
        } else if (draw <= 92) {
            transactions.orderStatus();
        } else if (draw <= 96) {
            transactions.delivery();
        } else {
            transactions.stockLevel();
        }
        transactions.end(true);
    }

    @Override
    public void close() throws SQLException {
        client.close();
    }
}
