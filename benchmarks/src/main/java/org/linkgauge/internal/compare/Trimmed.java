package org.linkgauge.internal.compare;

import java.util.Arrays;
import java.util.List;

/**
 * A trimmed mean of some forks, with Yuen's variance. Forks that a neighbour disturbed neither move it nor widen it.
 *
 * @param variance that of the mean; NaN for one value
 * @param degrees its degrees of freedom
 */
record Trimmed(int count, double mean, double variance, int degrees) {
    /** The percentages of the lowest and of the highest values that are left out, each rounded down to whole forks. */
    record Cut(int low, int high) {
        /** Below 5 forks this leaves the plain mean. */
        static final Cut EVEN = new Cut(20, 20);

        private static final int MANY_FORKS = 20;

        /**
         * For sides that were measured at different times. Other work on a machine only ever slows a fork, and how much
         * there is of it is most of the drift, so many forks are judged by their faster half.
         */
        static Cut apart(Metric metric, int forks) {
            if (forks < MANY_FORKS) {
                return EVEN;
            }
            return metric.worse() > 0 ? new Cut(10, 50) : new Cut(50, 10);
        }

        Trimmed of(List<Double> values) {
            double[] sorted =
                    values.stream().mapToDouble(Double::doubleValue).sorted().toArray();
            int start = sorted.length * low / 100;
            int end = sorted.length - sorted.length * high / 100;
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

        Trimmed pooled(List<List<Double>> runs) {
            return of(runs.stream().flatMap(List::stream).toList());
        }
    }

    /** The variance of one fork. */
    double forkVariance() {
        return variance * count;
    }
}
