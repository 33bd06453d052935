package io.howdah.coordinator.sql.statement;

import com.google.common.base.Suppliers;
import io.howdah.coordinator.sql.Syntax;
import io.howdah.sql.Tokens;
import java.util.function.Supplier;

/** SELECT, INSERT, UPDATE, DELETE or MERGE, which the planner takes. What is read from its text is read once. */
public final class DataStatement implements TypedStatement {
    private final Tokens tokens;
    private final int parameterCount;
    private final boolean readsClock;
    private final Supplier<Shape> shape;

    public DataStatement(Tokens tokens) {
        this.tokens = tokens;
        this.parameterCount = Syntax.parameterCount(tokens);
        this.readsClock = Shape.readsClock(tokens);
        this.shape = Suppliers.memoize(() -> Shape.of(tokens, parameterCount))::get;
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

    public Shape shape() {
        return shape.get();
    }
}
