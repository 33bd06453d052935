package io.howdah.bench;

import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;

/** Sends each of TPC-C's transactions as one call of a routine in tpcc-procedures.sql. */
final class TpccProcedures implements TpccTerminal.Transactions {
    private static final String UNKNOWN_ITEM = "P0002";
    private static final String DEADLOCK = "40P01";

    private final JdbcClient client;
    private final TpccInput input;
    private final int warehouse;

    TpccProcedures(JdbcClient client, TpccInput input) {
        this.client = client;
        this.input = input;
        this.warehouse = input.warehouse();
    }

    /** An order that takes another warehouse's stock first can deadlock. */
    @Override
    public boolean newOrder() throws SQLException {
        List<TpccInput.Line> lines = input.lines();
        boolean atHome = lines.stream().allMatch(line -> line.supplier() == warehouse);
        try {
            client.query(
                    atHome
                            ? "SELECT enter_order($1, $2, $3, $4, $5, $6, NULL)"
                            : "SELECT enter_remote_order($1, $2, $3, $4, $5, $6)",
                    warehouse,
                    input.between(1, 10),
                    input.customer(),
                    lines.stream().mapToInt(TpccInput.Line::item).toArray(),
                    lines.stream().mapToInt(TpccInput.Line::supplier).toArray(),
                    lines.stream().mapToInt(TpccInput.Line::quantity).toArray());
            return true;
        } catch (SQLException e) {
            if (UNKNOWN_ITEM.equals(e.getSQLState()) || DEADLOCK.equals(e.getSQLState())) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public void payment() throws SQLException {
        int district = input.between(1, 10);
        int payers = input.warehouseOrRemote(15);
        BigDecimal amount = BigDecimal.valueOf(input.between(100, 500_000), 2);
        if (payers == warehouse) {
            client.query("SELECT pay($1, $2, $3, $4, $5)", warehouse, district, number(), input.lastName(), amount);
        } else {
            client.query(
                    "SELECT pay_remotely($1, $2, $3, $4, $5, $6, $7)",
                    warehouse,
                    district,
                    payers,
                    input.between(1, 10),
                    number(),
                    input.lastName(),
                    amount);
        }
    }

    @Override
    public void orderStatus() throws SQLException {
        client.query(
                "SELECT * FROM order_status($1, $2, $3, $4)",
                warehouse,
                input.between(1, 10),
                number(),
                input.lastName());
    }

    @Override
    public void delivery() throws SQLException {
        client.count("CALL deliver($1, $2)", warehouse, input.between(1, 10));
    }

    @Override
    public void stockLevel() throws SQLException {
        client.query("SELECT stock_level($1, $2, $3)", warehouse, input.ownDistrict(), input.between(10, 20));
    }

    /** The call was its own transaction. */
    @Override
    public void end(boolean succeeded) {}

    /** A customer's number, or 0 for one who gives a last name. */
    private int number() {
        return input.percent(40) ? input.customer() : 0;
    }
}
