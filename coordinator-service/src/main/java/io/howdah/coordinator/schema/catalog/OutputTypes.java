package io.howdah.coordinator.schema.catalog;

import com.google.common.collect.Lists;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.model.Row;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Asks the catalog for the types of a query's outputs. The query is analysed, but neither planned nor run. */
final class OutputTypes {
    private OutputTypes() {}

    /**
     * Empty if a table could not hold one of them.
     *
     * @param mayClash whether two collations may meet in an output, which leaves it with none
     */
    static Optional<List<ValueType>> of(Links links, String query, int width, boolean mayClash) {
        String columns = each(width, "%s");
        if (mayClash) {
            // Only a view refuses such an output. Any expression around it would give it the default collation.
            String view = "CREATE TEMPORARY VIEW howdah_shape(" + columns + ") AS " + query;
            return Optional.of(types(RelationReader.attributes(links, List.of(view), "pg_temp.howdah_shape")));
        }
        // The join can add no row, and no column of it is left once constants are folded, so PostgreSQL removes it.
        // Unlike a view, this takes no transaction id and writes no log.
        String sql = """
                SELECT ARRAY[%s]::oid[], ARRAY[%s]::regcollation[]::oid[]
                FROM (SELECT) one LEFT JOIN (SELECT %s FROM (%s
                ) given (%s) GROUP BY ()) outputs (%5$s) ON false
                """.formatted(
                        each(width, "pg_typeof(howdah.null_like(%s, NULL))"),
                        each(width, "pg_collation_for(concat(howdah.null_like(%s, NULL)))"),
                        each(width, "any_value(%s)"),
                        query,
                        columns);
        Row row = NeutralQuery.row(links, sql);
        return Optional.of(types(RelationReader.storable(links, row.text(0), row.text(1))))
                .filter(types -> types.size() == width);
    }

    /** PostgreSQL checks privileges even on the tables of a join that it removes, so rows of NULLs take the place of some. */
    static Query withoutForbiddenTables(Query query) {
        return new Rewriter() {
            @Override
            public From from(From from) {
                if (!(from instanceof From.Table table)
                        || table.relation().access().granted().contains(Relation.Operation.SELECT)) {
                    return super.from(from);
                }
                List<Expr.Column> columns =
                        new ArrayList<>(Lists.transform(table.relation().attributes(), table::column));
                columns.add(new Expr.Column(table.alias(), "ctid", ValueType.TID));
                columns.add(new Expr.Column(table.alias(), "tableoid", new ValueType("oid", "", "", null, false)));
                return new From.Derived(
                        new Query.Select(Lists.transform(columns, OutputTypes::nullLike), null, List.of()),
                        table.alias(),
                        columns,
                        false);
            }
        }.query(query);
    }

    private static Expr nullLike(Expr.Column column) {
        ValueType type = Objects.requireNonNull(column.type());
        return new Expr.Text("(SELECT NULL::%s%s WHERE false)"
                .formatted(
                        type.domain().isEmpty() ? type.sql() : type.domain(),
                        type.collation().isEmpty() ? "" : " COLLATE " + type.collation()));
    }

    private static String each(int width, String pattern) {
        return IntStream.range(0, width)
                .mapToObj(i -> pattern.replace("%s", "c" + i))
                .collect(Collectors.joining(", "));
    }

    private static List<ValueType> types(List<Relation.Attribute> attributes) {
        return attributes.stream().map(Relation.Attribute::type).toList();
    }
}
