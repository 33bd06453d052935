package io.howdah.coordinator.cluster.move;

import io.howdah.coordinator.cluster.job.JobRun;
import io.howdah.coordinator.cluster.job.SystemWork;
import io.howdah.coordinator.cluster.membership.Cluster;
import io.howdah.coordinator.cluster.membership.Server;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** Carries out a job's moves in steps of about a second, since writers to a step's shards wait for it. */
final class Mover {
    private static final Duration STEP = Duration.ofSeconds(1);

    /** Writers that have waited must plan again before they can go on, and the next step must not overtake them. */
    private static final Duration REST = Duration.ofMillis(100);

    /** Each is a lock, on three servers. */
    private static final int MOST_SHARDS = 256;

    private static final long FIRST_BYTES = 1 << 20;

    /** A step scans the source's tables whatever it moves. Below this part of them, a smaller step is hardly shorter. */
    private static final int SMALLEST_PART = 64;

    private final JobRun run;
    private long stepBytes = FIRST_BYTES;
    private Totals totals = new Totals(0, 0, 0);

    /** A job's result. One that was resumed counts from there. */
    record Totals(long rows, int steps, long longestStepMs) {}

    private record Route(int group, int from, int to) {}

    private record Taken(List<Move> moves, long rows, Instant start) {}

    Mover(JobRun run) {
        this.run = run;
        run.conclude(totals);
    }

    void carryOut(MovePlan plan) {
        run.expect(plan.moves().size());
        plan.moves().stream()
                .collect(Collectors.groupingBy(
                        move -> new Route(move.group(), move.from(), move.to()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .forEach(this::carryOut);
    }

    private void carryOut(Route route, List<Move> moves) {
        long leastBytes = bytes(moves) / SMALLEST_PART;
        for (int done = 0; done < moves.size(); ) {
            List<Move> left = moves.subList(done, moves.size());
            Taken taken = run.step(
                    chore -> step(chore, route, next(left, Math.max(stepBytes, leastBytes), chore.setbacks())));
            learn(taken);
            done += taken.moves().size();
            run.advance(taken.moves().size());
            LockSupport.parkNanos(REST.toNanos());
        }
    }

    private Taken step(SystemWork chore, Route route, List<Move> moves) {
        Cluster cluster = chore.transaction().links().cluster();
        if (chore.setbacks() == 0) {
            run.say("moving %s of group %d from %s to %s"
                    .formatted(
                            moves.size() == 1 ? "1 shard" : moves.size() + " shards",
                            route.group(),
                            cluster.name(new Server(route.from())),
                            cluster.name(new Server(route.to()))));
        }
        Instant start = Instant.now();
        long rows = new MoveStep(chore, route.group(), route.from(), route.to())
                .run(moves.stream().map(Move::shard).toList());
        return new Taken(moves, rows, start);
    }

    /** After a setback it takes fewer shards, whose locks are easier to get all at once. */
    private static List<Move> next(List<Move> left, long mostBytes, int setbacks) {
        int count = 0;
        long bytes = 0;
        while (count < Math.min(left.size(), MOST_SHARDS)
                && bytes + left.get(count).size().bytes() <= mostBytes) {
            bytes += left.get(count++).size().bytes();
        }
        return left.subList(0, Math.max(1, count >> Math.min(setbacks, Integer.SIZE - 1)));
    }

    private void learn(Taken taken) {
        long millis = Math.max(1, Duration.between(taken.start(), Instant.now()).toMillis());
        long bytes = bytes(taken.moves());
        long fitting = bytes * STEP.toMillis() / millis;
        // A step that had little to move says nothing against the present size, unless even that took too long.
        stepBytes = millis > STEP.toMillis()
                ? Math.max(fitting, stepBytes / 2)
                : Math.clamp(fitting, stepBytes, 4 * stepBytes);
        stepBytes = Math.max(stepBytes, FIRST_BYTES / 4);
        totals = new Totals(totals.rows() + taken.rows(), totals.steps() + 1, Math.max(totals.longestStepMs(), millis));
        run.conclude(totals);
    }

    private static long bytes(List<Move> moves) {
        return moves.stream().mapToLong(move -> move.size().bytes()).sum();
    }
}
