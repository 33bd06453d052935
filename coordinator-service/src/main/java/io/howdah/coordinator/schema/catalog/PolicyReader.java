package io.howdah.coordinator.schema.catalog;

import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.sql.tree.Access;
import io.howdah.sql.tree.Relation;
import java.util.Optional;

/** Reads the condition that row security puts on a table's rows, combined as PostgreSQL combines it. */
final class PolicyReader {
    /** Until an upgrade has ended, a seal may pass for the user's own row security. */
    private static final String CONDITION = """
            SELECT '(' || string_agg(qual, ' OR ' ORDER BY polname) FILTER (WHERE polpermissive) || ')'
                || coalesce(string_agg(' AND ' || qual, '' ORDER BY polname) FILTER (WHERE NOT polpermissive), '')
            FROM pg_policy, concat('(', pg_get_expr(polqual, polrelid), ')') qual
            WHERE polrelid = to_regclass($1) AND polqual IS NOT NULL AND NOT starts_with(polname, 'howdah_')
              AND polcmd::text IN ('*', $3::text)
              AND EXISTS (SELECT FROM unnest(polroles) role WHERE CASE role WHEN 0 THEN true ELSE pg_has_role($2::name, role, 'USAGE') END)
              AND NOT EXISTS (SELECT FROM howdah.stale_restrictions)
            """;

    private PolicyReader() {}

    /** For a table whose policies apply where the statement has it. */
    static Optional<String> read(Links links, Relation table, Relation.Operation operation) {
        Access access = table.access();
        String role = access.rights().isEmpty() ? access.role() : access.rights();
        String command = switch (operation) {
            case UPDATE -> "w";
            case DELETE -> "d";
            default -> "r";
        };
        return links.as(
                access.owner(),
                () -> Optional.ofNullable(NeutralQuery.row(links, CONDITION, table.sql(), role, command)
                                .nullable(0))
                        .map(condition -> Canonical.of(links, "SELECT FROM " + table.sql() + " WHERE " + condition)));
    }
}
