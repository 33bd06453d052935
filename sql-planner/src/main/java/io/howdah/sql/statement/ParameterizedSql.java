package io.howdah.sql.statement;

import com.google.common.collect.Lists;
import io.howdah.model.Quote;
import io.howdah.sql.lexer.Tokens;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A statement's shape, which it shares with those that differ only in their values and in the lengths of their lists. Its
 * parameters are those of the statement's own that are in no list, and then one for each slot.
 *
 * <pre>
 * WHERE a = $1 AND b IN ($2, $3, $4) AND c = 7   has the shape   WHERE a = $1 AND b IN ($2, $2) AND c = $3
 * </pre>
 *
 * @param lists the numbers of the parameters that stand for a list's items, and whose values are arrays
 */
public record ParameterizedSql(String sql, List<Slot> slots, Set<Integer> lists) {
    public sealed interface Slot {}

    /**
     * A literal, or an array of a list's literals.
     *
     * @param type the OID of the literal's type, or 0 where PostgreSQL infers it, as it does for a string
     */
    public record Literal(int type, String value) implements Slot {}

    /** A list of the statement's own parameters, counted from 0. */
    public record OwnList(List<Integer> indexes) implements Slot {}

    public static ParameterizedSql asWritten(Tokens tokens) {
        return new ParameterizedSql(tokens.sql(), List.of(), Set.of());
    }

    public boolean isAsWritten() {
        return slots.isEmpty();
    }

    /** Something for each of the shape's parameters, given something for each of the statement's own. */
    public <T extends @Nullable Object> List<T> arrange(
            List<T> own, Function<List<T>, T> ofList, Function<Literal, T> ofLiteral) {
        BitSet listed = listed();
        List<T> all = new ArrayList<>(own.size() - listed.cardinality() + slots.size());
        for (int i = listed.nextClearBit(0); i < own.size(); i = listed.nextClearBit(i + 1)) {
            all.add(own.get(i));
        }
        for (Slot slot : slots) {
            all.add(
                    switch (slot) {
                        case Literal literal -> ofLiteral.apply(literal);
                        case OwnList(List<Integer> indexes) -> ofList.apply(Lists.transform(indexes, own::get));
                    });
        }
        return all;
    }

    /** The value of each of the shape's parameters. */
    public List<@Nullable String> values(List<@Nullable String> own) {
        return this.<@Nullable String>arrange(own, Quote::array, Literal::value);
    }

    /** The reverse of {@link #arrange}: each parameter of a list gets what the list has. */
    public <T> List<T> ofOwn(List<T> all) {
        int kept = all.size() - slots.size();
        BitSet listed = listed();
        if (listed.isEmpty()) {
            return all.subList(0, kept);
        }
        List<T> own = new ArrayList<>(Collections.nCopies(kept + listed.cardinality(), all.getFirst()));
        for (int i = 0, index = listed.nextClearBit(0); i < kept; i++, index = listed.nextClearBit(index + 1)) {
            own.set(index, all.get(i));
        }
        for (int i = 0; i < slots.size(); i++) {
            if (slots.get(i) instanceof OwnList(List<Integer> indexes)) {
                T shared = all.get(kept + i);
                indexes.forEach(index -> own.set(index, shared));
            }
        }
        return own;
    }

    private BitSet listed() {
        BitSet listed = new BitSet(0);
        for (Slot slot : slots) {
            if (slot instanceof OwnList(List<Integer> indexes)) {
                indexes.forEach(listed::set);
            }
        }
        return listed;
    }
}
