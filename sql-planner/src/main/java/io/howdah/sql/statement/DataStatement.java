package io.howdah.sql.statement;

import com.google.common.base.Suppliers;
import io.howdah.sql.lexer.Tokens;
import java.util.function.Supplier;

/** SELECT, INSERT, UPDATE, DELETE or MERGE, which the planner takes. What is read from its text is read once. */
public final class DataStatement implements TypedStatement {
    private final Tokens tokens;
    private final int parameterCount;
    private final boolean readsClock;
    private final Supplier<ParameterizedSql> shape;

    public DataStatement(Tokens tokens) {
        this.tokens = tokens;
        this.parameterCount = Syntax.parameterCount(tokens);
        this.readsClock = ParameterizedSql.readsClock(tokens);
        this.shape = Suppliers.memoize(() -> ParameterizedSql.of(tokens, parameterCount));
    }

    @Override
    public Tokens tokens() {
        return tokens;
    }

    public int parameterCount() {
        return parameterCount;
    }

    /** Whether a literal might be read as the current time, which a kept plan would freeze. */
    public boolean readsClock() {
        return readsClock;
    }

    public ParameterizedSql shape() {
        return shape.get();
    }
}
