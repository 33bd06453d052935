package io.howdah.coordinator.schema;

import io.howdah.coordinator.sql.Syntax;
import io.howdah.sql.TokenKind;
import io.howdah.sql.Tokens;
import java.util.Optional;

/** One of the comma-separated actions of an ALTER TABLE. */
record AlterAction(Tokens tokens) {
    private static final String[] COLUMN_CONSTRAINTS =
            "constraint not null check unique primary references generated collate deferrable initially".split(" ");

    String sql() {
        return tokens.sql();
    }

    Optional<String> addedColumn() {
        boolean constraint = tokens.isAny(1, "constraint", "check", "unique", "primary", "foreign", "not")
                || (tokens.is(1, "exclude") && tokens.isAny(2, "(", "using"));
        int name = addedName();
        return tokens.is(0, "add") && !constraint && tokens.isName(name)
                ? Optional.of(tokens.name(name))
                : Optional.empty();
    }

    private int addedName() {
        return Syntax.after(tokens, Syntax.after(tokens, 1, "column"), "if", "not", "exists");
    }

    Optional<String> droppedColumn() {
        int name = Syntax.after(tokens, Syntax.after(tokens, 1, "column"), "if", "exists");
        return tokens.is(0, "drop") && !tokens.is(1, "constraint") && tokens.isName(name)
                ? Optional.of(tokens.name(name))
                : Optional.empty();
    }

    /** The column whose type it changes. */
    Optional<String> retypedColumn() {
        int name = Syntax.after(tokens, 1, "column");
        return tokens.is(0, "alter") && (tokens.is(name + 1, "type") || tokens.matches(name + 1, "set", "data"))
                ? Optional.of(tokens.name(name))
                : Optional.empty();
    }

    /** The expression that gives a retyped column its values. */
    Optional<String> using() {
        int using = tokens.find(0, tokens.size(), "using");
        return retypedColumn()
                .filter(column -> using < tokens.size())
                .map(column -> tokens.text(using + 1, tokens.size()));
    }

    /** Whether PostgreSQL does it after it has added the statement's new columns. */
    boolean followsNewColumns() {
        int verb = Syntax.after(tokens, 1, "column") + 1;
        return (tokens.is(0, "add") && addedColumn().isEmpty())
                || tokens.is(0, "validate")
                || (tokens.is(0, "alter")
                        && tokens.isAny(verb, "set", "add", "restart")
                        && retypedColumn().isEmpty());
    }

    /** Whether it may change the range of an identity column. */
    boolean mayNarrowSequence() {
        return retypedColumn().isPresent() || has("maxvalue") || has("minvalue");
    }

    boolean addsForeignKey() {
        return tokens.is(0, "add") && addedColumn().isEmpty() && has("foreign", "key");
    }

    /** The constraint that it validates, or that it starts or stops enforcing. */
    Optional<String> checkedConstraint() {
        boolean checks = tokens.matches(0, "validate", "constraint")
                || (tokens.matches(0, "alter", "constraint") && has("enforced"));
        return checks ? Optional.of(tokens.name(2)) : Optional.empty();
    }

    /** The table that it attaches or detaches, as SQL spells it. */
    Optional<String> partition(String verb) {
        return tokens.matches(0, verb, "partition") && tokens.isName(2)
                ? Optional.of(Syntax.name(tokens, 2))
                : Optional.empty();
    }

    boolean has(String... words) {
        return tokens.find(0, tokens.size(), words) < tokens.size();
    }

    /** Whether a new column has a DEFAULT clause. */
    boolean hasDefault() {
        return defaultClause() < tokens.size();
    }

    /** A new column's definition with this default in place of its own. */
    AlterAction withDefault(String expression) {
        int clause = defaultClause();
        String rest = clause < tokens.size()
                ? cut(clause, endOfExpression(clause + 1)).sql()
                : sql();
        return new AlterAction(new Tokens(rest + " DEFAULT " + expression));
    }

    /** A new column's definition without its NOT NULL. */
    AlterAction nullable() {
        int clause = tokens.find(addedName() + 1, tokens.size(), "not", "null");
        return clause < tokens.size() ? cut(clause, Syntax.after(tokens, clause + 2, "no", "inherit")) : this;
    }

    private int defaultClause() {
        int at = tokens.find(addedName() + 1, tokens.size(), "default");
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
        return new AlterAction(
                new Tokens(Syntax.without(tokens, tokens.is(from - 2, "constraint") ? from - 2 : from, to)));
    }
}
