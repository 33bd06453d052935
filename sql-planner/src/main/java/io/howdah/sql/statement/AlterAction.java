package io.howdah.sql.statement;

import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import java.util.List;
import java.util.Optional;

/**
 * One of the comma-separated actions of an ALTER TABLE.
 *
 * @param subject the token that names its column, constraint or partition
 */
public record AlterAction(Tokens tokens, Kind kind, int subject) {
    private static final String[] COLUMN_CONSTRAINTS =
            "constraint not null check unique primary references generated collate deferrable initially".split(" ");

    public enum Kind {
        ADD_COLUMN,
        ADD_CONSTRAINT,
        DROP_COLUMN,
        RETYPE_COLUMN,
        /** Its default, its identity or the like. */
        SET_ON_COLUMN,
        VALIDATE,
        /** It starts or stops enforcing a constraint. */
        ENFORCE,
        ATTACH,
        DETACH,
        OTHER
    }

    public static AlterAction of(String sql) {
        Tokens tokens = new Tokens(sql);
        int column = Syntax.after(tokens, 1, "column");
        boolean constraint = tokens.isAny(1, "constraint", "check", "unique", "primary", "foreign", "not")
                || (tokens.is(1, "exclude") && tokens.isAny(2, "(", "using"));
        Kind kind = switch (tokens.kind(0) == TokenKind.WORD ? tokens.name(0) : "") {
            case "add" -> constraint ? Kind.ADD_CONSTRAINT : Kind.ADD_COLUMN;
            case "drop" -> constraint ? Kind.OTHER : Kind.DROP_COLUMN;
            case "validate" -> Kind.VALIDATE;
            case "attach" -> Kind.ATTACH;
            case "detach" -> Kind.DETACH;
            case "alter" ->
                constraint
                        ? (tokens.contains("enforced") ? Kind.ENFORCE : Kind.OTHER)
                        : tokens.is(column + 1, "type") || tokens.matches(column + 1, "set", "data")
                                ? Kind.RETYPE_COLUMN
                                : tokens.isAny(column + 1, "set", "add", "restart") ? Kind.SET_ON_COLUMN : Kind.OTHER;
            default -> Kind.OTHER;
        };
        int subject = switch (kind) {
            case VALIDATE, ENFORCE, ATTACH, DETACH -> 2;
            default -> Syntax.after(tokens, Syntax.after(tokens, column, "if", "not", "exists"), "if", "exists");
        };
        return new AlterAction(
                tokens, kind == Kind.ADD_CONSTRAINT || tokens.isName(subject) ? kind : Kind.OTHER, subject);
    }

    public String sql() {
        return tokens.sql();
    }

    /** The name of its subject, if it is of one of these kinds. */
    public Optional<String> subjectOf(Kind... kinds) {
        return List.of(kinds).contains(kind) ? Optional.of(tokens.name(subject)) : Optional.empty();
    }

    /** The expression that gives a retyped column its values. */
    public Optional<String> using() {
        int using = tokens.find(0, tokens.size(), "using");
        return subjectOf(Kind.RETYPE_COLUMN)
                .filter(column -> using < tokens.size())
                .map(column -> tokens.text(using + 1, tokens.size()));
    }

    /** Whether PostgreSQL does it after it has added the statement's new columns. */
    public boolean followsNewColumns() {
        return kind == Kind.ADD_CONSTRAINT || kind == Kind.VALIDATE || kind == Kind.SET_ON_COLUMN;
    }

    /** Whether it may change the range of an identity column. */
    public boolean mayNarrowSequence() {
        return kind == Kind.RETYPE_COLUMN || has("maxvalue") || has("minvalue");
    }

    /** With the foreign key that it adds, if any, NOT ENFORCED. */
    public AlterAction unenforced() {
        int at = tokens.find(0, tokens.size(), "references");
        if (at == tokens.size() || has("not", "enforced")) {
            return this;
        }
        int enforced = tokens.find(at, tokens.size(), "enforced");
        at = Syntax.afterName(tokens, at + 1);
        while (tokens.isAny(at, "(", "match", "on")) {
            at = tokens.is(at, "(")
                    ? tokens.skip(at)
                    : at + (tokens.is(at, "match") ? 2 : tokens.isAny(at + 2, "set", "no") ? 4 : 3);
        }
        return of(
                enforced < tokens.size()
                        ? tokens.text(0, enforced) + " NOT " + tokens.text(enforced, tokens.size())
                        : tokens.text(0, at) + " NOT ENFORCED " + tokens.text(at, tokens.size()));
    }

    public boolean has(String... words) {
        return tokens.find(0, tokens.size(), words) < tokens.size();
    }

    /** Whether a new column has a DEFAULT clause. */
    public boolean hasDefault() {
        return defaultClause() < tokens.size();
    }

    /** A new column's definition with this default in place of its own. */
    public AlterAction withDefault(String expression) {
        int clause = defaultClause();
        String rest = clause < tokens.size()
                ? cut(clause, endOfExpression(clause + 1)).sql()
                : sql();
        return of(rest + " DEFAULT " + expression);
    }

    /** A new column's definition without its NOT NULL. */
    public AlterAction nullable() {
        int clause = tokens.find(subject + 1, tokens.size(), "not", "null");
        return clause < tokens.size() ? cut(clause, Syntax.after(tokens, clause + 2, "no", "inherit")) : this;
    }

    private int defaultClause() {
        int at = tokens.find(subject + 1, tokens.size(), "default");
        while (at < tokens.size() && tokens.isAny(at - 1, "set", "by", "storage", "compression", "collate")) {
            at = tokens.find(at + 1, tokens.size(), "default");
        }
        return at;
    }

    /** Outside brackets and CASE, PostgreSQL's grammar lets a default hold no keyword that could start a constraint. */
    private int endOfExpression(int from) {
        int cases = 0;
        int at = from;
        while (at < tokens.size()) {
            boolean operand = at == from || tokens.isAny(at - 1, "is", "from", ".") || !endsOperand(at - 1);
            if (cases == 0 && !operand && tokens.isAny(at, COLUMN_CONSTRAINTS)) {
                break;
            }
            cases += tokens.is(at, "case") ? 1 : tokens.is(at, "end") ? -1 : 0;
            at = tokens.skip(at);
        }
        return Math.min(at, tokens.size());
    }

    private boolean endsOperand(int at) {
        return tokens.kind(at) != TokenKind.OPERATOR && !tokens.is(at, "::");
    }

    /** Leaves a column constraint out, with its name. */
    private AlterAction cut(int from, int to) {
        return of(Syntax.without(tokens, tokens.is(from - 2, "constraint") ? from - 2 : from, to));
    }
}
