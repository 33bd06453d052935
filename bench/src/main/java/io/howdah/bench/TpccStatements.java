package io.howdah.bench;

import io.howdah.cli.os.Failure;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sends TPC-C's transactions a statement at a time. */
final class TpccStatements implements TpccTerminal.Transactions {
    private static final String CUSTOMER = " WHERE c_w_id = $1 AND c_d_id = $2 AND c_id = $3";
    private static final String LINES = " WHERE ol_w_id = $1 AND ol_d_id = $2 AND ol_o_id = $3";

    /** For each district, a statement that takes from the stock. */
    private static final List<String> TAKE_STOCK = IntStream.rangeClosed(1, 10)
            .mapToObj(district -> String.format(Locale.ROOT, """
                    UPDATE stock SET s_quantity = s_quantity - $1 + CASE WHEN s_quantity >= $2 + 10 THEN 0 ELSE 91 END,
                        s_ytd = s_ytd + $3, s_order_cnt = s_order_cnt + 1, s_remote_cnt = s_remote_cnt + $4
                    WHERE s_w_id = $5 AND s_i_id = $6 RETURNING s_dist_%02d, s_quantity, s_data""", district))
            .toList();

    private final JdbcClient client;
    private final TpccInput input;
    private final int warehouse;

    TpccStatements(JdbcClient client, TpccInput input) throws SQLException {
        this.client = client;
        this.input = input;
        this.warehouse = input.warehouse();
        client.connection().setAutoCommit(false);
    }

    @Override
    public void end(boolean succeeded) throws SQLException {
        if (succeeded) {
            client.connection().commit();
        } else {
            client.connection().rollback();
        }
    }

    @Override
    public boolean newOrder() throws SQLException {
        int district = input.between(1, 10);
        int customer = input.customer();
        List<TpccInput.Line> lines = input.lines();
        first(
                "SELECT c_discount, c_last, c_credit, w_tax FROM customer JOIN warehouse ON w_id = c_w_id" + CUSTOMER,
                warehouse,
                district,
                customer);
        int order = number(
                "UPDATE district SET d_next_o_id = d_next_o_id + 1 WHERE d_w_id = $1 AND d_id = $2"
                        + " RETURNING d_next_o_id - 1, d_tax",
                warehouse,
                district);
        int allLocal = lines.stream().allMatch(line -> line.supplier() == warehouse) ? 1 : 0;
        client.count(
                "INSERT INTO orders VALUES ($1, $2, $3, $4, $5, NULL, $6, $7)",
                warehouse,
                district,
                order,
                customer,
                now(),
                lines.size(),
                allLocal);
        client.count("INSERT INTO new_order VALUES ($1, $2, $3)", warehouse, district, order);
        for (int i = 0; i < lines.size(); i++) {
            TpccInput.Line line = lines.get(i);
            List<List<@Nullable String>> item =
                    client.query("SELECT i_price, i_name, i_data FROM item WHERE i_id = $1", line.item());
            if (item.isEmpty()) {
                return false;
            }
            int quantity = line.quantity();
            int remote = line.supplier() == warehouse ? 0 : 1;
            String label = first(
                    TAKE_STOCK.get(district - 1), quantity, quantity, quantity, remote, line.supplier(), line.item());
            BigDecimal amount = new BigDecimal(item.getFirst().getFirst()).multiply(BigDecimal.valueOf(quantity));
            client.count(
                    "INSERT INTO order_line VALUES ($1, $2, $3, $4, $5, $6, NULL, $7, $8, $9)",
                    warehouse,
                    district,
                    order,
                    i + 1,
                    line.item(),
                    line.supplier(),
                    quantity,
                    amount,
                    label);
        }
        return true;
    }

    @Override
    public void payment() throws SQLException {
        int district = input.between(1, 10);
        int payersWarehouse = input.warehouseOrRemote(15);
        int payersDistrict = payersWarehouse == warehouse ? district : input.between(1, 10);
        BigDecimal amount = BigDecimal.valueOf(input.between(100, 500_000), 2);
        String names = first(
                        "UPDATE warehouse SET w_ytd = w_ytd + $1 WHERE w_id = $2"
                                + " RETURNING w_name, w_street_1, w_street_2, w_city, w_state, w_zip",
                        amount,
                        warehouse)
                + "    "
                + first(
                        "UPDATE district SET d_ytd = d_ytd + $1 WHERE d_w_id = $2 AND d_id = $3"
                                + " RETURNING d_name, d_street_1, d_street_2, d_city, d_state, d_zip",
                        amount,
                        warehouse,
                        district);
        int customer = customer(payersWarehouse, payersDistrict);
        String credit = first("""
                UPDATE customer SET c_balance = c_balance - $1, c_ytd_payment = c_ytd_payment + $2,
                    c_payment_cnt = c_payment_cnt + 1
                WHERE c_w_id = $3 AND c_d_id = $4 AND c_id = $5
                RETURNING c_credit, c_first, c_middle, c_last, c_street_1, c_street_2, c_city, c_state, c_zip, c_phone,
                    c_since, c_credit_lim, c_discount, c_balance""", amount, amount, payersWarehouse, payersDistrict, customer);
        if (credit.equals("BC")) {
            String note = List.of(customer, payersDistrict, payersWarehouse, district, warehouse, amount)
                    .toString();
            first(
                    "UPDATE customer SET c_data = left($1 || c_data, 500) WHERE c_w_id = $2 AND c_d_id = $3 AND c_id = $4"
                            + " RETURNING left(c_data, 200)",
                    note,
                    payersWarehouse,
                    payersDistrict,
                    customer);
        }
        client.count(
                "INSERT INTO history VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
                warehouse,
                district,
                payersWarehouse,
                payersDistrict,
                customer,
                now(),
                amount,
                names);
    }

    @Override
    public void orderStatus() throws SQLException {
        int district = input.between(1, 10);
        int customer = customer(warehouse, district);
        first("SELECT c_balance, c_first, c_middle, c_last FROM customer" + CUSTOMER, warehouse, district, customer);
        int order = number(
                "SELECT o_id, o_entry_d, o_carrier_id FROM orders WHERE o_w_id = $1 AND o_d_id = $2 AND o_c_id = $3"
                        + " ORDER BY o_id DESC LIMIT 1",
                warehouse,
                district,
                customer);
        first(
                "SELECT ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_delivery_d FROM order_line" + LINES,
                warehouse,
                district,
                order);
    }

    @Override
    public void delivery() throws SQLException {
        int carrier = input.between(1, 10);
        for (int district = 1; district <= 10; district++) {
            List<List<@Nullable String>> oldest = client.query(
                    "SELECT no_o_id FROM new_order WHERE no_w_id = $1 AND no_d_id = $2 ORDER BY no_o_id LIMIT 1 FOR UPDATE",
                    warehouse,
                    district);
            if (oldest.isEmpty()) {
                continue;
            }
            int order = Integer.parseInt(String.valueOf(oldest.getFirst().getFirst()));
            client.count(
                    "DELETE FROM new_order WHERE no_w_id = $1 AND no_d_id = $2 AND no_o_id = $3",
                    warehouse,
                    district,
                    order);
            int customer = number(
                    "UPDATE orders SET o_carrier_id = $1 WHERE o_w_id = $2 AND o_d_id = $3 AND o_id = $4"
                            + " RETURNING o_c_id",
                    carrier,
                    warehouse,
                    district,
                    order);
            client.count(
                    "UPDATE order_line SET ol_delivery_d = $1 WHERE ol_w_id = $2 AND ol_d_id = $3 AND ol_o_id = $4",
                    now(),
                    warehouse,
                    district,
                    order);
            BigDecimal total =
                    new BigDecimal(first("SELECT sum(ol_amount) FROM order_line" + LINES, warehouse, district, order));
            client.count(
                    "UPDATE customer SET c_balance = c_balance + $1, c_delivery_cnt = c_delivery_cnt + 1"
                            + " WHERE c_w_id = $2 AND c_d_id = $3 AND c_id = $4",
                    total,
                    warehouse,
                    district,
                    customer);
        }
    }

    @Override
    public void stockLevel() throws SQLException {
        int district = input.ownDistrict();
        int next = number("SELECT d_next_o_id FROM district WHERE d_w_id = $1 AND d_id = $2", warehouse, district);
        first("""
                SELECT count(DISTINCT s_i_id) FROM order_line JOIN stock ON s_w_id = ol_w_id AND s_i_id = ol_i_id
                WHERE ol_w_id = $1 AND ol_d_id = $2 AND ol_o_id >= $3 AND ol_o_id < $4 AND s_quantity < $5""", warehouse, district, next - 20, next, input.between(10, 20));
    }

    /** A customer who gives a number, or the middle one of those with a last name. */
    private int customer(int ofWarehouse, int district) throws SQLException {
        if (input.percent(40)) {
            return input.customer();
        }
        List<List<@Nullable String>> namesakes = client.query(
                "SELECT c_id FROM customer WHERE c_w_id = $1 AND c_d_id = $2 AND c_last = $3 ORDER BY c_first",
                ofWarehouse,
                district,
                input.lastName());
        return Integer.parseInt(
                String.valueOf(namesakes.get((namesakes.size() - 1) / 2).getFirst()));
    }

    /** Reads all of a result that must have a row, and returns its first value. */
    private String first(String sql, Object... arguments) throws SQLException {
        List<List<@Nullable String>> rows = client.query(sql, arguments);
        if (rows.isEmpty()) {
            throw new Failure("no row came from " + sql);
        }
        return String.valueOf(rows.getFirst().getFirst());
    }

    private int number(String sql, Object... arguments) throws SQLException {
        return Integer.parseInt(first(sql, arguments));
    }

    private static LocalDateTime now() {
        return LocalDateTime.now(ZoneOffset.UTC);
    }
}
