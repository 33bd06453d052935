package io.howdah.coordinator.session;

import io.howdah.coordinator.execution.Description;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.TypedStatement;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A statement that a client has prepared, by PREPARE or by the protocol, and what is known of its parameters and result.
 *
 * <p>A description may be recalled from another session. Another coordinator may have changed the schema since, so it
 * binds nobody until the statement has run at that schema version: until then, parameters' types are inferred anew.
 */
public final class ParsedStatement {
    private final TypedStatement statement;
    private final List<Integer> declared;
    private Describer.@Nullable Described described;
    private boolean told;

    /** @param types an OID for each of the first parameters, or 0 to have it inferred */
    public ParsedStatement(TypedStatement statement, List<Integer> types) {
        this.statement = statement;
        this.declared = statement.padded(types);
    }

    ParsedStatement(TypedStatement statement, Description description) {
        this(statement, description.parameterTypes());
        described = Describer.Described.sure(description);
    }

    public static SqlError changedResult() {
        return new SqlError(SqlState.FEATURE_NOT_SUPPORTED, "cached plan must not change result type");
    }

    public TypedStatement statement() {
        return statement;
    }

    /** The types to run it with. */
    public List<Integer> types() {
        return described != null && described.isSure() ? described.description().parameterTypes() : declared;
    }

    /** The columns that its result must have; null if it may have any. */
    public @Nullable List<ResultColumn> promisedColumns() {
        // What a FETCH or an EXECUTE gives depends on what its name stands for by then.
        return described != null && (told || described.isSure()) && statement instanceof DataStatement
                ? described.description().columns()
                : null;
    }

    /** Throws PostgreSQL's error for a statement that it would not prepare. */
    public Description describe(Session session) {
        return describe(session.describer());
    }

    Description describe(Describer describer) {
        if (described == null) {
            described = describer.describe(statement, declared);
        } else if (describer.isOutdated(described)) {
            Describer.Described fresh = describer.describe(statement, declared);
            if (told && !fresh.description().equals(described.description())) {
                throw changedResult();
            }
            described = fresh;
        }
        return described.description();
    }

    Description lastDescription() {
        return Objects.requireNonNull(described).description();
    }

    /** Like {@link #describe}, for a client that will rely on it. */
    public Description tell(Session session) {
        Description description = describe(session);
        told = true;
        return description;
    }

    /** Comes before it runs. */
    public void revise(Session session) {
        if (described != null) {
            describe(session);
        }
    }

    /** Comes after it has run, which has checked the schema version. */
    public void confirm(Session session) {
        if (described != null && !described.isSure() && !session.describer().isOutdated(described)) {
            described = Describer.Described.sure(described.description());
        }
    }
}
