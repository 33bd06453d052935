package io.howdah.coordinator.session.routine;

import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.plpgsql.Code;
import io.howdah.sql.plpgsql.Declared;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;

/** OPEN, FETCH, MOVE and CLOSE. A cursor is the session's own, so a client can read one that a function has opened. */
final class CursorSteps {
    private static final AtomicLong UNNAMED = new AtomicLong(1_000_000);

    private final Evaluator evaluator;

    CursorSteps(Evaluator evaluator) {
        this.evaluator = evaluator;
    }

    static String nameIn(Variable cursor) {
        String name = cursor.value.text();
        if (name == null) {
            throw new SqlError("22004", "cursor variable \"" + cursor.name + "\" is null");
        }
        return name;
    }

    void open(Code.Open open, Namespace scope) {
        Variable cursor = scope.require(open.cursor()).variable();
        Code.Query query = open.query();
        if (query != null) {
            open(cursor, open.scroll(), evaluator.bind(query, scope));
        } else {
            open(
                    cursor,
                    Objects.requireNonNull(cursor.cursor).declared().scroll(),
                    query(cursor, open.arguments(), scope));
        }
    }

    /** That of a cursor which was declared with one. */
    Binder.Bound query(Variable cursor, List<Code.CursorArgument> arguments, Namespace scope) {
        Variable.BoundCursor bound = Objects.requireNonNull(cursor.cursor);
        Namespace inside = new Namespace(bound.scope(), cursor.name);
        List<Declared.Variable> parameters = bound.declared().parameters();
        for (Declared.Variable parameter : parameters) {
            inside.declare(
                    parameter.name(),
                    new Variable(parameter.name(), evaluator.types.declared(parameter.type(), bound.scope()), false));
        }
        for (int i = 0; i < arguments.size(); i++) {
            Code.CursorArgument argument = arguments.get(i);
            String name = argument.name().isEmpty() ? parameters.get(i).name() : argument.name();
            evaluator.assign(List.of(name), evaluator.evaluate(argument.value(), scope), inside);
        }
        return evaluator.bind(new Code.Written(bound.declared().query()), inside);
    }

    void open(Variable cursor, String scroll, Binder.Bound query) {
        String given = cursor.value.text();
        if (given == null) {
            cursor.requireAssignable();
        }
        // The catalog numbers its own from 1.
        String name = given != null ? given : "<unnamed portal " + UNNAMED.incrementAndGet() + ">";
        try {
            command(new Binder.Bound(
                            "DECLARE " + Quote.name(name) + " " + scroll + " CURSOR FOR " + query.sql(),
                            query.arguments()))
                    .close();
        } catch (SqlError e) {
            throw e.is("42P03") ? e.withMessage("cursor \"" + name + "\" already in use") : e;
        }
        cursor.value = new Value(cursor.type, name);
    }

    Rows fetch(Code.Fetch fetch, Namespace scope) {
        String name = nameIn(scope.require(fetch.cursor()).variable());
        Tokens count = fetch.count();
        String by = count == null
                ? ""
                : evaluator.evaluate(count, scope, Type.INTEGER).text();
        if (by == null) {
            throw new SqlError("22004", "relative or absolute cursor position is null");
        }
        return command(
                (fetch.into().isEmpty() ? "MOVE " : "FETCH ") + fetch.direction() + by + " FROM " + Quote.name(name));
    }

    Rows next(Variable cursor) {
        return command("FETCH " + Quote.name(nameIn(cursor)));
    }

    void close(Variable cursor) {
        command("CLOSE " + Quote.name(nameIn(cursor))).close();
    }

    private Rows command(String sql) {
        return command(new Binder.Bound(sql, List.of()));
    }

    private Rows command(Binder.Bound bound) {
        return evaluator.run(bound, 0);
    }
}
