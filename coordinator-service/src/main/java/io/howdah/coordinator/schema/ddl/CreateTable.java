package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.ddl.SchemaStatements.Queries;
import io.howdah.coordinator.schema.placement.Distribution;
import io.howdah.coordinator.schema.placement.Placer;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.TypedValues;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.Syntax;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** CREATE TABLE with its DISTRIBUTED clause, CREATE TABLE AS and SELECT INTO. */
final class CreateTable {
    private final Transaction transaction;
    private final Links links;
    private final Tokens statement;
    private final NewRelation relation;
    private final Optional<Distribution> distribution;

    CreateTable(Transaction transaction, Tokens written) {
        this.transaction = transaction;
        this.links = transaction.links();
        DistributedClause clause = DistributedClause.of(written);
        this.statement = clause.rest();
        this.distribution = clause.distribution();
        this.relation = new NewRelation(statement);
    }

    /** The CREATE TABLE AS that means the same as a SELECT INTO. */
    static Tokens fromSelectInto(Tokens query) {
        int into = Classifier.intoClause(query);
        int at = into + 1;
        while (query.isAny(at, "global", "local", "temp", "temporary", "unlogged")
                && query.isName(at + 1)
                && !query.is(at + 1, "from")) {
            at++;
        }
        int name = Syntax.after(query, at, "table");
        int end = Syntax.afterName(query, name);
        return new Tokens("CREATE %s TABLE %s AS %s"
                .formatted(query.text(into + 1, at), query.text(name, end), Syntax.without(query, into, end)));
    }

    Result run(TypedValues parameters, Queries planned) {
        Optional<DefaultPlacement> byDefault = distribution.isPresent()
                ? Optional.empty()
                : Optional.of(DefaultPlacement.of(links)).filter(placement -> !placement.isLocal());
        if (!relation.hasQuery() && distribution.isEmpty() && byDefault.isEmpty()) {
            PlainDdl.run(transaction, statement);
            return Result.none();
        }
        boolean existed = relation.find(links).isPresent();
        if (relation.hasQuery()) {
            createFromQuery(parameters, existed);
        } else {
            PlainDdl.run(transaction, statement);
        }
        if (existed) {
            return Result.none();
        }
        Table table = relation.find(links).orElseThrow();
        distribution.ifPresent(wanted -> new Placer(transaction).distribute(table, wanted));
        byDefault.ifPresent(placement -> placement.apply(transaction, table));
        return relation.hasQuery() && relation.withData()
                ? Result.count(fill(table, parameters, planned))
                : Result.none();
    }

    /** The workers get the columns without the query, which may use parameters and temporary tables. */
    private void createFromQuery(TypedValues parameters, boolean existed) {
        SchemaChange change = new SchemaChange(transaction, new Tokens(relation.head()));
        links.call(Server.CATALOG, List.of(Op.query(parameters.forCatalog(relation.withNoData()))));
        Table table = relation.find(links).orElseThrow();
        if (table.temporary()) {
            TemporaryObjects.changed(transaction);
        } else if (!existed) {
            String columns = NewRelation.columns(links, table).stream()
                    .map(column -> "NULL::" + column.type() + column.collation() + " AS " + column.name())
                    .collect(Collectors.joining(", "));
            change.finish(List.of(relation.head() + " SELECT " + columns + " WITH NO DATA"));
        }
    }

    private long fill(Table table, TypedValues parameters, Queries planned) {
        if (!Syntax.names(new Tokens(relation.query())).contains(table.label())) {
            return insert(table, parameters, planned);
        }
        // The query may mean another table of that name, which the new one would hide.
        Table hidden = rename(table, "howdah_new_" + table.oid());
        long count = insert(hidden, parameters, planned);
        rename(hidden, table.label());
        return count;
    }

    private long insert(Table table, TypedValues parameters, Queries planned) {
        try {
            return planned.run(NewRelation.insert(table.name(), relation.query()), parameters);
        } catch (SqlError e) {
            throw e.withPosition(0);
        }
    }

    private Table rename(Table table, String name) {
        String rename = "ALTER TABLE " + table.name() + " RENAME TO " + Quote.name(name);
        links.execute(Server.CATALOG, rename);
        if (!table.temporary()) {
            links.callAll(links.workers(), worker -> List.of(Op.execute(rename)));
        }
        return new Tables(links).require(table.oid());
    }
}
