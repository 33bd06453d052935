package io.howdah.coordinator.session.routine;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.Reach;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.routine.SettingUse;
import io.howdah.coordinator.routine.Signature;
import io.howdah.coordinator.routine.StoredTrigger;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.model.SqlError;
import io.howdah.sql.plpgsql.Program;
import io.howdah.sql.tree.OneKey;
import io.howdah.sql.tree.Relation;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says which routines and triggers keep to one key, and so can run on its worker as they are. */
final class KeyedRoutines {
    private static final Set<Reach.Trait> HARMLESS =
            Set.of(Reach.Trait.HANDLES_ERRORS, Reach.Trait.ASKS_CATALOG, Reach.Trait.VARIES);
    private static final String SEARCH_PATH = "search_path=";

    private final Host host;
    private final Memo memo;
    private final Function<Program, Program.Conflict> conflicts;

    /** The routines and triggers whose proofs are under way. Code that leads back to one has none. */
    private final Set<Long> proving = new HashSet<>();

    /** The SET clauses of the innermost of them that has any. */
    private List<String> settings = List.of();

    KeyedRoutines(Host host, Memo memo, Function<Program, Program.Conflict> conflicts) {
        this.host = host;
        this.memo = memo;
        this.conflicts = conflicts;
    }

    Optional<OneKey> prove(Signature routine) {
        boolean plain = routine.types().stream().noneMatch(type -> type.matches("any.*|record|refcursor"))
                && !routine.modes().contains("v")
                && !routine.declared().matches("(?s).* DEFAULT .*[(].*");
        return plain
                ? prove(routine.oid(), routine, (finder, program) -> finder.find(routine, program))
                : Optional.empty();
    }

    /** One that is deferred would run when the guard on its table is back. */
    boolean keepsToRow(StoredTrigger trigger) {
        Links links = host.transaction().links();
        if (trigger.key() == null
                || trigger.spansStatement()
                || trigger.deferrable()
                || trigger.readsDepth()
                || !new RoutineFacts(links)
                        .reach(trigger.conditions(), List.of())
                        .needsOnlyArguments()) {
            return false;
        }
        Signature function = Signature.of(links, Long.parseLong(trigger.function()));
        return trigger.isCompiledFilter()
                || prove(
                                trigger.oid(),
                                function,
                                (finder, program) -> finder.find(trigger, function, Objects.requireNonNull(program)))
                        .map(proof -> proof.group() == null || proof.group().id() == trigger.group())
                        .orElse(false);
    }

    private Optional<OneKey> prove(
            long subject, Signature routine, BiFunction<KeyFinder, @Nullable Program, Optional<OneKey>> finding) {
        if (!routine.isSteppable() || !proving.add(subject)) {
            return Optional.empty();
        }
        List<String> outer = settings;
        settings = routine.settings().isEmpty() ? outer : routine.settings();
        try {
            return host.transaction()
                    .links()
                    .as(
                            routine.definer(),
                            () -> memo.under(settings)
                                    .get(
                                            "one key",
                                            subject,
                                            () -> isCandidate(routine) ? find(routine, finding) : Optional.empty()));
        } finally {
            settings = outer;
            proving.remove(subject);
        }
    }

    private boolean isCandidate(Signature routine) {
        Reach reach =
                new RoutineFacts(host.transaction().links()).reach(List.of(Long.toString(routine.oid())), List.of());
        return reach.catalogOnly().isEmpty()
                && HARMLESS.containsAll(reach.traits())
                && reach.settings().stream().allMatch(SettingUse.Read.class::isInstance)
                && routine.settings().stream().allMatch(setting -> setting.startsWith(SEARCH_PATH));
    }

    private Optional<OneKey> find(
            Signature routine, BiFunction<KeyFinder, @Nullable Program, Optional<OneKey>> finding) {
        Links links = host.transaction().links();
        Program program = routine.language().equals("sql") ? null : Program.parse(routine.body());
        Evaluator evaluator = new Evaluator(
                host,
                memo.under(settings),
                new Frame(null, routine, false, Set.of()),
                program == null ? Program.Conflict.USE_COLUMN : conflicts.apply(program));
        try {
            return NeutralQuery.analysing(links, () -> {
                        for (String path : routine.settings()) {
                            links.query(
                                    Server.CATALOG,
                                    "SELECT pg_catalog.set_config('search_path', $1, true)",
                                    path.substring(SEARCH_PATH.length()));
                        }
                        return finding.apply(new KeyFinder(evaluator), program);
                    })
                    .filter(proof -> covers(proof, routine));
        } catch (SqlError e) {
            // Stepping through it will meet the same error, if that part runs.
            links.cancellation().check();
            if (e.sqlState().matches("(08|40|53|57).*|55P03")) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** A cast or a domain may call a function that no statement shows. */
    private boolean covers(OneKey proof, Signature routine) {
        Set<String> proved = proof.tables().stream().map(Relation::name).collect(Collectors.toSet());
        return proved.containsAll(new RoutineFacts(host.transaction().links())
                .reachOfCalls(routine.body())
                .tables()
                .values());
    }
}
