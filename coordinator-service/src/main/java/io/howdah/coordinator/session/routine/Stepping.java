package io.howdah.coordinator.session.routine;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.PreparedPlan;
import io.howdah.coordinator.execution.StalePlan;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.routine.Reach;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.routine.Signature;
import io.howdah.coordinator.routine.Stepper;
import io.howdah.coordinator.routine.StoredTrigger;
import io.howdah.coordinator.routine.Twin;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.transaction.Pins;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.RowBatch;
import io.howdah.model.RowWriter;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.route.CallPlanner;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.plpgsql.Code;
import io.howdah.sql.plpgsql.Program;
import io.howdah.sql.tree.OneKey;
import io.howdah.sql.tree.Routine;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One session's calls of routines that need the cluster: from a statement's stage, by CALL, or as a DO block. */
public final class Stepping implements Stepper {
    private static final int DEEPEST = 1000;

    /** A thread's stack holds many more, but each passes through the whole executor. */
    private static final int CALLS_ON_THREAD = 12;

    private static final String INVALID_TERMINATION = "2D000";

    private final Host host;
    private final Memo memo;
    private final Types types;
    private final KeyedRoutines keyed;
    private @Nullable Frame top;

    /** Whether the CALL or DO that is about to run stands in code that may end the transaction. */
    private boolean passesOn;

    public Stepping(Host host) {
        this.host = host;
        this.memo = new Memo(host);
        this.types = new Types(host, memo);
        this.keyed = new KeyedRoutines(host, memo, this::conflict);
    }

    @Override
    public List<Signature> overloads(Routine routine) {
        return memo.get(
                "functions",
                routine.sql(),
                () -> Signature.ofFunctions(host.transaction().links(), new Tokens(routine.sql())));
    }

    @Override
    public Optional<OneKey> oneKey(Routine routine) {
        List<Signature> all = overloads(routine);
        return all.size() == 1 ? keyed.prove(all.getFirst()) : Optional.empty();
    }

    @Override
    public boolean keepsToRow(StoredTrigger trigger) {
        return keyed.keepsToRow(trigger);
    }

    @Override
    public <T extends @Nullable Object> T attempt(Supplier<T> work) {
        return host.attempt(() -> Collections.singletonList(work.get())).getFirst();
    }

    @Override
    public @Nullable String call(Routine routine, Signature signature, Twin.Question question, Caller caller) {
        Transaction transaction = host.transaction();
        Pins before = transaction.inheritedPins();
        transaction.endInnerStatement();
        transaction.inherit(signature.isVolatile() ? null : caller.pins());
        try {
            return (routine.stepped() && signature.isSteppable()
                            ? step(new Frame(top, signature, false, caller.tables()), signature, question)
                            : leaveToCatalog(routine, signature, question))
                    .answer();
        } finally {
            transaction.inherit(before);
        }
    }

    /** @param givesRow whether what it returns is used */
    public @Nullable String fire(TriggerCall call, boolean givesRow) {
        Links links = host.transaction().links();
        host.transaction().endInnerStatement();
        Signature signature = memo.get("function", call.function(), () -> Signature.of(links, call.function()));
        Frame frame = new Frame(top, signature, false, Set.of(call.root()));
        frame.transitionTables = new TransitionTables(Map.copyOf(
                Maps.transformValues(call.transitionTables(), rows -> new Value(types.of(call.arrayType()), rows))));
        Twin.Question question = new Twin.Question("", signature.oid(), List.of(), List.of(Type.RECORD), null);
        Invocation invocation = step(frame, signature, question, scope -> call.declare(scope, types));
        return givesRow ? invocation.triggerRow(types.of(call.rowType())) : null;
    }

    public Memo memo() {
        return memo;
    }

    private Invocation step(Frame frame, Signature signature, Twin.Question question) {
        return step(frame, signature, question, scope -> {});
    }

    /** @param declarer adds to the parameters */
    private Invocation step(Frame frame, Signature signature, Twin.Question question, Consumer<Namespace> declarer) {
        return inFrame(
                frame,
                () -> host.transaction().links().as(signature.definer(), () -> {
                    Program program = signature.language().equals("sql") ? null : parse(signature.body());
                    Evaluator evaluator = new Evaluator(
                            host, memo, frame, program == null ? Program.Conflict.USE_COLUMN : conflict(program));
                    Invocation invocation = new Invocation(evaluator, signature, question);
                    declarer.accept(invocation.scope);
                    SetClauses.around(host, signature, () -> {
                        frame.requireExactText(host.transaction().links().session());
                        if (program == null) {
                            SqlBody.run(evaluator, signature, invocation);
                        } else {
                            new Interpreter(this, evaluator, signature.body(), invocation).run(program);
                        }
                    });
                    return invocation;
                }));
    }

    private Invocation leaveToCatalog(Routine routine, Signature signature, Twin.Question question) {
        Invocation invocation = new Invocation(
                new Evaluator(host, memo, new Frame(top, signature, false, Set.of()), Program.Conflict.USE_COLUMN),
                signature,
                question);
        List<Integer> inputs = signature.inputs();
        String sql = IntStream.range(0, inputs.size())
                .mapToObj(i -> (signature.modes().get(inputs.get(i)).equals("v") ? "VARIADIC " : "")
                        + Quote.literal(question.values().get(i)) + "::"
                        + types.of(question.types().get(inputs.get(i))).sql())
                .collect(Collectors.joining(", ", "SELECT " + signature.sql() + "(", ")"));
        Links links = host.transaction().links();
        if (routine.reach() == Routine.Place.SEQUENCE || routine.reach() == Routine.Place.VOLATILE) {
            links.query(Server.CATALOG, sql).forEach(row -> invocation.giveText(row.nullable(0)));
            return invocation;
        }
        try (Result result = host.runOnCatalog(new Tokens(sql))) {
            for (RowBatch batch = result.next(); batch != null; batch = result.next()) {
                Row.decode(batch).forEach(row -> invocation.giveText(row.nullable(0)));
            }
        }
        return invocation;
    }

    /** Runs a CALL or a DO. Returns null, and has done nothing, if the catalog can run it alone. */
    public @Nullable Result run(Tokens statement, List<Argument> arguments) {
        Transaction transaction = host.transaction();
        boolean mayCommit = top == null ? transaction.isSingle() : passesOn;
        passesOn = false;
        transaction.start();
        transaction.schema().read();
        SessionState session = transaction.links().session();
        session.runsCommand(false);
        try {
            return statement.is(0, "do") ? block(statement, mayCommit) : procedure(statement, arguments, mayCommit);
        } finally {
            session.runsCommand(true);
        }
    }

    private @Nullable Result procedure(Tokens statement, List<Argument> arguments, boolean mayCommit) {
        CallStatement call = new CallStatement(statement, host, memo);
        List<String> oids =
                call.candidates.stream().map(each -> Long.toString(each.oid())).toList();
        boolean steps = !oids.isEmpty()
                && call.candidates.stream().allMatch(Signature::isSteppable)
                && memo.get("steps", oids, () -> {
                    RoutineFacts facts = new RoutineFacts(host.transaction().links());
                    return steps(facts, facts.reach(oids, List.of()));
                });
        if (!steps) {
            return null;
        }
        List<ResultColumn> columns = call.describe(host, arguments).columns();
        Twin.Question question = call.resolve(host, types, arguments);
        Signature signature = call.candidates.stream()
                .filter(each -> each.oid() == question.routine())
                .findFirst()
                .orElseThrow();
        if (!signature.mayExecute()) {
            throw new SqlError(SqlState.INSUFFICIENT_PRIVILEGE, "permission denied for procedure " + signature.name());
        }
        Result whole = onWorker(signature, question, columns);
        if (whole != null) {
            return whole;
        }
        host.transaction().becomeCompound();
        Invocation invocation = step(new Frame(top, signature, mayCommit, Set.of()), signature, question);
        if (columns.isEmpty()) {
            return Result.none();
        }
        Conversions conversions = new Conversions(host, types);
        RowWriter row = new RowWriter();
        invocation
                .outputValues()
                .forEach(value -> row.text(conversions.shown(value).text()));
        return Result.of(columns, row.endRow().take());
    }

    /** Null, and nothing done, unless the procedure keeps to one key. */
    private @Nullable Result onWorker(Signature procedure, Twin.Question call, List<ResultColumn> columns) {
        long version = host.transaction().schema().expected();
        Optional<Plan> plan = memo.get(
                "call",
                procedure.oid(),
                () -> keyed.prove(procedure)
                        .map(proof -> CallPlanner.plan(
                                procedure.sql(), procedure.types(), procedure.inputs(), columns.size(), proof)));
        try {
            return plan.map(known -> host.run(new PreparedPlan(known, version, columns, List.of()), call.values()))
                    .orElse(null);
        } catch (StalePlan e) {
            return null;
        }
    }

    private @Nullable Result block(Tokens statement, boolean mayCommit) {
        int code = statement.is(1, "language") ? 3 : 1;
        int language = code == 3 ? 2 : 3;
        boolean inPlpgsql = statement.size() == 2
                || (statement.size() == 4
                        && statement.is(language - 1, "language")
                        && statement.isAny(language, "plpgsql", "'plpgsql'", "\"plpgsql\""));
        if (!inPlpgsql || !statement.isString(code)) {
            return null;
        }
        Links links = host.transaction().links();
        String source = statement.text(code).matches("(?s)[$'].*")
                ? statement.content(code)
                : links.query(Server.CATALOG, "SELECT " + statement.text(code))
                        .getFirst()
                        .text(0);
        RoutineFacts facts = new RoutineFacts(links);
        if (!steps(facts, facts.reachOfCode(source)) || !compiles(source)) {
            return null;
        }
        host.transaction().becomeCompound();
        Frame frame = new Frame(top, null, mayCommit, Set.of());
        return inFrame(frame, () -> {
            Program program = parse(source);
            new Interpreter(this, new Evaluator(host, memo, frame, conflict(program)), source, null).run(program);
            return Result.none();
        });
    }

    /** Dynamic SQL in a DO block or a procedure is often DDL. */
    private static boolean steps(RoutineFacts facts, Reach reach) {
        return reach.dynamic() || facts.needsCluster(reach);
    }

    /** If it does not, the catalog says why before it runs any of it. */
    private boolean compiles(String source) {
        Links links = host.transaction().links();
        links.session().noteCompiled(1);
        host.transaction().endInnerStatement();
        try {
            links.inspect(() -> links.call(
                    Server.CATALOG,
                    List.of(
                            Op.execute("SET LOCAL check_function_bodies = on"),
                            Op.execute("CREATE PROCEDURE " + Twin.name(links, 0) + "() LANGUAGE plpgsql AS "
                                    + Quote.literal(source)))));
            return true;
        } catch (SqlError e) {
            links.cancellation().check();
            return false;
        }
    }

    /** A CALL or a DO that stands in PL/pgSQL. */
    void callFromCode(Evaluator evaluator, Tokens written, Namespace outer) {
        Namespace scope = new Namespace(outer, "");
        Tokens statement = written.is(0, "do")
                ? written
                : new CallStatement(written, host, memo).withoutSubqueries(evaluator, scope);
        Code.Query call = new Code.Written(statement);
        List<String> columns = statement.is(0, "do")
                ? List.of()
                : evaluator.running(
                        Evaluator.described(statement.sql()),
                        () -> evaluator.columnsOf(evaluator.bind(statement, scope)));
        List<List<String>> targets =
                columns.isEmpty() ? List.of() : new CallStatement(statement, host, memo).targets(columns, scope);
        passesOn = evaluator.frame.mayCommit;
        try (Rows rows = evaluator.run(call, scope, 0)) {
            List<Value> values = rows.first();
            IntStream.range(0, targets.size()).forEach(i -> evaluator.assign(targets.get(i), values.get(i), scope));
        } finally {
            passesOn = false;
        }
    }

    void end(Code.End end) {
        Frame frame = Objects.requireNonNull(top);
        if (!frame.mayCommit) {
            throw new SqlError(INVALID_TERMINATION, "invalid transaction termination");
        }
        if (frame.isGuarded()) {
            throw new SqlError(
                    INVALID_TERMINATION,
                    "cannot " + (end.commits() ? "commit" : "roll back") + " while a subtransaction is active");
        }
        if (frame.isInLoopOverWrite()) {
            throw new SqlError(
                    SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                    "cannot perform transaction commands inside a cursor loop that is not read-only");
        }
        host.end(end.commits(), end.chains());
    }

    private static Program parse(String source) {
        return Memo.forEver("program", source, () -> Program.parse(source));
    }

    private Program.Conflict conflict(Program program) {
        String setting =
                host.transaction().links().session().settings().getOrDefault("plpgsql.variable_conflict", "error");
        return program.conflict().orElse(Program.Conflict.valueOf(Ascii.toUpperCase(setting)));
    }

    private <T> T inFrame(Frame frame, Supplier<T> work) {
        if (frame.depth > DEEPEST) {
            throw Raising.asPostgres(SqlState.STATEMENT_TOO_COMPLEX, "stack depth limit exceeded")
                    .withHint("At most " + DEEPEST
                            + " calls of functions that need the cluster can be under way at once.");
        }
        frame.requireExactText(host.transaction().links().session());
        top = frame;
        try {
            return frame.depth % CALLS_ON_THREAD == 0
                    ? CompletableFuture.supplyAsync(work, Thread::startVirtualThread)
                            .join()
                    : work.get();
        } catch (CompletionException e) {
            Throwables.throwIfUnchecked(Objects.requireNonNull(e.getCause()));
            throw e;
        } catch (SqlError e) {
            throw frame.located(e);
        } finally {
            top = frame.caller;
        }
    }
}
