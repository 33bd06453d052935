package io.howdah.coordinator.session.routine;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.cache.KeyProofs;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.routine.Signature;
import io.howdah.coordinator.routine.StoredTrigger;
import io.howdah.coordinator.routine.Twin;
import io.howdah.model.RecordText;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.plpgsql.Code;
import io.howdah.sql.plpgsql.Declared;
import io.howdah.sql.plpgsql.Program;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.tree.OneKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Goes through all of a routine's statements and expressions without running any, to prove that it keeps to {@link OneKey}.
 * Each input parameter has a mark as its value, which shows where a statement uses it.
 */
final class KeyFinder {
    private static final String MARK = "\0";

    private final Evaluator evaluator;
    private final KeyProofs proofs;
    private final Set<Variable> assigned = new HashSet<>();
    private OneKey found = OneKey.NO_ROWS;

    /** For a trigger, the field of NEW and OLD that has the mark. */
    private String key = "";

    /** What RETURN converts its value to, where that is known. */
    private @Nullable Type result;

    /** There is no proof. */
    private static final class Unproved extends RuntimeException {
        private static final long serialVersionUID = 1;

        Unproved() {
            super(null, null, false, false);
        }
    }

    KeyFinder(Evaluator evaluator) {
        this.evaluator = evaluator;
        this.proofs = new KeyProofs(evaluator.host.transaction());
    }

    /** The proof's parameter is 0 if it uses the key of NEW or OLD. */
    Optional<OneKey> find(StoredTrigger trigger, Signature signature, Program program) {
        Namespace scope = new Namespace(null, signature.name());
        Type table = evaluator.types.of(trigger.rowType());
        key = Objects.requireNonNull(trigger.key());
        String row = RecordText.of(table.knownFields().stream()
                .<@Nullable String>map(field -> field.name().equals(key) ? MARK + 0 : null)
                .toList());
        Map<String, @Nullable String> variables = new HashMap<>();
        List.of("name", "when", "level", "op", "relid", "relname", "table_name", "table_schema", "nargs", "argv")
                .forEach(name -> variables.put(name, null));
        new TriggerCall(0, variables, table.oid(), row, row, 0, Map.of(), "").declare(scope, evaluator.types);
        return walk(signature, program, scope)
                .filter(proof -> Stream.of("new", "old")
                        .noneMatch(name ->
                                assigned.contains(scope.require(List.of(name)).variable())));
    }

    /** @param program null for a routine in SQL */
    Optional<OneKey> find(Signature signature, @Nullable Program program) {
        Namespace scope = new Namespace(null, signature.name());
        List<Long> types = new ArrayList<>();
        signature
                .types()
                .forEach(type -> types.add(
                        evaluator.types.declared(Evaluator.tokens(type), scope).oid()));
        types.add(Type.VOID);
        result = signature.resultKind() == 'p'
                ? null
                : evaluator.types.declared(Evaluator.tokens(signature.result()), scope);
        List<@Nullable String> marks = new ArrayList<>();
        signature.inputs().forEach(input -> marks.add(null));
        Invocation call =
                new Invocation(evaluator, signature, new Twin.Question("", signature.oid(), marks, types, null));
        for (int i = 0; i < call.inputs.size(); i++) {
            Variable input = call.inputs.get(i);
            input.value = new Value(input.type, input.type.isRow() || input.type.namesObjects() ? null : MARK + i);
        }
        return walk(signature, program, call.scope)
                .filter(proof -> proof.parameter() >= 0 && !assigned.contains(call.inputs.get(proof.parameter())));
    }

    private Optional<OneKey> walk(Signature signature, @Nullable Program program, Namespace scope) {
        try {
            if (program == null) {
                SqlBody.statements(signature.body()).forEach(sql -> statement(Evaluator.tokens(sql), scope));
            } else {
                declare("found", evaluator.types.of(Type.BOOLEAN), scope);
                walk(program.main().code(), scope);
            }
            return Optional.of(found);
        } catch (Unproved e) {
            return Optional.empty();
        }
    }

    private void walk(List<Code.Line> lines, Namespace scope) {
        lines.forEach(line -> walk(line.code(), scope));
    }

    private void walk(Code code, Namespace scope) {
        switch (code) {
            case Code.Block block -> block(block, new Namespace(scope, block.label()));
            case Code.If(List<Code.Branch> branches, List<Code.Line> otherwise) -> {
                branches.forEach(branch -> branch(branch.condition(), branch.body(), scope));
                walk(otherwise, scope);
            }
            case Code.Case(Tokens subject, List<Code.Branch> branches, List<Code.Line> otherwise) -> {
                branches.forEach(branch -> branch(
                        subject == null
                                ? branch.condition()
                                : Evaluator.tokens("(" + subject.sql() + "\n) IN ("
                                        + branch.condition().sql() + "\n)"),
                        branch.body(),
                        scope));
                walk(otherwise == null ? List.of() : otherwise, scope);
            }
            case Code.Loop loop -> loop(loop, new Namespace(scope, loop.label()));
            case Code.Leave leave -> value(leave.condition(), scope);
            case Code.Return(Tokens value) -> convert(value, result, scope);
            case Code.ReturnNext(Tokens value) -> convert(value, result, scope);
            case Code.ReturnQuery(Code.Written(Tokens sql)) -> statement(sql, scope);
            case Code.Assign(List<String> name, Tokens path, Tokens value) -> {
                if (path.contains("(")) {
                    throw new Unproved();
                }
                Type type = statement(Evaluator.tokens("SELECT " + value.sql()), scope);
                assign(List.of(name), type.knownFields().getFirst().type(), scope);
            }
            case Code.Raise raise -> {
                raise.values().forEach(value -> value(value, scope));
                raise.options().forEach(option -> value(option.value(), scope));
            }
            case Code.Assert(Tokens condition, Tokens message) -> {
                value(condition, scope);
                value(message, scope);
            }
            case Code.Run(Code.Written(Tokens sql), List<List<String>> into, boolean strict) ->
                assign(into, statement(sql, scope), scope);
            case Code.Perform(Tokens query) -> statement(query, scope);
            case Code.Diagnostics get
            when get.items().stream().noneMatch(item -> item.name().equals("pg_routine_oid")) ->
                assign(Lists.transform(get.items(), Code.Item::target), evaluator.types.of(Type.TEXT), scope);
            case Code.Nothing nothing -> {}
            default -> throw new Unproved();
        }
    }

    private void block(Code.Block block, Namespace scope) {
        for (Declared declaration : block.declarations()) {
            switch (declaration) {
                case Declared.Alias alias ->
                    scope.declare(alias.name(), scope.require(alias.target()).variable());
                case Declared.Variable declared -> {
                    Type type = evaluator.types.declared(declared.type(), scope);
                    convert(declared.initial(), type, scope);
                    declare(declared.name(), type, scope);
                }
                case Declared.Cursor cursor -> throw new Unproved();
            }
        }
        walk(block.body(), scope);
        Namespace inside = new Namespace(scope, "");
        List.of("sqlstate", "sqlerrm").forEach(name -> declare(name, evaluator.types.of(Type.TEXT), inside));
        block.handlers().forEach(handler -> walk(handler.body(), inside));
    }

    private void loop(Code.Loop loop, Namespace scope) {
        switch (loop.head()) {
            case Code.Forever forever -> {}
            case Code.While(Tokens condition) -> value(condition, scope);
            case Code.Counting counting -> {
                value(counting.from(), scope);
                value(counting.to(), scope);
                value(counting.by(), scope);
                declare(counting.name(), evaluator.types.of(Type.INTEGER), scope);
            }
            case Code.Rows(List<List<String>> targets, Code.Written(Tokens sql)) ->
                assign(targets, statement(sql, scope), scope);
            case Code.Elements elements -> {
                value(elements.array(), scope);
                assign(elements.targets(), evaluator.types.of(Type.RECORD), scope);
            }
            default -> throw new Unproved();
        }
        walk(loop.body(), scope);
    }

    private void branch(Tokens condition, List<Code.Line> body, Namespace scope) {
        value(condition, scope);
        walk(body, scope);
    }

    private static void declare(String name, Type type, Namespace scope) {
        scope.declare(name, new Variable(name, type, false));
    }

    /** A record must get the same fields wherever it is assigned, since the statements that use it are read only once. */
    private void assign(List<List<String>> targets, Type row, Namespace scope) {
        for (int i = 0; i < targets.size(); i++) {
            Namespace.Found variable = scope.require(targets.get(i));
            Type into = variable.variable().value.type();
            for (String field : variable.fields()) {
                into = into.fields() == null || into.placeOf(field) < 0
                        ? into
                        : into.knownFields().get(into.placeOf(field)).type();
            }
            List<Type> given = parts(row);
            requireNoClock(into.isRow() ? given : given.subList(Math.min(i, given.size()), given.size()), into);
            if (variable.fields().isEmpty() || variable.fields().getFirst().equals(key)) {
                assigned.add(variable.variable());
            }
            if (variable.fields().isEmpty() && variable.variable().type.isRecord()) {
                List<Type.Field> before = variable.variable().value.type().fields();
                if (row.fields() == null || (before != null && !before.equals(row.fields()))) {
                    throw new Unproved();
                }
                variable.variable().value = new Value(row, null);
            }
        }
    }

    private void convert(@Nullable Tokens expression, @Nullable Type into, Namespace scope) {
        if (into == null || expression == null || expression.size() == 0) {
            value(expression, scope);
        } else {
            Type row = statement(Evaluator.tokens("SELECT " + expression.sql()), scope);
            requireNoClock(parts(row.knownFields().getFirst().type()), into);
        }
    }

    /** Text that becomes a time may be 'now', which a worker would read by its own clock. */
    private static void requireNoClock(List<Type> given, Type into) {
        Streams.forEachPair(given.stream(), parts(into).stream(), (from, to) -> {
            if (to.sql().matches("(date|time).*") && !from.sql().matches("(date|time).*")) {
                throw new Unproved();
            }
        });
    }

    private static List<Type> parts(Type type) {
        return type.fields() == null ? List.of(type) : Lists.transform(type.knownFields(), Type.Field::type);
    }

    private void value(@Nullable Tokens expression, Namespace scope) {
        if (expression != null && expression.size() > 1) {
            statement(Evaluator.tokens("SELECT " + expression.sql()), scope);
        }
    }

    /** Returns the type of its rows. */
    private Type statement(Tokens written, Namespace scope) {
        // Binding would replace it by its value.
        if (!(Classifier.classify(written) instanceof DataStatement) || written.contains("statement_timestamp")) {
            throw new Unproved();
        }
        Binder.Bound bound = evaluator.bind(written, scope);
        List<String> marks = bound.arguments().stream()
                .map(argument -> String.valueOf(argument.text().apply(new ResultColumn.Scalar("text"))))
                .toList();
        List<Integer> twins = IntStream.range(0, marks.size())
                .mapToObj(i -> marks.get(i).startsWith(MARK) ? marks.indexOf(marks.get(i)) : i)
                .toList();
        KeyProofs.Proved proved =
                proofs.of(Evaluator.tokens(bound.sql()), Lists.transform(bound.arguments(), Argument::type), twins);
        OneKey own = proved.proof().orElseThrow(Unproved::new);
        if (own.parameter() >= 0) {
            String mark = marks.get(own.parameter());
            if (!mark.startsWith(MARK)) {
                throw new Unproved();
            }
            own = own.by(Integer.parseInt(mark.substring(MARK.length())));
        }
        found = found.and(own).orElseThrow(Unproved::new);
        return evaluator.types.record(proved.columns());
    }
}
