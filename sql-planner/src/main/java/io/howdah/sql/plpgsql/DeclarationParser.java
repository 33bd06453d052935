package io.howdah.sql.plpgsql;

import io.howdah.sql.lexer.Tokens;
import java.util.ArrayList;
import java.util.List;

/** Reads what follows DECLARE. */
final class DeclarationParser {
    private final BodyReader in;

    DeclarationParser(BodyReader in) {
        this.in = in;
    }

    List<Declared> all() {
        List<Declared> all = new ArrayList<>();
        while (!in.peek("begin")) {
            if (!in.accept("declare")) {
                all.add(next());
                in.expect(";");
            }
        }
        return all;
    }

    static String scroll(BodyReader in) {
        return in.accept("no", "scroll") ? "NO SCROLL" : in.accept("scroll") ? "SCROLL" : "";
    }

    private Declared next() {
        int line = in.line();
        String name = in.name();
        if (in.accept("alias", "for")) {
            return new Declared.Alias(name, in.dottedName());
        }
        String scroll = scroll(in);
        if (in.accept("cursor")) {
            return cursor(line, name, scroll);
        }
        boolean constant = in.accept("constant");
        Tokens type = in.until("collate", "not", "default", ":=", "=");
        String collation =
                in.accept("collate") ? in.until("not", "default", ":=", "=").sql() : "";
        boolean notNull = in.accept("not", "null");
        Tokens initial = in.accept("default") || in.acceptAssignment() ? in.until() : null;
        return new Declared.Variable(line, name, type, collation, constant, notNull, initial);
    }

    private Declared cursor(int line, String name, String scroll) {
        List<Declared.Variable> parameters = new ArrayList<>();
        if (in.accept("(")) {
            do {
                parameters.add(new Declared.Variable(line, in.name(), in.until(",", ")"), "", false, false, null));
            } while (in.accept(","));
            in.expect(")");
        }
        if (!in.accept("is")) {
            in.expect("for");
        }
        return new Declared.Cursor(name, scroll, parameters, in.until());
    }
}
