package org.linkgauge.internal.measure.cliff;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.function.LongToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/**
 * Finds the steps in a time that otherwise changes smoothly with size. Sizes are only ever compared within a round of
 * short measurements in random order, so that a machine whose speed drifts shows no step.
 */
final class StepFinder {
    /** A smaller step is not reported. */
    static final double LEAST_STEP = 0.10;

    private static final int PARTS = 4;
    private static final int SEARCH_ROUNDS = 5;
    private static final int CONFIRMING_ROUNDS = 16;
    /** By chance, so many rounds agree once in 4,000 times. */
    private static final int LEAST_AGREEING = 15;

    private static final int ATTEMPTS = 3;

    private final LongToDoubleFunction timeNs;
    private final Random order = new Random(1);

    /** The times at one byte below a size, and at that size. */
    record Jump(long sizeBytes, double beforeNs, double afterNs) {}

    /** {@code timeNs} makes one short measurement. */
    StepFinder(LongToDoubleFunction timeNs) {
        this.timeNs = timeNs;
    }

    /** The steps above one size and up to another. */
    List<Jump> between(long low, long high) {
        long[] sizes = IntStream.rangeClosed(0, PARTS)
                .mapToLong(part -> low + (high - low) * part / PARTS)
                .distinct()
                .toArray();
        double[][] rounds = measure(sizes, SEARCH_ROUNDS);
        int parts = sizes.length - 1;
        // A step is in one part or two, so the middle ones show the smooth slope.
        double slope = parts < PARTS
                ? 0
                : Math.max(0, median(parts, part -> rise(rounds, part) / (double) (sizes[part + 1] - sizes[part])));
        List<Jump> jumps = new ArrayList<>();
        for (int part = 0; part < parts; part++) {
            double excess = excess(rounds, sizes, part, slope);
            Optional<Jump> jump = Optional.empty();
            for (int attempt = 0; attempt < ATTEMPTS && jump.isEmpty() && Math.abs(excess) >= LEAST_STEP; attempt++) {
                OptionalLong size = narrow(sizes[part], sizes[part + 1], slope, Math.signum(excess));
                if (size.isEmpty() && attempt > 0) {
                    break;
                }
                jump = size.isEmpty() ? jump : at(size.getAsLong());
            }
            jump.ifPresent(jumps::add);
        }
        return jumps;
    }

    /** The step just below a size, if fresh rounds agree that there is one. */
    Optional<Jump> at(long size) {
        long[] sizes = {size - 1, size};
        double first = excess(measure(sizes, SEARCH_ROUNDS), sizes, 0, 0);
        if (Math.abs(first) < LEAST_STEP / 2) {
            return Optional.empty();
        }
        double[][] rounds = measure(sizes, CONFIRMING_ROUNDS);
        long agreeing = Arrays.stream(rounds)
                .filter(round -> (round[1] - round[0]) * first > 0)
                .count();
        double ratio = median(rounds.length, round -> rounds[round][1] / rounds[round][0]);
        double beforeNs = median(rounds.length, round -> rounds[round][0]);
        return agreeing >= LEAST_AGREEING && Math.max(ratio, 1 / ratio) >= 1 + LEAST_STEP
                ? Optional.of(new Jump(size, beforeNs, beforeNs * ratio))
                : Optional.empty();
    }

    /** Halves an interval until it is one byte wide. Empty if the step fades on the way, as a cache's effect does. */
    private OptionalLong narrow(long from, long to, double slope, double direction) {
        long low = from;
        long high = to;
        while (high - low > 1) {
            long[] sizes = {low, (low + high) / 2, high};
            double[][] rounds = measure(sizes, SEARCH_ROUNDS);
            double lower = direction * excess(rounds, sizes, 0, slope);
            double upper = direction * excess(rounds, sizes, 1, slope);
            if (Math.max(lower, upper) < LEAST_STEP * 0.6) {
                return OptionalLong.empty();
            }
            low = sizes[lower > upper ? 0 : 1];
            high = sizes[lower > upper ? 1 : 2];
        }
        return OptionalLong.of(high);
    }

    /** What the time gains over a part beyond the smooth slope, as a share of the shorter of its two times. */
    private static double excess(double[][] rounds, long[] sizes, int part, double slope) {
        double smoothNs = slope * (double) (sizes[part + 1] - sizes[part]);
        return (rise(rounds, part) - smoothNs)
                / median(rounds.length, round -> Math.min(rounds[round][part], rounds[round][part + 1]));
    }

    private static double rise(double[][] rounds, int part) {
        return median(rounds.length, round -> rounds[round][part + 1] - rounds[round][part]);
    }

    private double[][] measure(long[] sizes, int count) {
        double[][] rounds = new double[count][sizes.length];
        List<Integer> turns = IntStream.range(0, sizes.length).boxed().collect(Collectors.toCollection(ArrayList::new));
        for (double[] round : rounds) {
            Collections.shuffle(turns, order);
            turns.forEach(turn -> round[turn] = timeNs.applyAsDouble(sizes[turn]));
        }
        return rounds;
    }

    private static double median(int count, IntToDoubleFunction value) {
        return new Median()
                .evaluate(IntStream.range(0, count).mapToDouble(value).toArray());
    }
}
