package io.howdah.sql.tree;

import io.howdah.model.Quote;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.ClusterFigure.Subject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The one table of what users' statements get in place of PostgreSQL's own functions and catalogs. A view that uses one
 * of these is expanded, so {@code pg_stat_user_tables} and its kin need no line of their own. Howdah's functions for them
 * are in {@code R__figures.sql}, {@code R__statistics.sql}, {@code R__introspection.sql} and {@code R__processes.sql}.
 */
public final class StandIns {
    private static final String SUM = "sum(value::numeric)";

    /** For what one command does on every server. */
    private static final String MOST = "max(value::numeric)";

    private static final String LATEST = "max((value #>> '{}')::timestamptz)";

    /** A partitioned table has -1. */
    private static final String PAGES =
            "CASE WHEN min(value::numeric) < 0 THEN -1 ELSE least(sum(value::numeric), 2147483647) END";

    /** It is -1 until a server has analyzed its rows. Each does so in its own time, and until then counts its inserts. */
    private static final ClusterFigure TUPLES =
            new ClusterFigure(Subject.RELATION, ofClass("ARRAY[reltuples::float8, pg_stat_get_live_tuples(oid)]"), """
            CASE WHEN max(value[0]::numeric) < 0 THEN -1
                ELSE sum(value[(value[0]::numeric < 0)::integer]::numeric) END""");

    private static final List<StandIn> FIGURES = Stream.of(
                    ofRelations(SUM, "pg_%s_size", "relation table indexes total_relation"),
                    ofRelations(
                            SUM,
                            "pg_stat_get_%s",
                            "numscans live_tuples dead_tuples mod_since_analyze ins_since_vacuum"),
                    ofRelations(
                            SUM,
                            "pg_stat_get_tuples_%s",
                            "returned fetched inserted updated deleted hot_updated newpage_updated"),
                    ofRelations(SUM, "pg_stat_get_blocks_%s", "fetched hit"),
                    ofRelations(SUM, "pg_stat_get_total_%s_time", "vacuum autovacuum analyze autoanalyze"),
                    ofRelations(MOST, "pg_stat_get_%s_count", "vacuum autovacuum analyze autoanalyze"),
                    ofRelations(LATEST, "pg_stat_get_last_%s_time", "vacuum autovacuum analyze autoanalyze"),
                    ofRelations(LATEST, "pg_stat_get_%s", "lastscan"),
                    List.<StandIn>of(
                            size("pg_relation_size", 2, Subject.FORK, "$1, split_part($2, ' ', -1)"),
                            size("pg_database_size", 1, Subject.DATABASE, "current_database()"),
                            size("pg_tablespace_size", 1, Subject.TABLESPACE, "$2::name"),
                            new StandIn.FigureColumn("pg_class", "reltuples", TUPLES),
                            pages("relpages"),
                            pages("relallvisible"),
                            pages("relallfrozen")))
            .flatMap(List::stream)
            .toList();

    private static final List<StandIn> COLUMN_STATISTICS = List.of(new StandIn.OwnRows(
            "pg_stats",
            new ClusterFigure(
                    Subject.RELATION,
                    "howdah.column_statistics($1)",
                    "jsonb_agg(value) FILTER (WHERE value IS NOT NULL)")));

    private static final List<StandIn> SESSIONS = List.of(
            new StandIn.FactCall("pg_backend_pid", Fact.Of.PROCESS),
            new StandIn.OwnRows("pg_stat_activity", Fact.Of.SESSIONS),
            new StandIn.OwnRows("pg_stat_ssl", Fact.Of.SESSIONS),
            new StandIn.OwnRows("pg_stat_gssapi", Fact.Of.SESSIONS),
            new StandIn.OwnRows("pg_stat_replication", null),
            new StandIn.OwnRows("pg_locks", Fact.Of.LOCKS),
            new StandIn.OwnRows("pg_prepared_statements", Fact.Of.PREPARED),
            new StandIn.OwnRows("pg_cursors", Fact.Of.CURSORS),
            new StandIn.OwnCall("pg_blocking_pids", Fact.Of.SESSIONS),
            new StandIn.OwnCall("pg_isolation_test_session_is_blocked", Fact.Of.SESSIONS),
            new StandIn.OwnCall("pg_export_snapshot", null),
            new StandIn.OwnCall("pg_cancel_backend", Fact.Of.SESSIONS),
            new StandIn.OwnCall("pg_terminate_backend", Fact.Of.SESSIONS));

    /** Views of Howdah's own, in {@code R__usage.sql}. */
    private static final List<StandIn.OfCatalog> USAGE = List.of(
            new StandIn.OwnRows("stat_statements", Fact.Of.STATEMENTS),
            new StandIn.OwnRows("stat_tenants", Fact.Of.TENANTS));

    private static final List<StandIn> NOTIFICATIONS = List.of(
            new StandIn.OwnCall("pg_notify", Fact.Of.PROCESS),
            new StandIn.OwnCall("pg_listening_channels", Fact.Of.CHANNELS));

    /** What seals, guards and placements change in a relation's own row. */
    private static final List<StandIn> FLAGS = List.of(
            column("pg_class", "relrowsecurity", "(@relrowsecurity AND howdah.has_row_security(@oid, false))"),
            column("pg_class", "relforcerowsecurity", "(@relforcerowsecurity AND howdah.has_row_security(@oid, true))"),
            column("pg_class", "relhastriggers", "(@relhastriggers AND howdah.has_triggers(@oid))"),
            column("pg_class", "relispopulated", "(@relispopulated OR howdah.is_populated(@oid))"),
            new StandIn.OwnCall("row_security_active", null));

    private static final List<StandIn> DEFINITIONS = List.of(
            new StandIn.OwnCall("pg_get_viewdef", Fact.Of.DEFINITIONS),
            new StandIn.OwnCall("pg_get_ruledef", Fact.Of.DEFINITIONS),
            column("pg_views", "definition", "howdah.as_written(@definition)"),
            column(
                    "views",
                    "view_definition",
                    "howdah.as_written(@view_definition)::information_schema.character_data"));

    private static final List<StandIn> GUARDS = List.of(
            new StandIn.Rows("pg_trigger", "@tgname !~ '^howdah_'"),
            new StandIn.Rows("pg_policy", "@polname !~ '^howdah_'"),
            new StandIn.Rows("pg_policies", "@policyname !~ '^howdah_'"),
            new StandIn.Rows("pg_description", isUsers("@classoid", "@objoid")),
            new StandIn.Rows(
                    "pg_depend", isUsers("@classid", "@objid") + " AND " + isUsers("@refclassid", "@refobjid")));

    private static final List<StandIn> OWN_SCHEMAS = Stream.of(
                    outside(
                            "howdah.own_schemas()",
                            "pg_namespace.oid pg_class.relnamespace pg_type.typnamespace pg_proc.pronamespace"
                                    + " pg_constraint.connamespace pg_default_acl.defaclnamespace"),
                    outside(
                            "howdah.own_relations()",
                            "pg_attribute.attrelid pg_attrdef.adrelid pg_index.indrelid pg_rewrite.ev_class"
                                    + " pg_sequence.seqrelid pg_trigger.tgrelid pg_policy.polrelid"),
                    outside("howdah.own_aggregates()", "pg_aggregate.aggfnoid"),
                    // TOAST tables have a schema of their own.
                    List.<StandIn>of(
                            new StandIn.Rows("pg_class", "@relnamespace <> 99 OR @relowner <> howdah.own_role()")))
            .flatMap(List::stream)
            .toList();

    private static final List<StandIn> FOR_DUMPS = List.of(
            // pg_dump sets it if it is listed, and it would refuse the views through which Howdah reads its own tables.
            new StandIn.Rows("pg_settings", "@name <> 'restrict_nonsystem_relation_kind'"),
            // What prepare-server.sql revokes.
            column("pg_proc", "proacl", """
                    CASE WHEN @oid >= 16384 OR @proname NOT IN (
                        'pg_stat_get_activity', 'pg_stat_get_backend_activity', 'pg_cancel_backend', 'pg_terminate_backend')
                    THEN @proacl END"""));

    /** Howdah keeps some of a role's options itself, and adds memberships of its own. */
    private static final List<StandIn> ROLES = List.of(
            new StandIn.Rows("pg_roles", "@rolname <> 'howdah_roles'"),
            new StandIn.Rows(
                    "pg_auth_members",
                    "pg_catalog.pg_get_userbyid(@roleid) <> 'howdah_roles' AND @member <> howdah.own_role()"
                            + " AND (@grantor <> howdah.own_role() OR pg_catalog.pg_get_userbyid(@member) <> howdah.tokens_role())"),
            ofLogin("pg_roles", "oid", "rolconnlimit", "connection_limit"),
            ofLogin("pg_roles", "oid", "rolvaliduntil", "valid_until"),
            ofLogin("pg_roles", "oid", "rolcreatedb", "creates_databases"),
            ofLogin("pg_user", "usesysid", "valuntil", "valid_until"),
            ofLogin("pg_user", "usesysid", "usecreatedb", "creates_databases"),
            column("pg_roles", "rolconfig", "COALESCE(howdah.role_settings(@oid), @rolconfig)"),
            column("pg_user", "useconfig", "COALESCE(howdah.role_settings(@usesysid), @useconfig)"));

    private static final List<StandIn> TABLE = Stream.of(
                    FIGURES,
                    COLUMN_STATISTICS,
                    SESSIONS,
                    NOTIFICATIONS,
                    FLAGS,
                    DEFINITIONS,
                    GUARDS,
                    OWN_SCHEMAS,
                    FOR_DUMPS,
                    ROLES)
            .flatMap(List::stream)
            .toList();

    private static final Pattern SCHEMA_COLUMN = Pattern.compile("schemaname|schema_name|.*_schema");

    /** A regular expression of PostgreSQL's, for the text of a user's view that may use one. */
    public static final String IN_USERS_VIEW =
            words(Stream.concat(TABLE.stream(), USAGE.stream()).map(StandIns::word));

    /**
     * The same for a system view. One that would only show Howdah's schemas is not expanded, which keeps planning quick.
     * Its own rows are filtered instead.
     */
    public static final String IN_SYSTEM_VIEW = words(Stream.concat(
            Stream.concat(FIGURES.stream(), FLAGS.stream()).map(StandIns::word), Stream.of("pg_get_triggerdef")));

    /** For a system view that cannot be expanded, since it reads with its owner's rights what users may not. */
    public static final String PRIVATE = words(Stream.of("pg_authid", "pg_statistic", "pg_statistic_ext_data"));

    private StandIns() {}

    public static Optional<StandIn.OfCalls> of(Expr.Call call) {
        for (StandIn standIn : TABLE) {
            if (standIn instanceof StandIn.OfCalls calls
                    && call.is(calls.name())
                    && !(calls instanceof StandIn.FigureCall figure
                            && call.arguments().size() != figure.arguments())) {
                return Optional.of(calls);
            }
        }
        return Optional.empty();
    }

    public static List<StandIn.OfCatalog> of(Relation relation) {
        if (!relation.isSystem()) {
            return USAGE.stream()
                    .filter(view -> relation.sql().equals(Quote.name("howdah", view.catalog())))
                    .toList();
        }
        List<StandIn.OfCatalog> found = new ArrayList<>();
        for (StandIn standIn : TABLE) {
            if (standIn instanceof StandIn.OfCatalog catalog && relation.isSystem(catalog.catalog())) {
                found.add(catalog);
            }
        }
        relation.attributes().stream()
                .map(Relation.Attribute::name)
                .filter(SCHEMA_COLUMN.asMatchPredicate())
                .findFirst()
                .ifPresent(column -> found.add(new StandIn.Rows(
                        relation.name(),
                        "(@" + column
                                + " IN ('howdah', 'howdah_scratch', 'howdah_keys', 'howdah_views')) IS NOT TRUE")));
        return found;
    }

    /** Whether a statement that cannot be parsed may use one without which the catalog's answer would be wrong. */
    public static boolean mayBeIn(Tokens canonical) {
        return Stream.of(FIGURES, COLUMN_STATISTICS, SESSIONS)
                .flatMap(List::stream)
                .map(StandIns::word)
                .anyMatch(canonical::contains);
    }

    /** What any text that uses it has. */
    private static String word(StandIn standIn) {
        return switch (standIn) {
            case StandIn.OfCalls calls -> calls.name();
            case StandIn.OfColumn column when column.catalog().equals("pg_class") -> column.name();
            case StandIn.OfCatalog catalog -> catalog.catalog();
        };
    }

    private static String words(Stream<String> words) {
        return words.distinct().collect(Collectors.joining("|", "\\m(", ")\\M"));
    }

    private static StandIn column(String catalog, String name, String sql) {
        return new StandIn.OwnColumn(catalog, name, sql, null);
    }

    private static StandIn ofLogin(String catalog, String role, String name, String stored) {
        return column(
                catalog,
                name,
                "COALESCE((SELECT howdah_login.%s FROM howdah.login howdah_login WHERE howdah_login.role = @%s), @%s)"
                        .formatted(stored, role, name));
    }

    /** For each {@code catalog.column}, the rows in which that is none of these OIDs. */
    private static List<StandIn> outside(String oids, String columns) {
        return Stream.of(columns.split(" ", -1))
                .map(column -> column.split("[.]", -1))
                .<StandIn>map(names -> new StandIn.Rows(names[0], "@" + names[1] + " <> ALL (" + oids + ")"))
                .toList();
    }

    /** The function is spared the many rows of objects that come with PostgreSQL. */
    private static String isUsers(String catalog, String object) {
        return "(" + object + " < 16384 OR NOT howdah.is_own_object(" + catalog + ", " + object + "))";
    }

    /** Functions of one relation, with each of the words in turn in the pattern of their names. */
    private static List<StandIn> ofRelations(String whole, String pattern, String words) {
        return Stream.of(words.split(" ", -1))
                .map(word -> pattern.replace("%s", word))
                .<StandIn>map(name ->
                        new StandIn.FigureCall(name, 1, new ClusterFigure(Subject.RELATION, name + "($1)", whole)))
                .toList();
    }

    private static StandIn size(String name, int arguments, Subject subject, String onServer) {
        return new StandIn.FigureCall(name, arguments, new ClusterFigure(subject, name + "(" + onServer + ")", SUM));
    }

    private static StandIn pages(String column) {
        return new StandIn.FigureColumn(
                "pg_class", column, new ClusterFigure(Subject.RELATION, ofClass(column), PAGES));
    }

    private static String ofClass(String value) {
        return "(SELECT " + value + " FROM pg_class WHERE oid = $1)";
    }
}
