package org.linkgauge.internal.analysis.diagnosis;

import org.HdrHistogram.Histogram;
import org.linkgauge.internal.result.Series;

/**
 * What is usual in one class of one series, and what is too slow.
 *
 * @param tolerance the factor on a time that is never a fault, however little the class spreads
 */
record Baseline(double usualNs, double limitNs, double tolerance) {
    private static final double DEVIATIONS = 5;
    private static final double BANDWIDTH_TOLERANCE = 1.25;
    private static final double LATENCY_TOLERANCE = 1.5;

    /** Caches and memory channels make healthy pairs of one host differ that much. */
    private static final double HOST_TOLERANCE = 2.5;

    /**
     * Faults only slow pairs down, so the spread is taken from the fast side, where they cannot widen it. One bad uplink
     * can slow most pairs between switches, so there the lower quartile stands for the class, and elsewhere the median.
     *
     * @param picoseconds the typical time of each pair
     * @param retested whether suspects get a retest, so that a noisy class need not hide a fault to avoid false alarms
     */
    static Baseline of(Series series, int linkClass, Histogram picoseconds, boolean retested) {
        boolean far = LinkClasses.betweenSwitches(linkClass);
        double usual = (double) picoseconds.getValueAtPercentile(far ? 25 : 50);
        double fast = (double) picoseconds.getValueAtPercentile(far ? 5 : 25);
        // The distance of those percentiles in a normal distribution, in standard deviations.
        double deviation = Math.log(usual / fast) / (far ? 0.970 : 0.674);
        double betweenHosts = series.measuresLatency() ? LATENCY_TOLERANCE : BANDWIDTH_TOLERANCE;
        double tolerance = LinkClasses.withinHost(linkClass) ? HOST_TOLERANCE : betweenHosts;
        double factor = Math.max(tolerance, Math.exp(DEVIATIONS * deviation));
        return new Baseline(
                usual / 1000, usual / 1000 * (retested ? Math.min(factor, tolerance * tolerance) : factor), tolerance);
    }
}
