package io.howdah.coordinator.routine;

import io.howdah.coordinator.transaction.link.Links;
import io.howdah.sql.lexer.Tokens;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A function or a procedure, as the catalog has it.
 *
 * @param label its name and argument types, as an error's context has them
 * @param sql its quoted and qualified name
 * @param names those of all its parameters; none if none has a name
 * @param modes of all its parameters, as in {@code pg_proc}
 * @param declared its parameters, as CREATE FUNCTION takes them
 * @param returns what follows RETURNS; null for a procedure
 * @param resultKind {@code typtype} of its result, or of that one's base type
 * @param settings those of its SET clauses, each as {@code name=value}
 * @param borrowsRights whether it runs as a role that Howdah cannot act as
 * @param definer the role that it runs as; empty for its caller
 */
public record Signature(
        long oid,
        String name,
        String label,
        String sql,
        String language,
        char volatility,
        boolean strict,
        boolean returnsSet,
        List<String> names,
        List<String> modes,
        List<String> types,
        String declared,
        @Nullable String returns,
        String result,
        char resultKind,
        String body,
        List<String> settings,
        boolean securityDefiner,
        boolean borrowsRights,
        String definer,
        boolean mayExecute) {
    private static final String SELECT = """
            SELECT p.oid, proname, p.oid::regprocedure, format('%I.%I', nspname, proname), lanname, provolatile, proisstrict, proretset,
                proargnames, coalesce(proargmodes::text[], array_fill('i'::text, ARRAY[pronargs::integer])),
                ARRAY(SELECT format_type(type, -1) FROM unnest(coalesce(proallargtypes, proargtypes::oid[])) type),
                pg_get_function_arguments(p.oid), pg_get_function_result(p.oid), format_type(prorettype, -1),
                (SELECT typtype FROM pg_type WHERE oid = pg_basetype(prorettype)),
                coalesce(pg_get_function_sqlbody(p.oid), prosrc), proconfig, prosecdef,
                prosecdef AND howdah.actor(proowner) = '', CASE WHEN prosecdef THEN howdah.actor(proowner) ELSE '' END,
                has_function_privilege(p.oid, 'EXECUTE')
            FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace JOIN pg_language l ON l.oid = prolang
            WHERE\s""";

    private static final String NAMED = SELECT + """
            proname = $2::name AND prokind = $3::"char" AND CASE $1::text
                WHEN '' THEN pg_function_is_visible(p.oid)
                WHEN 'pg_temp' THEN n.oid = pg_my_temp_schema() ELSE nspname = $1::text END
            ORDER BY p.oid
            """;

    /** @param name as SQL spells it */
    public static List<Signature> ofFunctions(Links links, Tokens name) {
        return links.lookUp(
                Signature.class,
                NAMED,
                name.size() == 1 ? "pg_catalog" : name.name(0),
                name.name(name.size() - 1),
                "f");
    }

    public static Signature of(Links links, long oid) {
        return links.lookUp(Signature.class, SELECT + "p.oid = $1", Long.toString(oid))
                .getFirst();
    }

    /** Those that a CALL with this name may mean. */
    public static List<Signature> ofProcedures(Links links, Tokens name) {
        return links.lookUp(
                Signature.class,
                NAMED,
                name.size() == 1 ? "" : name.name(name.size() - 3),
                name.name(name.size() - 1),
                "p");
    }

    public boolean isSteppable() {
        return (language.equals("sql") || language.equals("plpgsql")) && !borrowsRights;
    }

    public boolean isProcedure() {
        return returns == null;
    }

    public boolean isVolatile() {
        return volatility == 'v';
    }

    /** Empty if it has none. */
    public String nameOf(int parameter) {
        return parameter < names.size() ? names.get(parameter) : "";
    }

    /** The places of the parameters that take a value, counted from 0. */
    public List<Integer> inputs() {
        return withMode("ibv");
    }

    public List<Integer> outputs() {
        return withMode("obt");
    }

    private List<Integer> withMode(String wanted) {
        return IntStream.range(0, modes.size())
                .filter(i -> wanted.contains(modes.get(i)))
                .boxed()
                .toList();
    }
}
