package io.howdah.coordinator.routine;

import io.howdah.coordinator.transaction.Pins;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.tree.OneKey;
import io.howdah.sql.tree.Routine;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes a call that a {@link Twin} has asked for, in the session whose statement it is. */
public interface Stepper {
    /** Of the arguments and results of one stage's calls, which the coordinator holds. */
    int MOST_CHARACTERS = 32 << 20;

    static SqlError tooMuch() {
        return new SqlError(
                        SqlState.PROGRAM_LIMIT_EXCEEDED,
                        "a statement's calls of functions that need the cluster can take and give at most "
                                + MOST_CHARACTERS + " characters")
                .withHint("Work in smaller parts, or put the query in a view.");
    }

    /**
     * The statement that makes a call.
     *
     * @param pins its snapshots; null if it has none for all servers
     * @param tables the names of those that it uses
     */
    record Caller(@Nullable Pins pins, Set<String> tables) {}

    /** Returns the twin's answer. */
    @Nullable
    String call(Routine routine, Signature signature, Twin.Question question, Caller caller);

    /** Empty unless the routine's name is that of one function, and the planner can prove that it keeps to one key. */
    Optional<OneKey> oneKey(Routine routine);

    /** Whether the planner can prove that it uses only rows with the distribution key of its own row. */
    boolean keepsToRow(StoredTrigger trigger);

    /** Runs work that is undone if it fails, and then leaves the transaction usable. */
    <T extends @Nullable Object> T attempt(Supplier<T> work);

    /** The functions that have the routine's name. */
    List<Signature> overloads(Routine routine);
}
