package io.howdah.e2e.transaction;

import io.howdah.e2e.harness.TestCluster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Kills each of a cluster's processes in turn, in random order. */
final class Killer {
    private final TestCluster cluster;
    private final TestCluster.Coordinator second;
    private final Random random;
    private final List<String> victims = new ArrayList<>();

    Killer(TestCluster cluster, TestCluster.Coordinator second, Random random) {
        this.cluster = cluster;
        this.second = second;
        this.random = random;
    }

    /** Returns the victim's name. */
    String killAndRestart() throws Exception {
        if (victims.isEmpty()) {
            victims.addAll(List.of("coordinator", "second coordinator"));
            victims.addAll(cluster.workers());
            cluster.servers().forEach(server -> victims.add(server + " PostgreSQL"));
            Collections.shuffle(victims, random);
        }
        String victim = victims.removeLast();
        if (victim.equals("second coordinator")) {
            second.service().kill();
        } else if (victim.endsWith(" PostgreSQL")) {
            cluster.postgres(victim.replace(" PostgreSQL", "")).kill();
        } else {
            cluster.service(victim).kill();
        }
        cluster.restart();
        second.service().start();
        return victim;
    }
}
