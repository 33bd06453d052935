package io.howdah.sql.statement;

import com.google.common.base.Suppliers;
import io.howdah.sql.lexer.Tokens;
import java.util.function.Supplier;

/** SELECT, INSERT, UPDATE, DELETE or MERGE, which the planner takes. What is read from its text is read once. */
public final class DataStatement implements TypedStatement {
    private static final int LONGEST_CLOCK_TEXT = 100;

    private final Tokens tokens;
    private final Use use;
    private final int parameterCount;
    private final boolean readsClock;
    private final Supplier<String> tag = Suppliers.memoize(() -> CommandTags.of(this));
    private final Supplier<ParameterizedSql> shape;
    private final Supplier<DataStatement> withoutLists;

    /** What it is run for, where that changes its plan. */
    public enum Use {
        PLAIN,
        FOREIGN_KEY,
        CURSOR
    }

    public DataStatement(Tokens tokens) {
        this(tokens, Use.PLAIN);
    }

    public DataStatement(Tokens tokens, Use use) {
        this(tokens, true, use);
    }

    private DataStatement(Tokens tokens, boolean withLists, Use use) {
        this.tokens = tokens;
        this.use = use;
        this.parameterCount = Syntax.parameterCount(tokens);
        this.readsClock = readsClock(tokens);
        this.shape = Suppliers.memoize(() -> new Shaper(tokens, parameterCount, withLists).shape());
        this.withoutLists = Suppliers.memoize(() -> new DataStatement(tokens, false, use));
    }

    @Override
    public Tokens tokens() {
        return tokens;
    }

    @Override
    public String tag() {
        return tag.get();
    }

    public Use use() {
        return use;
    }

    public int parameterCount() {
        return parameterCount;
    }

    /** Whether a literal might be read as the current time, which a kept plan would freeze. */
    public boolean readsClock() {
        return readsClock;
    }

    public static boolean readsClock(Tokens tokens) {
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.isString(i)
                    && tokens.end(i) - tokens.start(i) < LONGEST_CLOCK_TEXT
                    && ClockNames.hasWord(tokens.sql(), tokens.start(i), tokens.end(i))) {
                return true;
            }
        }
        return false;
    }

    public ParameterizedSql shape() {
        return shape.get();
    }

    /** The same statement, with a shape that keeps each of its lists as long as it is. */
    public DataStatement withoutLists() {
        return withoutLists.get();
    }
}
