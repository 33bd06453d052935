package io.howdah.planner;

import io.howdah.model.Placement;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.planner.plan.Plan;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.StandIns;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A statement that cannot be parsed still runs if it needs no worker. */
public final class UnreadStatements {
    /** It assumes that the statement may do anything. A seal stops it from reading a sharded table. */
    public static final Plan PLAN = Plan.onCatalog(Plan.Effects.ofUserCode(true));

    private UnreadStatements() {}

    static boolean needsWorkers(String canonical, Catalog catalog) {
        Tokens tokens = Tokens.caseSensitive(canonical);
        boolean writes = Stream.of("INSERT", "UPDATE", "DELETE", "MERGE").anyMatch(tokens::contains);
        return StandIns.mayBeIn(tokens)
                || IntStream.range(0, tokens.size())
                        .filter(i -> tokens.isName(i) && tokens.is(i + 1, ".") && tokens.isName(i + 2))
                        .mapToObj(i -> List.of(tokens.name(i), tokens.name(i + 2)))
                        .distinct()
                        .anyMatch(name -> needsWorkers(name.getFirst(), name.getLast(), writes, catalog));
    }

    private static boolean needsWorkers(String schema, String name, boolean writes, Catalog catalog) {
        try {
            Relation relation = catalog.relation(schema, name, "");
            return relation.view() != null
                    || !(relation.placement() instanceof Placement.Local
                            || (!writes && relation.placement() instanceof Placement.Reference));
        } catch (SqlError e) {
            // Most such pairs are an alias and a column.
            if (e.is(SqlState.UNDEFINED_TABLE)) {
                return false;
            }
            throw e;
        }
    }
}
