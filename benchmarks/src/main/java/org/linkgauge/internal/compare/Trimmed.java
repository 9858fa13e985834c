package org.linkgauge.internal.compare;

import java.util.Arrays;
import java.util.List;

/**
 * The 20% trimmed mean of some forks, with Yuen's variance. A few forks that a neighbour disturbed neither move it nor
 * widen it, and below 5 forks it is the plain mean.
 *
 * @param variance that of the mean; NaN for one value
 * @param degrees its degrees of freedom
 */
record Trimmed(int count, double mean, double variance, int degrees) {
    static Trimmed of(List<Double> values) {
        double[] sorted =
                values.stream().mapToDouble(Double::doubleValue).sorted().toArray();
        int cut = sorted.length / 5;
        int kept = sorted.length - 2 * cut;
        double[] winsorized = Arrays.stream(sorted)
                .map(value -> Math.max(sorted[cut], Math.min(sorted[cut + kept - 1], value)))
                .toArray();
        double centre = Arrays.stream(winsorized).average().orElseThrow();
        double squares = Arrays.stream(winsorized)
                .map(value -> (value - centre) * (value - centre))
                .sum();
        double mean = Arrays.stream(sorted, cut, cut + kept).average().orElseThrow();
        return new Trimmed(sorted.length, mean, squares / ((double) kept * (kept - 1)), kept - 1);
    }

    /** The variance of one fork. */
    double forkVariance() {
        return variance * count;
    }
}
