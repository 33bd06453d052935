package io.howdah.coordinator.execution.cache;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.schema.catalog.Canonical;
import io.howdah.coordinator.schema.catalog.NameBinding;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.coordinator.schema.catalog.SchemaFacts;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.ParameterizedSql;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Has the catalog describe a shape and make it canonical. That takes a transaction id, though it is all undone. */
final class Analyser {
    private static final int INTERVAL = 1186;

    /** {@code unnest} would spread a composite's fields, and {@code Quote.array} writes commas. */
    private static final String FIT_ARRAYS = """
            SELECT bool_and(t.typarray <> 0 AND t.typdelim = ',' AND base.typcategory NOT IN ('A', 'C', 'P'))
            FROM pg_type t JOIN pg_type base ON base.oid = pg_basetype(t.oid) WHERE t.oid = ANY ($1::oid[])
            """;

    private final Transaction transaction;
    private final Links links;
    private final ParameterizedSql shape;
    private final List<Integer> declared;

    /** @param canonical null if PostgreSQL cannot print the statement back */
    record Analysis(
            long version,
            List<ResultTypes.Type> types,
            List<ResultColumn> columns,
            @Nullable NameBinding binding,
            Canonical.@Nullable Analysed canonical,
            SchemaFacts learned) {}

    /** @param declared an OID for each of the shape's parameters, or 0 to have it inferred */
    Analyser(Transaction transaction, ParameterizedSql shape, List<Integer> declared) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.shape = shape;
        this.declared = declared;
    }

    /** @param shared whether the transaction sees the schema that all others do */
    Analysis run(LongFunction<SchemaFacts> facts, boolean shared) {
        // A block would keep the id to its end, and so hold back vacuum on the catalog.
        Analysis beside = shared && !transaction.isSingle()
                ? transaction.beside(other -> new Analyser(other, shape, declared).withoutWaiting(facts))
                : null;
        return beside != null && beside.version() == transaction.schema().expected()
                ? beside
                : NeutralQuery.analysing(links, () -> analyse(facts, shared));
    }

    /** Null if anything goes wrong. A lock that it would wait for may be held, or waited for, by the block itself. */
    private @Nullable Analysis withoutWaiting(LongFunction<SchemaFacts> facts) {
        try {
            Analysis analysis = NeutralQuery.analysing(links, () -> {
                links.later(Server.CATALOG, Op.execute("SET LOCAL lock_timeout = '1ms'"));
                return analyse(facts, true);
            });
            return links.inspect(transaction.schema()::read) == analysis.version() ? analysis : null;
        } catch (SqlError | PlanPreparer.Misshapen e) {
            return null;
        }
    }

    private Analysis analyse(LongFunction<SchemaFacts> facts, boolean shared) {
        SchemaFacts learned = new SchemaFacts();
        long version = transaction.schema().read();
        Answer described = describe();
        Map<Integer, ResultTypes.Type> names = ResultTypes.lookUp(links, described.parameterTypes());
        List<ResultTypes.Type> types = described.parameterTypes().stream()
                .map(oid -> Objects.requireNonNull(names.get(oid)))
                .toList();
        List<ResultColumn> columns = ResultTypes.columns(links, described.fields());
        Tokens tokens = new Tokens(shape.sql());
        NameBinding binding = shared ? NameBinding.of(links, tokens, facts.apply(version), learned) : null;
        Canonical.Analysed canonical = canonical(Respelling.of(tokens, types));
        boolean lasts = shared && canonical != null && !NameBinding.hasHiddenNames(tokens, new Tokens(canonical.sql()));
        return new Analysis(version, types, columns, lasts ? binding : null, canonical, learned);
    }

    /** This gives PostgreSQL's own errors, and the result's names and types. */
    private Answer describe() {
        Answer described;
        try {
            described = links.call(Server.CATALOG, List.of(Op.describe(shape.sql(), declared)));
        } catch (SqlError e) {
            throw shape.isAsWritten() || !PlanPreparer.isAboutText(e) ? e : new PlanPreparer.Misshapen();
        }
        List<Integer> types = described.parameterTypes();
        // An interval literal is read with its column's fields in mind, and a parameter is not.
        if (types.subList(declared.size() - shape.slots().size(), declared.size())
                .contains(INTERVAL)) {
            throw new PlanPreparer.Misshapen();
        }
        List<String> items = shape.lists().stream()
                .map(number -> Integer.toUnsignedString(types.get(number - 1)))
                .toList();
        if (!items.isEmpty()
                && !NeutralQuery.row(links, FIT_ARRAYS, Quote.array(items)).flag(0)) {
            throw new PlanPreparer.Misshapen();
        }
        return described;
    }

    private Canonical.@Nullable Analysed canonical(String statement) {
        try {
            return Canonical.last(links, statement);
        } catch (SqlError e) {
            if (!shape.isAsWritten() && PlanPreparer.isAboutText(e)) {
                throw new PlanPreparer.Misshapen();
            }
            // PostgreSQL has described it, so this is a limit of procedures and not of the statement.
            if (e.is(SqlState.FEATURE_NOT_SUPPORTED)) {
                return null;
            }
            throw e.withPosition(0);
        }
    }
}
