package io.howdah.planner.segment;

import io.howdah.planner.plan.SentInput;
import io.howdah.planner.segment.CutFetches.Fetch;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes a statement's fetches smallest first, so that each can have the keys of those before it, and picks the keys to send. */
final class FetchOrder {
    /** Estimates are often this far too high, and keys that prove too many cost only their own stage. */
    private static final int DOUBT = 10;

    private final PlanDraft planning;
    private final OfferKeys offers;
    private final SegmentEstimates sizes;
    private final Set<Expr.Column> read;
    private final Map<Integer, Waiting> waiting = new LinkedHashMap<>();
    private final Map<Integer, Double> fetched = new HashMap<>();

    /** What has each alias's rows now. An expression that is used twice has them in two places. */
    private final Map<String, Set<From>> homes = new HashMap<>();

    private record Waiting(From.Moved input, Fetch fetch, String fence) {}

    /** @param fence the owner of the fenced view that reads it; or empty */
    record Next(From.Moved input, Fetch fetch, String fence, List<Keys> keys, double rows) {}

    record Keys(Hint.Keys hint, KeySource source, List<Expr> values, double rows) {}

    /** @param rest the statement, with inputs in place of its foreign tables */
    FetchOrder(
            PlanDraft planning, Statement rest, Map<Integer, Fetch> fetches, OfferKeys offers, SegmentEstimates sizes) {
        this.planning = planning;
        this.offers = offers;
        this.sizes = sizes;
        this.read = Contents.of(rest).columns();
        new Rewriter() {
            private String fence = "";

            @Override
            public Query.Cte cte(Query.Cte cte) {
                String outer = fence;
                fence = outer.isEmpty() ? planning.lending.fence(cte.name()) : outer;
                super.cte(cte);
                fence = outer;
                return cte;
            }

            @Override
            public From from(From from) {
                if (from instanceof From.Moved input && fetches.containsKey(input.id())) {
                    waiting.put(input.id(), new Waiting(input, fetches.get(input.id()), fence));
                }
                if (!(from instanceof From.Join)) {
                    Contents.aliases(from)
                            .forEach(alias -> homes.computeIfAbsent(alias, none -> new HashSet<>())
                                    .add(from));
                }
                return super.from(from);
            }
        }.statement(rest);
    }

    /** Null when none is left. The caller adds its stage before it asks again. */
    @Nullable
    Next next() {
        Next next = waiting.values().stream()
                .map(this::weigh)
                .min(Comparator.comparingDouble(Next::rows))
                .orElse(null);
        if (next != null) {
            waiting.remove(next.input.id());
            fetched.put(next.input.id(), next.rows);
            if (sizes.areKnown(next.input.source())) {
                planning.sizes.expect(next.input, next.rows);
            }
        }
        return next;
    }

    private Next weigh(Waiting candidate) {
        Fetch fetch = candidate.fetch;
        From from = fetch.rows().from();
        double all = sizes.rows(from, fetch.rows().where());
        double rows = Math.min(all, sizes.rows(fetch.query().apply(List.of(Expr.Text.TRUE))));
        List<Keys> usable = new ArrayList<>();
        for (Hint.Keys hint : hints(fetch.rows())) {
            Keys keys = keys(hint);
            if (keys != null) {
                usable.add(keys);
                rows = Math.min(rows, sizes.matching(all, from, hint.values(), keys.rows));
            }
        }
        return new Next(candidate.input, fetch, candidate.fence, usable, rows);
    }

    /** Those in its subqueries are for other fetches. */
    private static List<Hint.Keys> hints(RemoteFrom rows) {
        List<Hint.Keys> hints = new ArrayList<>();
        new Rewriter() {
            @Override
            public Expr expr(Expr expr) {
                if (Hint.of(expr) instanceof Hint.Keys hint) {
                    hints.add(hint);
                }
                return expr;
            }
        }.query(rows.select(List.of()));
        return hints;
    }

    /** Null if they are not to be had yet, or are surely too many. */
    private @Nullable Keys keys(Hint.Keys hint) {
        OfferKeys.Offer offer = offers.offer(hint);
        KeySource source = offer.source();
        if (!source.isForeign()) {
            LocatedFrom own = new LocatedFrom(source.from(), Locus.strewn()).filter(source.filters());
            double rows = planning.sizes.rows(own);
            rows = rows > SentInput.MOST_ROWS ? Math.min(rows, planning.sizes.groups(own, offer.keys())) : rows;
            return rows > DOUBT * SentInput.MOST_ROWS ? null : new Keys(hint, source, offer.keys(), rows);
        }
        Set<From> found = homes.getOrDefault(((From.Named) source.from()).alias(), Set.of());
        From home = found.size() == 1 ? found.iterator().next() : null;
        if (home == null
                || !read.containsAll(Contents.of(offer.keys()).columns())
                || Contents.of(home).moved().stream().anyMatch(input -> waiting.containsKey(input.id()))) {
            return null;
        }
        double rows = home instanceof From.Moved input
                ? Objects.requireNonNull(fetched.get(input.id()))
                : sizes.rows(source.from(), source.filters());
        if (sizes.areKnown(source.from())
                && Math.min(rows, sizes.groups(source.from(), offer.keys())) > DOUBT * SentInput.MOST_ROWS) {
            return null;
        }
        // A filter whose columns were not fetched has been applied already.
        List<Expr> filters = source.filters().stream()
                .filter(filter -> read.containsAll(Contents.of(filter).columns()))
                .toList();
        return new Keys(hint, new KeySource(home, filters), offer.keys(), rows);
    }
}
