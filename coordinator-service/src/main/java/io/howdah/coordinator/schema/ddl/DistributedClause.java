package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.schema.placement.Distribution;
import io.howdah.coordinator.schema.placement.Distribution.ByKey;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.Syntax;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * What a CREATE says after DISTRIBUTED.
 *
 * @param rest the statement without the clause
 */
record DistributedClause(Tokens rest, Optional<Distribution> distribution) {
    static DistributedClause of(Tokens statement) {
        for (int i = Classifier.objectKind(statement) + 2; i < statement.size(); i = statement.skip(i)) {
            if (statement.is(i, "distributed") && statement.isAny(i + 1, "by", "randomly", "replicated")) {
                Words words = new Words(statement, i + 1);
                Distribution distribution = read(words);
                return new DistributedClause(
                        new Tokens(Syntax.without(statement, i, words.position())), Optional.of(distribution));
            }
        }
        return new DistributedClause(statement, Optional.empty());
    }

    private static Distribution read(Words words) {
        if (words.accept("randomly")) {
            return new Distribution.Randomly();
        }
        if (words.accept("replicated")) {
            return new Distribution.Replicated();
        }
        words.expect("by", "(");
        String column = words.name();
        if (words.peek(",")) {
            throw SqlError.unsupported(
                    "a table is distributed by one column", "Choose the one that its queries filter and join on most.");
        }
        words.expect(")");
        return new ByKey(column, ByKey.DEFAULT, OptionalInt.empty());
    }
}
