package io.howdah.bench;

import io.howdah.bench.Contender.Client;
import io.howdah.cli.client.ApiClient;
import io.howdah.model.KeyType;
import io.howdah.model.ShardMap;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/** Moves money from an account on Howdah's first worker to one on another. The one order rules deadlocks out. */
final class Transfers implements Load.Operation {
    static final int ACCOUNTS = 100_000;

    private static final List<String> TRANSFER = List.of(
            "UPDATE accounts SET balance = balance - 1 WHERE id = $1",
            "UPDATE accounts SET balance = balance + 1 WHERE id = $1");

    private final long[] payers;
    private final long[] payees;

    Transfers(ApiClient api, String schema) {
        List<String> owners = api.get("/v1/tables/" + schema + ".accounts/shards")
                .path("items")
                .valueStream()
                .map(shard -> shard.path("worker").asString())
                .toList();
        ShardMap shards = new ShardMap(owners.stream().map(owners::indexOf).toList());
        LongPredicate pays = shards.workers().size() == 1
                ? id -> id % 2 == 0
                : id -> shards.ownerOf(KeyType.INTEGER.hash(Long.toString(id)).orElseThrow()) == 0;
        payers = LongStream.rangeClosed(1, ACCOUNTS).filter(pays).toArray();
        payees = LongStream.rangeClosed(1, ACCOUNTS).filter(pays.negate()).toArray();
    }

    @Override
    public void run(Client client, SplittableRandom random) throws IOException, SQLException {
        client.run(TRANSFER, payers[random.nextInt(payers.length)], payees[random.nextInt(payees.length)]);
    }
}
