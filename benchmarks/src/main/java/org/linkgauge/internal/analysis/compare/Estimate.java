package org.linkgauge.internal.analysis.compare;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.commons.math3.distribution.TDistribution;
import org.jspecify.annotations.Nullable;

/**
 * The logarithm of a ratio, and what makes it uncertain.
 *
 * @param parts independent sources of error
 */
record Estimate(double logRatio, List<Part> parts) {
    /** The degrees of freedom of a variance that is given rather than measured. */
    static final double KNOWN = 1e6;

    private static final int MOST_FORKS = 200;
    private static final int MOST_RUNS = 30;

    /** What makes a source of error smaller. */
    enum Cure {
        FORKS,
        RUNS,
        NOTHING
    }

    /** Parts with the same {@code sample} were estimated from the same forks, and share their degrees of freedom. */
    record Part(double variance, double degrees, Cure cure, String sample) {}

    double halfWidth(double errorRate) {
        return -distribution().inverseCumulativeProbability(errorRate / 2) * error();
    }

    double pValue() {
        return 2 * distribution().cumulativeProbability(-Math.abs(logRatio) / error());
    }

    /**
     * The least that would settle it, if the ratio and the spread stayed as they are. Forks come first, being cheaper.
     *
     * @param errorRate that of the interval
     * @param correctedRate that of the test for a change
     */
    Comparison.@Nullable Needed needed(
            int forks, int runs, double logThreshold, double errorRate, double correctedRate) {
        boolean beyond = Math.abs(logRatio) > logThreshold;
        Predicate<Estimate> settled = estimate ->
                beyond ? estimate.pValue() <= correctedRate : estimate.pValue(logThreshold) <= 2 * errorRate;
        for (int more = 1; more <= MOST_FORKS; more++) {
            if (settled.test(repeated(1 + (double) more / forks, 1))) {
                return new Comparison.Needed(more, 0);
            }
        }
        for (int more = 1; more <= MOST_RUNS; more++) {
            double times = 1 + (double) more / runs;
            if (settled.test(repeated(times, times))) {
                return new Comparison.Needed(0, more);
            }
        }
        return null;
    }

    /** The error rate at which the interval just reaches a bound that lies beyond the ratio. */
    private double pValue(double bound) {
        return new Estimate(bound - Math.abs(logRatio), parts).pValue();
    }

    Estimate repeated(double forkTimes, double runTimes) {
        List<Part> smaller = new ArrayList<>();
        for (Part part : parts) {
            double times = switch (part.cure()) {
                case FORKS -> forkTimes;
                case RUNS -> runTimes;
                case NOTHING -> 1;
            };
            smaller.add(new Part(part.variance() / times, part.degrees() * forkTimes, part.cure(), part.sample()));
        }
        return new Estimate(logRatio, smaller);
    }

    private double error() {
        return Math.sqrt(parts.stream().mapToDouble(Part::variance).sum());
    }

    /** Student's, with Welch and Satterthwaite's degrees of freedom. */
    private TDistribution distribution() {
        Map<String, Double> weights = new HashMap<>();
        parts.forEach(part -> weights.merge(part.sample(), part.variance() / Math.sqrt(part.degrees()), Double::sum));
        double squares = weights.values().stream().mapToDouble(it -> it * it).sum();
        return new TDistribution(null, Math.min(KNOWN, Math.pow(error(), 4) / squares));
    }
}
