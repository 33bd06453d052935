package io.howdah.coordinator.session.routine;

import com.google.common.collect.Lists;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.Description;
import io.howdah.coordinator.result.ServerNotice;
import io.howdah.coordinator.routine.Signature;
import io.howdah.coordinator.routine.Twin;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.plpgsql.Program;
import io.howdah.sql.statement.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A CALL: which procedure it means, and with what. */
final class CallStatement {
    private final Tokens tokens;
    private final Memo memo;
    private final int open;
    private final List<Tokens.Range> arguments;

    /** Those that have its name. */
    final List<Signature> candidates;

    CallStatement(Tokens tokens, Host host, Memo memo) {
        this.tokens = tokens;
        this.memo = memo;
        this.open = Syntax.afterName(tokens, 1);
        boolean whole = open > 1 && tokens.is(open, "(") && tokens.skip(open) == tokens.size();
        this.arguments = whole ? tokens.split(open + 1, tokens.size() - 1) : List.of();
        String name = Syntax.name(tokens, 1);
        this.candidates = whole
                ? memo.get(
                        "procedures",
                        name,
                        () -> Signature.ofProcedures(host.transaction().links(), new Tokens(name)))
                : List.of();
    }

    /** A small integer needs no server to convert it. */
    private Value valueAs(Type type, Tokens.Range argument, Evaluator evaluator, Namespace parameters) {
        String sql = tokens.text(argument.from(), argument.to());
        Namespace.Found parameter = parameters.find(List.of(sql));
        Value given = parameter == null ? new Value(evaluator.types.of(Type.INTEGER), sql) : parameter.variable().value;
        boolean isInteger = given.type().sql().matches("smallint|integer|bigint")
                && String.valueOf(given.text()).matches("0|[1-9][0-9]{0,8}");
        if (isInteger && type.sql().matches("integer|bigint|numeric")) {
            return new Value(type, given.text());
        }
        evaluator.host.transaction().becomeCompound();
        return evaluator.unlocated(Evaluator.tokens("CAST(" + sql + " AS " + type.sql() + ")"), parameters);
    }

    /** Where the value of an argument starts. */
    private int valueOf(Tokens.Range argument) {
        int at = Syntax.after(tokens, argument.from(), "variadic");
        return tokens.isAny(at + 1, "=>", ":=") ? at + 2 : at;
    }

    /**
     * The same call, with variables in place of the arguments that would need a subquery, which CALL does not take.
     *
     * @param inside where those are declared
     */
    Tokens withoutSubqueries(Evaluator evaluator, Namespace inside) {
        StringBuilder sql = new StringBuilder();
        int copied = 0;
        for (Tokens.Range argument : arguments) {
            int from = valueOf(argument);
            Tokens value = Evaluator.tokens(tokens.text(from, argument.to()));
            if (value.contains("statement_timestamp")
                    || Mention.in(value, inside).stream()
                            .anyMatch(mention -> mention.found().fields().isEmpty()
                                    && mention.value().type().isRecord()
                                    && value.size() > 1)) {
                Value evaluated = evaluator.evaluate(value, inside);
                String name = "howdah_argument_" + from;
                inside.declare(name, new Variable(name, evaluated.type(), false)).value = evaluated;
                sql.append(tokens.sql(), copied, tokens.start(from)).append(name);
                copied = tokens.end(argument.to() - 1);
            }
        }
        return Evaluator.tokens(
                sql.append(tokens.sql(), copied, tokens.sql().length()).toString());
    }

    Description describe(Host host, List<Argument> given) {
        List<Integer> types = List.copyOf(Lists.transform(given, Argument::type));
        return memo.get(
                "description",
                List.of(tokens.sql(), types),
                () -> Description.of(host.transaction().links(), tokens, types));
    }

    /** Evaluates the arguments, and has a twin of each candidate say which is meant. */
    Twin.Question resolve(Host host, Types types, List<Argument> given) {
        Links links = host.transaction().links();
        Description described = describe(host, given);
        Map<Integer, ResultTypes.Type> shapes = memo.get(
                "shapes", described.parameterTypes(), () -> ResultTypes.lookUp(links, described.parameterTypes()));
        Namespace parameters = new Namespace(null, "");
        for (int i = 0; i < given.size(); i++) {
            int oid = described.parameterTypes().get(i);
            Variable parameter = parameters.declare(
                    "$" + (i + 1), new Variable("$" + (i + 1), types.of(Integer.toUnsignedLong(oid)), false));
            parameter.value = new Value(
                    parameter.type,
                    given.get(i)
                            .text()
                            .apply(Objects.requireNonNull(shapes.get(oid)).shape()));
        }
        Evaluator evaluator = new Evaluator(
                host, new Memo(host), new Frame(null, null, false, Set.of()), Program.Conflict.USE_COLUMN);
        Optional<Signature> plain = Twin.plain(candidates, arguments.size())
                .filter(one -> arguments.stream().allMatch(argument -> valueOf(argument) == argument.from()));
        if (plain.isPresent()) {
            Signature procedure = plain.get();
            List<Type> declared = procedure.types().stream()
                    .map(type -> types.declared(Evaluator.tokens(type), parameters))
                    .toList();
            List<Value> values = procedure.inputs().stream()
                    .map(i -> valueAs(declared.get(i), arguments.get(i), evaluator, parameters))
                    .toList();
            return new Twin.Question(
                    "", procedure.oid(), Value.texts(values), List.copyOf(Lists.transform(declared, Type::oid)), null);
        }
        host.transaction().becomeCompound();
        StringJoiner list = new StringJoiner(", ", "(", ")");
        for (Tokens.Range argument : arguments) {
            int from = valueOf(argument);
            String value = tokens.text(from, argument.to());
            // A constant with no type takes that of its parameter.
            if (from + 1 < argument.to() || !(tokens.isString(from) || tokens.is(from, "null"))) {
                Value evaluated = evaluator.unlocated(Evaluator.tokens(value), parameters);
                value = evaluated.type().isRecord()
                        ? Quote.literal(evaluated.text())
                        : Quote.literal(evaluated.text()) + "::"
                                + evaluated.type().sql();
            }
            list.add(tokens.text(argument.from(), from) + " " + value);
        }
        String twin = Twin.name(links, 0);
        List<Op> steps = new ArrayList<>(List.of(Twin.prime("{}", false, 2)));
        links.session().noteCompiled(candidates.size());
        steps.addAll(Twin.create(candidates, twin));
        steps.add(Op.execute("CALL " + twin + list));
        List<ServerNotice> notices = new ArrayList<>();
        host.transaction().endInnerStatement();
        links.inspect(notices::add, () -> links.call(Server.CATALOG, steps));
        return Twin.Question.of(notices.stream()
                .filter(notice -> notice.fields().sqlState().equals(Twin.ASKS))
                .findFirst()
                .orElseThrow());
    }

    /**
     * The variable that each OUT parameter is given, in the order of a result's columns.
     *
     * @param columns the names of those
     */
    List<List<String>> targets(List<String> columns, Namespace scope) {
        Set<List<Integer>> places = candidates.stream()
                .filter(each -> each.outputs().size() == columns.size()
                        && (each.modes().size() >= arguments.size()
                                || each.modes().contains("v")))
                .filter(each -> IntStream.range(0, columns.size())
                        .allMatch(i -> List.of("", columns.get(i))
                                .contains(each.nameOf(each.outputs().get(i)))))
                .map(Signature::outputs)
                .collect(Collectors.toSet());
        if (places.size() != 1) {
            throw SqlError.unsupported(
                    "procedures of one name have their OUT parameters in different places",
                    "Give them different names.");
        }
        return IntStream.range(0, columns.size())
                .mapToObj(i -> target(columns.get(i), places.iterator().next().get(i), scope))
                .toList();
    }

    private List<String> target(String name, int place, Namespace scope) {
        for (int i = 0; i < arguments.size(); i++) {
            Tokens.Range argument = arguments.get(i);
            int from = valueOf(argument);
            if (from == argument.from()
                    ? i == place
                    : tokens.name(argument.from()).equals(name)) {
                List<String> variable = IntStream.iterate(from, at -> at < argument.to(), at -> at + 2)
                        .mapToObj(tokens::name)
                        .toList();
                boolean isName = IntStream.iterate(from + 1, at -> at < argument.to(), at -> at + 2)
                        .allMatch(at -> tokens.is(at, "."));
                if (isName && scope.find(variable) != null) {
                    scope.require(variable).variable().requireAssignable();
                    return variable;
                }
            }
        }
        throw new SqlError(
                SqlState.SYNTAX_ERROR,
                "procedure parameter \"" + name
                        + "\" is an output parameter but corresponding argument is not writable");
    }
}
