package io.howdah.coordinator.session.load;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.session.load.read.LoadBatch;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.KeyType;
import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.ShardMap;
import io.howdah.model.SqlError;
import io.howdah.sql.tree.Relation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Sends each row to the server that the table's placement has for it. */
public final class RowRouter {
    /** A server that gets few rows has them sent after so many batches, so that a bad one is not found late. */
    private static final int FLUSH_AFTER = 16;

    private static final Pattern NOW = Pattern.compile("(?i)(?<![a-z])now(?![a-z])");

    private final Links links;
    private final Relation table;
    private final boolean hasKey;
    private long batches;
    /** Starts anywhere, so that many small loads spread too. */
    private long turn = ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE);

    /** @param hasKey whether the rows have a field for the key */
    public RowRouter(Links links, Relation table, boolean hasKey) {
        this.links = links;
        this.table = table;
        this.hasKey = hasKey;
    }

    /** @param keys gives a row's key as text */
    public void route(LoadBatch rows, IntFunction<@Nullable String> keys, Copies copies) {
        if (++batches % FLUSH_AFTER == 0) {
            copies.flush();
        }
        switch (table.placement()) {
            case Placement.Local() -> copies.to(Server.CATALOG.id()).addAll(rows);
            case Placement.Reference() -> copies.to(Server.CATALOG.id()).addAll(rows);
            case Placement.Foreign() -> throw new IllegalStateException("a foreign table takes no rows");
            case Placement.Random random -> {
                List<Integer> workers = List.copyOf(random.group().shards().workers());
                for (int row = 0; row < rows.count(); row++) {
                    copies.to(workers.get((int) (turn++ % workers.size()))).add(rows, row);
                }
            }
            case Placement.Hashed hashed -> {
                int[] hashes = hashes(rows.count(), keys, hashed);
                for (int row = 0; row < hashes.length; row++) {
                    copies.to(hashed.group().shards().ownerOf(hashes[row])).add(rows, row);
                }
            }
        }
    }

    private int[] hashes(int count, IntFunction<@Nullable String> keyOf, Placement.Hashed placement) {
        int[] hashes = new int[count];
        if (!hasKey) {
            // It was left out and has no default.
            Arrays.fill(hashes, ShardMap.NULL_HASH);
            return hashes;
        }
        KeyType keyType = placement.group().keyType();
        String type = table.key().orElseThrow().storedType();
        int room = KeyType.room(type);
        List<Integer> unsure = new ArrayList<>();
        List<String> keys = new ArrayList<>();
        for (int row = 0; row < hashes.length; row++) {
            String key = keyOf.apply(row);
            OptionalInt hash = keyType.hash(key, room);
            if (hash.isPresent()) {
                hashes[row] = hash.getAsInt();
            } else {
                unsure.add(row);
                // A worker refuses a NUL, and knows its line.
                keys.add(Objects.requireNonNull(key).replace('\0', ' '));
            }
        }
        if (keyType.name().startsWith("time") && keys.stream().anyMatch(NOW.asPredicate())) {
            throw SqlError.unsupported(
                    "a loaded row's distribution key cannot be \"now\", since each server has its own time",
                    "Give the time itself, or let a default of now() fill the column.");
        }
        List<Row> answers = keys.isEmpty() ? List.of() : askCatalog(keyType, type, keys);
        for (int i = 0; i < answers.size(); i++) {
            hashes[unsure.get(i)] = answers.get(i).integer(0);
        }
        return hashes;
    }

    /** A key that is not valid goes to any worker, whose COPY refuses it and knows its line. */
    private List<Row> askCatalog(KeyType keyType, String type, List<String> keys) {
        String sql = "SELECT CASE WHEN pg_catalog.pg_input_is_valid(key, " + Quote.literal(type) + ") THEN "
                + keyType.hashSql("key::" + type) + " ELSE 0 END"
                + " FROM pg_catalog.unnest($1::pg_catalog.text[]) WITH ORDINALITY AS keys (key, n) ORDER BY n";
        return links.query(Server.CATALOG, sql, Quote.array(keys));
    }
}
