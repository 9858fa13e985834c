package org.linkgauge.internal.analysis.compare;

import java.util.Arrays;
import java.util.List;

/**
 * A trimmed mean of some forks, with Yuen's variance. Forks that a neighbour disturbed neither move it nor widen it.
 *
 * @param variance that of the mean; NaN for one value
 * @param degrees its degrees of freedom
 */
record Trimmed(int count, double mean, double variance, int degrees) {
    /** Left out at each end, rounded down to whole forks: below 5 forks this leaves the plain mean. */
    private static final int PERCENT = 20;

    static Trimmed of(List<Double> values) {
        double[] sorted =
                values.stream().mapToDouble(Double::doubleValue).sorted().toArray();
        int start = sorted.length * PERCENT / 100;
        int end = sorted.length - start;
        int kept = end - start;
        double[] winsorized = Arrays.stream(sorted)
                .map(value -> Math.max(sorted[start], Math.min(sorted[end - 1], value)))
                .toArray();
        double centre = Arrays.stream(winsorized).average().orElseThrow();
        double squares = Arrays.stream(winsorized)
                .map(value -> (value - centre) * (value - centre))
                .sum();
        double mean = Arrays.stream(sorted, start, end).average().orElseThrow();
        return new Trimmed(sorted.length, mean, squares / ((double) kept * (kept - 1)), kept - 1);
    }

    static Trimmed pooled(List<List<Double>> runs) {
        return of(runs.stream().flatMap(List::stream).toList());
    }

    /** The variance of one fork. */
    double forkVariance() {
        return variance * count;
    }
}
