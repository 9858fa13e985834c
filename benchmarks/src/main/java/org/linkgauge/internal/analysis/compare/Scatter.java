package org.linkgauge.internal.analysis.compare;

import org.apache.commons.math3.distribution.NormalDistribution;

/** The median and the robust spread of millions of logarithms of ratios, in little memory. */
final class Scatter {
    private static final double STEP = 1e-4;
    private static final int ZERO = 100_000;
    private static final double DEVIATION_PER_MAD =
            1 / new NormalDistribution(null, 0, 1).inverseCumulativeProbability(0.75);

    private final long[] bins = new long[2 * ZERO + 1];
    private long count;

    void add(double logRatio) {
        bins[ZERO + (int) Math.max(-ZERO, Math.min(ZERO, Math.round(logRatio / STEP)))]++;
        count++;
    }

    long count() {
        return count;
    }

    double median() {
        return (middle(bins) - ZERO) * STEP;
    }

    /** The standard deviation, as the median absolute deviation tells it. */
    double deviation() {
        double median = middle(bins);
        long[] distances = new long[bins.length];
        for (int bin = 0; bin < bins.length; bin++) {
            distances[(int) Math.abs(bin - median)] += bins[bin];
        }
        return DEVIATION_PER_MAD * middle(distances) * STEP;
    }

    private double middle(long[] counts) {
        return (binOf(counts, (count + 1) / 2) + binOf(counts, count / 2 + 1)) / 2.0;
    }

    private static int binOf(long[] counts, long rank) {
        int bin = 0;
        for (long seen = counts[0]; seen < rank; seen += counts[bin]) {
            bin++;
        }
        return bin;
    }
}
