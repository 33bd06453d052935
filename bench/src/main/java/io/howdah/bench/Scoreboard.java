package io.howdah.bench;

import io.howdah.cli.os.Failure;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Runs a workload on each contender in turns, checks that their answers agree, and prints each against the first. */
final class Scoreboard {
    private final List<? extends Contender> contenders;
    private final int rounds;
    private final Consumer<String> out;

    /** What a contender scored, and the answer that it gave. */
    record Trial(double score, Object answer) {}

    interface Workload {
        Trial run(int contender) throws Exception;
    }

    Scoreboard(String title, List<? extends Contender> contenders, Pace pace, Consumer<String> out) {
        this.contenders = contenders;
        this.rounds = pace.rounds();
        this.out = out;
        StringBuilder header = new StringBuilder(String.format(Locale.ROOT, "%n%-44s", title));
        contenders.forEach(contender -> header.append(String.format(Locale.ROOT, "%20s", contender.name())));
        out.accept(header.toString());
    }

    /** Milliseconds, and what the work returned. */
    static Trial timed(Callable<Object> work) throws Exception {
        long start = System.nanoTime();
        Object answer = work.call();
        return new Trial((System.nanoTime() - start) / 1e6, answer);
    }

    /** Returns each contender's median after one round to warm up; NaN for a peer that refuses the workload. */
    double[] measure(String label, Workload workload) throws Exception {
        List<List<Double>> scores = new ArrayList<>();
        contenders.forEach(contender -> scores.add(new ArrayList<>()));
        for (int round = 0; round <= rounds; round++) {
            Object expected = null;
            for (int i = 0; i < contenders.size(); i++) {
                try {
                    Trial trial = workload.run(i);
                    expected = i == 0 ? trial.answer() : expected;
                    if (!Objects.equals(trial.answer(), expected)) {
                        throw new Failure(
                                contenders.get(i).name() + " gave another answer than PostgreSQL to " + label);
                    }
                    scores.get(i).add(trial.score());
                } catch (SQLException refused) {
                    if (contenders.get(i).engine() != Contender.Engine.CITUS) {
                        throw refused;
                    }
                    scores.get(i).add(Double.NaN);
                }
            }
        }
        double[] medians = scores.stream()
                .mapToDouble(each -> each.stream().skip(1).sorted().toList().get((rounds - 1) / 2))
                .toArray();
        print(label, medians);
        return medians;
    }

    /** A peer is held against the first contender on just the workloads that it answers. */
    void printMean(String label, List<double[]> scores) {
        double base = geometricMean(scores.stream().mapToDouble(each -> each[0]));
        print(
                label,
                IntStream.range(0, contenders.size())
                        .mapToDouble(i -> base * geometricMean(scores.stream().mapToDouble(each -> each[i] / each[0])))
                        .toArray());
    }

    private static double geometricMean(DoubleStream values) {
        return Math.exp(values.filter(Double::isFinite).map(Math::log).average().orElse(Double.NaN));
    }

    /** A figure of the second contender's alone. */
    void printShare(String label, double share) {
        out.accept(String.format(Locale.ROOT, "%-64s%11.0f%%", label, 100 * share));
    }

    /** Each contender's score as a share of another of its own. */
    void printShares(String label, double[] scores, double[] wholes) {
        StringBuilder line = new StringBuilder(String.format(Locale.ROOT, "%-44s", label));
        for (int i = 0; i < scores.length; i++) {
            line.append(
                    String.format(Locale.ROOT, i == 0 ? "%19.0f%%" : "%11.0f%%        ", 100 * scores[i] / wholes[i]));
        }
        out.accept(line.toString().stripTrailing());
    }

    void print(String label, double[] scores) {
        StringBuilder line = new StringBuilder(String.format(Locale.ROOT, "%-44s%20.1f", label, scores[0]));
        for (int i = 1; i < scores.length; i++) {
            line.append(
                    Double.isNaN(scores[i])
                            ? String.format(Locale.ROOT, "%20s", "refused")
                            : String.format(Locale.ROOT, "%12.1f %6.2f×", scores[i], scores[i] / scores[0]));
        }
        out.accept(line.toString());
    }
}
