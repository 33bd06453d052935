package io.howdah.sql.tree;

import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.Routine.Place;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** What a tree holds, at any depth but short of other stages. */
public final class Contents {
    private final Set<Column> columns = new LinkedHashSet<>();
    private final Set<String> defined = new HashSet<>();
    private final Set<String> referencedCtes = new HashSet<>();
    private final List<From.Table> tables = new ArrayList<>();
    private final List<From.Moved> moved = new ArrayList<>();
    private final List<Expr.Call> calls = new ArrayList<>();
    private final List<Query.Select> blocks = new ArrayList<>();
    private final List<Write> writes = new ArrayList<>();
    private final Set<Place> reaches = EnumSet.noneOf(Place.class);
    private boolean hasSubLink;
    private boolean callsReader;

    private final Rewriter collector = new Rewriter() {
        @Override
        public Expr expr(Expr expr) {
            switch (expr) {
                case Column column -> columns.add(column);
                case Expr.SubLink link -> hasSubLink = true;
                case Expr.CatalogOnly only -> {
                    reaches.add(only.reach());
                    callsReader |= only.reach() == Place.CATALOG
                            && !(only.value() instanceof Expr.Cast(Expr.Text name, String type));
                }
                case Expr.Call call -> {
                    calls.add(call);
                    reaches.add(call.routine().reach());
                    callsReader |= call.routine().reach() == Place.CATALOG;
                }
                default -> {}
            }
            super.expr(expr);
            return expr;
        }

        @Override
        public Query query(Query query) {
            if (query instanceof Query.Select select) {
                blocks.add(select);
            }
            return super.query(query);
        }

        @Override
        public From from(From from) {
            switch (from) {
                case From.Table table -> tables.add(table);
                case From.CteReference reference -> referencedCtes.add(reference.name());
                case From.Moved input -> moved.add(input);
                default -> {}
            }
            if (!(from instanceof From.Join)) {
                defined.addAll(aliases(from));
            }
            return super.from(from);
        }

        @Override
        public Query.Cte cte(Query.Cte cte) {
            defined.add(cte.name());
            return super.cte(cte);
        }

        @Override
        public Write write(Write write) {
            writes.add(write);
            Write.Target target = write.target();
            defined.addAll(
                    List.of(target.table().alias(), target.oldAlias(), target.newAlias(), Write.OnConflict.EXCLUDED));
            return super.write(write);
        }
    };

    private Contents() {}

    public static Contents of(Expr expr) {
        return of(List.of(expr));
    }

    public static Contents of(List<Expr> exprs) {
        Contents contents = new Contents();
        contents.collector.exprs(exprs);
        return contents;
    }

    public static Contents of(Statement statement) {
        Contents contents = new Contents();
        contents.collector.statement(statement);
        return contents;
    }

    public static Contents of(From from) {
        Contents contents = new Contents();
        contents.collector.from(from);
        return contents;
    }

    /** The items that this one joins, moved or not. Those inside its subqueries are not among them. */
    public static List<From.Named> leaves(From from) {
        return switch (from) {
            case From.Named named -> List.of(named);
            case From.Moved input -> leaves(input.source());
            case From.Join join -> {
                List<From.Named> leaves = new ArrayList<>(leaves(join.left()));
                leaves.addAll(leaves(join.right()));
                yield leaves;
            }
        };
    }

    /** The aliases that the item's columns go by. */
    public static Set<String> aliases(From from) {
        return leaves(from).stream().map(From.Named::alias).collect(Collectors.toSet());
    }

    public Set<Column> columns() {
        return columns;
    }

    /** The aliases and common table expressions that it uses and does not define. */
    public Set<String> free() {
        Set<String> free = new HashSet<>(referencedCtes);
        columns.forEach(column -> free.add(column.alias()));
        free.removeAll(defined);
        return free;
    }

    public boolean usesOuterColumns() {
        return columns.stream().anyMatch(column -> !defined.contains(column.alias()));
    }

    public boolean isCorrelated() {
        return !free().isEmpty();
    }

    public boolean uses(Collection<String> aliases) {
        return !Collections.disjoint(free(), aliases);
    }

    /** The tables that it reads. A write's own target is not among them. */
    public List<From.Table> tables() {
        return tables;
    }

    public List<From.Moved> moved() {
        return moved;
    }

    public List<Expr.Call> calls() {
        return calls;
    }

    public List<Query.Select> blocks() {
        return blocks;
    }

    public List<Write> writes() {
        return writes;
    }

    public boolean readsPlacedView() {
        return tables.stream().anyMatch(table -> table.relation().holdsView());
    }

    public boolean hasSubLink() {
        return hasSubLink;
    }

    public boolean has(Place reach) {
        return reaches.contains(reach);
    }

    /** Whether it reads rows at its statement's snapshot. Looking up a name, as for {@code nextval('s')}, takes none. */
    public boolean needsSnapshot() {
        return !tables.isEmpty() || callsReader || !keyed().isEmpty();
    }

    /** The proofs of the functions that are to run where their keys are. */
    public List<OneKey> keyed() {
        return calls.stream()
                .map(call -> call.routine().keyed())
                .filter(Objects::nonNull)
                .toList();
    }

    /** PostgreSQL's SERIALIZABLE takes no notice of reads of the system catalogs. */
    public boolean readsUsersRows() {
        return tables.stream().anyMatch(table -> !table.relation().isSystem())
                || calls.stream()
                        .map(Expr.Call::routine)
                        .anyMatch(routine -> routine.keyed() != null
                                || (routine.reach() == Place.CATALOG
                                        && routine.sql().matches("(?!howdah[.]).*[.].*")));
    }

    /** Whether it needs the catalog for more than to look a name up. */
    public boolean readsCatalog() {
        return callsReader;
    }

    public boolean hasSteppedCalls() {
        return calls.stream().anyMatch(call -> call.routine().stepped());
    }

    public boolean isVolatile() {
        return reaches.stream().anyMatch(Place::isVolatile);
    }

    public boolean needsCatalog() {
        return reaches.stream().anyMatch(Place::needsCatalog);
    }

    public boolean returnsSet() {
        return calls.stream().anyMatch(call -> call.routine().kind() == Routine.Kind.SET_RETURNING);
    }

    public boolean locksRows() {
        return blocks.stream().anyMatch(block -> !block.locks().isEmpty());
    }

    /** Whether any server can evaluate it from one row, as often as it likes. */
    public boolean isPlain() {
        return !hasSubLink && !needsCatalog() && !isVolatile() && !has(Place.KEYED);
    }

    /** Whether it has one value for the whole statement, which any server can work out. */
    public boolean isConstant() {
        return isPlain()
                && columns.isEmpty()
                && calls.stream()
                        .allMatch(call -> call.routine().kind() == Routine.Kind.SCALAR && call.window() == null);
    }
}
