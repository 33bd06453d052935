package io.howdah.coordinator.execution.stage;

import com.google.common.collect.Sets;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.result.ServerNotice;
import io.howdah.coordinator.routine.Signature;
import io.howdah.coordinator.routine.Stepper;
import io.howdah.coordinator.routine.Twin;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Row;
import io.howdah.model.Spool;
import io.howdah.model.SqlError;
import io.howdah.planner.plan.Stage;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import io.howdah.sql.tree.Routine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Runs a stage on the catalog that calls functions which need the cluster. The catalog cannot call back, so the stage is
 * tried with a {@link Twin} for each function, and undone. The coordinator makes the calls that the twins asked for, and
 * tries again with the answers, until a try asks for none. If any call is volatile, all are made that way and in order, so that each
 * try is like the one before.
 */
final class CallingStage {
    private static final int MOST_QUESTIONS = 10_000;

    private final PlanRun run;
    private final Links links;
    private final Stepper stepper;
    private final Stage.Calls calls;
    private final Stepper.Caller caller;
    private final List<Op> twins = new ArrayList<>();
    private final Map<String, List<Signature>> overloads = new HashMap<>();
    private final Map<String, String> twinNames = new HashMap<>();
    private final Map<Long, Callee> callees = new HashMap<>();
    private final Map<String, List<@Nullable String>> answers = new HashMap<>();

    /** The errors of calls that were only guessed at, by key. */
    private final Map<String, SqlError> failures = new HashMap<>();

    /** The functions that PostgreSQL has really called. */
    private final Set<Long> needed = new HashSet<>();

    private int callsInOrder;
    private long characters;

    private record Callee(Routine routine, Signature signature) {}

    /** Opens the stage's cursor. */
    interface Opener {
        Op open(UnaryOperator<String> withTwins);
    }

    CallingStage(PlanRun run, Stage.Calls calls, Stepper.Caller caller) {
        this.run = run;
        this.links = run.transaction().links();
        this.stepper = run.stepper();
        this.calls = calls;
        this.caller = caller;
        for (Routine routine : calls.routines()) {
            List<Signature> all = stepper.overloads(routine);
            all.forEach(each -> callees.put(each.oid(), new Callee(routine, each)));
            overloads.put(routine.sql(), all);
        }
    }

    /** The caller must close the rows. */
    Spool run(int cursor, Opener opener) {
        Op open = opener.open(this::withTwins);
        Map<String, String> settings = Map.copyOf(links.session().settings());
        while (true) {
            run.transaction().endInnerStatement();
            List<ServerNotice> notices = new ArrayList<>();
            Spool rows = new Spool();
            SqlError failure = tryOnce(cursor, List.of(open), notices, rows);
            List<Twin.Question> questions = notices.stream()
                    .filter(notice -> notice.fields().sqlState().equals(Twin.ASKS))
                    .map(Twin.Question::of)
                    .toList();
            if (questions.isEmpty()) {
                notices.forEach(links.session().activity()::notice);
                if (failure == null && isAlikeUnder(settings, cursor, open, rows)) {
                    return rows;
                }
            }
            rows.close();
            if (failure == null && questions.isEmpty()) {
                throw unrepeatable();
            }
            // Any other error may have come of a NULL that stood for an answer.
            if (failure != null && (questions.isEmpty() || failure.sqlState().matches("(08|40|53|57).*"))) {
                throw failure;
            }
            answer(questions);
        }
    }

    /** PostgreSQL would have computed a part of the rows before a call changed a setting. */
    private boolean isAlikeUnder(Map<String, String> earlier, int cursor, Op open, Spool rows) {
        Map<String, String> now = links.session().settings();
        List<Op> steps = new ArrayList<>();
        for (String name : Sets.union(earlier.keySet(), now.keySet())) {
            if (!Objects.equals(earlier.get(name), now.get(name))) {
                steps.add(Op.prepared("SELECT pg_catalog.set_config($1, $2, true)", name, earlier.get(name)));
            }
        }
        if (steps.isEmpty()) {
            return true;
        }
        steps.add(open);
        try (Spool other = new Spool()) {
            return tryOnce(cursor, steps, new ArrayList<>(), other) == null
                    && digest(rows).equals(digest(other));
        }
    }

    private static HashCode digest(Spool rows) {
        Hasher hasher = Hashing.sha256().newHasher();
        rows.forEach(batch -> Row.decode(batch).forEach(row -> hasher.putUnencodedChars(row.toString())));
        return hasher.hash();
    }

    private static SqlError unrepeatable() {
        return SqlError.unsupported(
                "a function that needs the cluster changes what the rest of its statement reads",
                "Call it in a statement of its own.");
    }

    private @Nullable SqlError tryOnce(int cursor, List<Op> opening, List<ServerNotice> notices, Spool rows) {
        // Guesses double, so that those which PostgreSQL never needs cost no more than the rest.
        int questions = calls.isVolatile()
                ? (calls.independent() ? MOST_QUESTIONS : 1)
                : Math.clamp(answers.size(), 1, MOST_QUESTIONS);
        List<Op> steps = new ArrayList<>(
                List.of(Twin.prime(JsonMapper.shared().writeValueAsString(answers), calls.isVolatile(), questions)));
        links.session().noteCompiled(twins.size());
        steps.addAll(twins);
        steps.addAll(opening);
        steps.add(Op.fetch(cursor));
        try {
            boolean madeAll = links.inspect(notices::add, () -> {
                for (Answer batch = links.call(Server.CATALOG, steps);
                        ;
                        batch = links.call(Server.CATALOG, List.of(Op.fetch(cursor)))) {
                    if (batch.batch().count() > 0) {
                        rows.add(batch.batch());
                    }
                    if (batch.done()) {
                        return callsInOrder == 0 || Twin.callsMade(links) >= callsInOrder;
                    }
                }
            });
            return madeAll ? null : unrepeatable();
        } catch (SqlError e) {
            links.tidyLater(Server.CATALOG, Op.close(cursor));
            return e;
        }
    }

    /** The first is certain. The others were asked with NULL for the answers before them. */
    private void answer(List<Twin.Question> questions) {
        for (int i = 0; i < questions.size(); i++) {
            Twin.Question question = questions.get(i);
            Callee callee = Objects.requireNonNull(callees.get(question.routine()));
            boolean certain = i == 0 || (calls.isVolatile() && calls.independent());
            if (calls.isVolatile() && certain) {
                if (callee.routine.reach().isVolatile()) {
                    run.tally().called(callee.routine.stepped());
                }
                keep(Integer.toString(++callsInOrder), question, call(callee, question));
            } else if (calls.isVolatile() || (!certain && !needed.contains(question.routine()))) {
                return;
            } else if (certain && failures.containsKey(question.key())) {
                throw Objects.requireNonNull(failures.get(question.key()));
            } else if (!answers.containsKey(question.key()) && !failures.containsKey(question.key())) {
                needed.add(question.routine());
                answerStable(callee, question, certain);
            }
        }
    }

    private void answerStable(Callee callee, Twin.Question question, boolean certain) {
        try {
            keep(
                    question.key(),
                    question,
                    certain ? call(callee, question) : stepper.attempt(() -> call(callee, question)));
        } catch (SqlError e) {
            links.cancellation().check();
            if (certain) {
                throw e;
            }
            failures.put(question.key(), e);
        }
    }

    private @Nullable String call(Callee callee, Twin.Question question) {
        return run.<@Nullable String>calling(() -> stepper.call(callee.routine, callee.signature, question, caller));
    }

    private void keep(String place, Twin.Question question, @Nullable String answer) {
        characters += question.key().length() + (answer == null ? 0 : answer.length());
        if (characters > Stepper.MOST_CHARACTERS) {
            throw Stepper.tooMuch();
        }
        answers.put(place, Arrays.asList(question.key(), answer));
    }

    private String withTwins(String sql) {
        Tokens tokens = new Tokens(sql);
        StringBuilder changed = new StringBuilder();
        int copied = 0;
        for (int i = 0; i < tokens.size(); i++) {
            int open = Syntax.afterName(tokens, i);
            String name = tokens.is(open, "(") && !tokens.isAny(i - 1, ".", "::", "as") ? Syntax.name(tokens, i) : "";
            List<Signature> all = overloads.get(name);
            if (all != null && tokens.start(i) >= copied) {
                Optional<String> inline = inline(all, tokens, open);
                changed.append(sql, copied, tokens.start(i)).append(inline.orElseGet(() -> twin(name, all)));
                copied = inline.isPresent() ? tokens.end(tokens.skip(open) - 1) : tokens.start(open);
            }
        }
        return changed.append(sql, copied, sql.length()).toString();
    }

    /** An input of the stage may stand among the arguments, and so end this stretch of its text. */
    private Optional<String> inline(List<Signature> all, Tokens tokens, int open) {
        int depth = 0;
        int close = open;
        do {
            depth += tokens.is(close, "(") ? 1 : tokens.is(close, ")") ? -1 : 0;
        } while (depth > 0 && ++close < tokens.size());
        if (depth > 0 || tokens.find(open + 1, close, "=>") < close) {
            return Optional.empty();
        }
        return Twin.inline(
                all,
                tokens.split(open + 1, close).stream()
                        .map(argument -> withTwins(tokens.text(argument.from(), argument.to())))
                        .toList());
    }

    private String twin(String routine, List<Signature> all) {
        return twinNames.computeIfAbsent(routine, unknown -> {
            String name = Twin.name(links, twins.size());
            twins.addAll(Twin.create(all, name));
            return name;
        });
    }
}
