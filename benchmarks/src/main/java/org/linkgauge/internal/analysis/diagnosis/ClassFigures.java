package org.linkgauge.internal.analysis.diagnosis;

import java.util.Arrays;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.LinkClasses;
import org.linkgauge.internal.result.Quantiles;
import org.linkgauge.internal.result.Series;

/** The figures of all pairs of one class in one series, from which its {@link Baseline} follows. */
final class ClassFigures {
    private static final double DEVIATIONS = 5;

    private final Series series;
    private final int linkClass;
    final Quantiles typical = new Quantiles();
    private final Quantiles means = new Quantiles();
    private final Quantiles tails = new Quantiles();
    private final Quantiles retransmissions = new Quantiles();
    private final int[] hostOf;
    private final long[] byHost;

    ClassFigures(Series series, int linkClass, int[] hostOf) {
        this.hostOf = hostOf;
        byHost = new long[hostOf.length];
        this.series = series;
        this.linkClass = linkClass;
    }

    void add(Cell cell) {
        typical.add(series.typicalNs(cell));
        means.add(cell.meanNs());
        tails.add(cell.p99Ns());
        retransmissions.add((double) cell.context().retransmissions() / Math.max(1, cell.samples()));
        byHost[hostOf[cell.src()]]++;
        byHost[hostOf[cell.dst()]]++;
    }

    /** Whether one host is in half of the pairs or more, so that their median would be its own if it were bad. */
    boolean lacksMajority() {
        return !LinkClasses.withinHost(linkClass)
                && 2 * Arrays.stream(byHost).max().orElse(0) >= typical.count();
    }

    /** Whether most pairs are far slower than the best tenth, as they are if two hosts of six are bad. Latency scatters more. */
    boolean mostlySlow(Tolerances tolerances, boolean retested) {
        double tolerance = tolerances.betweenHosts(series);
        return !LinkClasses.withinHost(linkClass)
                && typical.at(50)
                        > typical.at(10) * Math.pow(tolerance, (series.measuresLatency() ? 4 : 2) * (retested ? 1 : 2));
    }

    /**
     * Faults only slow pairs down, so the spread is taken from the fast side, where they cannot widen it. Where one bad
     * uplink or host can slow most pairs, the best quarter stands for the class, and elsewhere the median.
     *
     * @param retested whether suspects get a retest, so that a noisy class need not hide a fault to avoid false alarms
     */
    Baseline baseline(Tolerances tolerances, boolean retested) {
        boolean best = LinkClasses.betweenSwitches(linkClass) || lacksMajority();
        boolean mostlySlow = mostlySlow(tolerances, retested);
        double percentile = mostlySlow ? 10 : best ? 25 : 50;
        double usualNs = typical.at(percentile);
        // The distance of those percentiles in a normal distribution, in standard deviations.
        double deviation = mostlySlow ? 0 : Math.log(usualNs / typical.at(best ? 5 : 25)) / (best ? 0.970 : 0.674);

        double tolerance = tolerances.of(series, linkClass);
        double factor = Math.max(tolerance, Math.exp(DEVIATIONS * deviation));
        return new Baseline(
                series,
                tolerances,
                linkClass,
                usualNs,
                usualNs * (retested ? Math.min(factor, tolerance * tolerance) : factor),
                tolerance,
                means.at(percentile),
                tails.at(percentile),
                retransmissions.at(percentile));
    }
}
