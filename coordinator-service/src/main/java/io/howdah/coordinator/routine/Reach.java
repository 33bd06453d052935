package io.howdah.coordinator.routine;

import com.google.common.collect.Sets;
import io.howdah.planner.route.SettingCalls;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What some code may get at, whatever volatility it claims. It errs on the side of too much.
 *
 * @param tables the distributed tables that it may use, by OID, with their names
 * @param roots the tables of any placement that it may use. A partition goes by its root's OID
 * @param written those of them that it may change
 * @param catalogOnly something that it does which is right only on the catalog
 */
public record Reach(
        Map<Long, String> tables,
        Set<Long> roots,
        Set<Long> written,
        Set<Trait> traits,
        Set<SettingUse> settings,
        Optional<String> catalogOnly) {
    public static final Reach NOTHING = new Reach(Map.of(), Set.of(), Set.of(), Set.of(), Set.of(), Optional.empty());

    public enum Trait {
        /** It runs SQL that is not in its text, and so may use any table. */
        DYNAMIC,
        HANDLES_ERRORS,
        READS_DRAWN_VALUE,
        READS_COMPUTED_SETTING,
        SETS_COMPUTED_SETTING,
        /** It runs DDL, or another command that every server must get. */
        DEFINES,
        ENDS_TRANSACTION,
        DRAWS,
        /** It calls {@code pg_trigger_depth()}, and no server knows how deep a stepped trigger is. */
        READS_DEPTH,
        /** It reads a cursor that other code has opened. */
        TAKES_CURSOR,
        /** It uses something whose value only the catalog has, such as the time, a sequence or a system catalog. */
        ASKS_CATALOG,
        /** It calls one of PostgreSQL's volatile functions, such as {@code random()}. */
        VARIES
    }

    static Reach of(Trait trait) {
        return new Reach(Map.of(), Set.of(), Set.of(), Set.of(trait), Set.of(), Optional.empty());
    }

    Reach and(Reach other) {
        Map<Long, String> both = new HashMap<>(tables);
        both.putAll(other.tables);
        return new Reach(
                both,
                Set.copyOf(Sets.union(roots, other.roots)),
                Set.copyOf(Sets.union(written, other.written)),
                Set.copyOf(Sets.union(traits, other.traits)),
                Set.copyOf(Sets.union(settings, other.settings)),
                catalogOnly.or(other::catalogOnly));
    }

    /** Without what the user has vouched for by declaring the code shard-local. */
    Reach vouchedFor() {
        return new Reach(
                Map.of(), roots, written, Sets.difference(traits, Set.of(Trait.DYNAMIC)), settings, catalogOnly);
    }

    /** Whether any server gives the same for the same arguments, and none is changed by it. */
    public boolean needsOnlyArguments() {
        return roots.isEmpty()
                && settings.isEmpty()
                && catalogOnly.isEmpty()
                && Set.of(Trait.HANDLES_ERRORS, Trait.VARIES).containsAll(traits);
    }

    /** Whether its arguments, the role and the settings that every server gets decide its value. */
    public boolean needsOnlySettings() {
        return roots.isEmpty()
                && settings.stream()
                        .allMatch(use -> use instanceof SettingUse.Read(String name) && SettingCalls.isCustom(name))
                && catalogOnly.isEmpty()
                && Set.of(Trait.HANDLES_ERRORS).containsAll(traits);
    }

    public boolean dynamic() {
        return traits.contains(Trait.DYNAMIC);
    }

    public boolean includes(long table, boolean partition) {
        return dynamic() || tables.containsKey(table) || (partition && !tables.isEmpty());
    }

    /** Why a worker cannot run the code, to follow its name in a message. */
    public Optional<String> hazard() {
        return catalogOnly
                .map(what -> "uses " + what)
                .or(() -> tables.values().stream()
                        .sorted()
                        .findFirst()
                        .map(table -> "may use distributed table \"" + table + "\""))
                .or(() -> dynamic() ? Optional.of("runs dynamic SQL") : Optional.empty());
    }

    public String remedy() {
        return catalogOnly.isPresent()
                ? "It would run on a worker. Do that in a statement of its own."
                : "It would see one worker's rows. If it touches only rows with the same distribution key, put that in"
                        + " a function and call declare_shard_local() on it.";
    }
}
