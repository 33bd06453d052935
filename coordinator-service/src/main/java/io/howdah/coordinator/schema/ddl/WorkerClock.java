package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.ClockNames;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes functions, defaults, policies and checks on the workers tell the transaction's one time. A worker's own {@code now()} is when the
 * transaction reached it, so in the workers' copies each such call becomes one that reads the catalog's time.
 */
final class WorkerClock {
    /** For each that this transaction wrote: the statement that defines it, any quoted body, and what must come first. */
    private static final String DEFINITIONS = """
            SELECT pg_catalog.pg_get_functiondef(p.oid), p.prosrc, NULL
            FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = p.prolang
            WHERE p.oid >= 16384 AND l.lanname IN ('sql', 'plpgsql') AND p.provolatile <> 'i' AND howdah.is_own(p.xmin)
              AND pg_catalog.pg_has_role(p.proowner, 'USAGE')
            UNION ALL
            SELECT pg_catalog.format('ALTER TABLE ONLY %s ALTER %I SET DEFAULT %s',
                d.adrelid::pg_catalog.regclass, a.attname, pg_catalog.pg_get_expr(d.adbin, d.adrelid)), '', NULL
            FROM pg_catalog.pg_attrdef d JOIN pg_catalog.pg_attribute a ON a.attrelid = d.adrelid AND a.attnum = d.adnum
            WHERE a.attgenerated = '' AND howdah.is_own(d.xmin)
            UNION ALL
            SELECT pg_catalog.concat(pg_catalog.format('ALTER POLICY %I ON %s', polname, polrelid::pg_catalog.regclass),
                ' USING (' || pg_catalog.pg_get_expr(polqual, polrelid) || ')',
                ' WITH CHECK (' || pg_catalog.pg_get_expr(polwithcheck, polrelid) || ')'), '', NULL
            FROM pg_catalog.pg_policy p WHERE howdah.is_own(p.xmin)
            UNION ALL
            SELECT pg_catalog.format('ALTER %s ADD CONSTRAINT %I %s', owner, conname, pg_catalog.pg_get_constraintdef(c.oid)), '',
                pg_catalog.format('ALTER %s DROP CONSTRAINT %I', owner, conname)
            FROM pg_catalog.pg_constraint c, LATERAL (
                SELECT CASE conrelid WHEN 0 THEN 'DOMAIN ' || contypid::pg_catalog.regtype ELSE 'TABLE ' || conrelid::pg_catalog.regclass END) o (owner)
            WHERE contype = 'c' AND coninhcount = 0 AND c.oid >= 16384 AND howdah.is_own(c.xmin)
            """;

    private WorkerClock() {}

    static void install(Links links) {
        List<Server> workers = links.workers();
        List<Op> changes = new ArrayList<>();
        record Stored(
                String definition, String body, @Nullable String first) {}
        for (Stored row : Row.as(
                Stored.class, workers.isEmpty() ? List.of() : links.fixedQuery(workers.getFirst(), DEFINITIONS))) {
            String definition = rewrite(row.definition);
            int body = definition.lastIndexOf(row.body);
            definition =
                    definition.substring(0, body) + rewrite(row.body) + definition.substring(body + row.body.length());
            if (!definition.equals(row.definition)) {
                Stream.ofNullable(row.first).map(Op::execute).forEach(changes::add);
                changes.add(Op.execute(definition));
            }
        }
        if (!changes.isEmpty()) {
            // The body was checked when it was defined, or the user asked that it not be.
            changes.addFirst(Op.execute("SET LOCAL check_function_bodies = off"));
            links.callAll(workers, worker -> changes);
        }
    }

    private static String rewrite(String sql) {
        Tokens tokens = new Tokens(sql);
        StringBuilder rewritten = new StringBuilder();
        int copied = 0;
        for (int i = 0; i < tokens.size(); i++) {
            int first = ClockNames.isAt(tokens, i) && tokens.is(i + 1, "(") && tokens.matches(i - 2, "pg_catalog", ".")
                    ? i - 2
                    : i;
            if (ClockNames.isAt(tokens, i) && !tokens.isAny(first - 1, ".", "as")) {
                rewritten
                        .append(sql, copied, tokens.start(first))
                        .append("howdah.")
                        .append(Quote.name(tokens.name(i)));
                rewritten.append(tokens.is(i + 1, "(") ? "" : "()");
                copied = tokens.end(i);
            }
        }
        return rewritten.append(sql, copied, sql.length()).toString();
    }
}
