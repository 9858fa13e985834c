package org.linkgauge.internal.analysis.diagnosis;

import org.linkgauge.internal.result.LinkClasses;
import org.linkgauge.internal.result.Series;

/**
 * How much worse than its class a pair may be without becoming a suspect. All but the last are factors on a time.
 *
 * @param withinHost stands for the first two within a host, where caches and memory channels make healthy pairs differ
 * @param tail for the mean and the p99 of a latency
 * @param stallNs the shortest pause that counts as a stall
 */
public record Tolerances(double bandwidth, double latency, double withinHost, double tail, double stallNs) {
    public static final Tolerances USUAL = new Tolerances(1.25, 1.5, 2.5, 3, 20e6);

    /** A stream of messages up to this size is bound by the CPUs at its ends, and scatters as a latency does. */
    private static final long SHORT_BYTES = 1024;

    /** Virtual hosts that share a core are one machine, and what its CPU bounds differs from core to core as within a host. */
    double of(Series series, int linkClass) {
        return LinkClasses.withinHost(linkClass) || (LinkClasses.sharesCore(linkClass) && boundByCpu(series))
                ? withinHost
                : betweenHosts(series);
    }

    double betweenHosts(Series series) {
        return boundByCpu(series) ? latency : bandwidth;
    }

    static boolean boundByCpu(Series series) {
        return series.measuresLatency() || series.key().sizeBytes() <= SHORT_BYTES;
    }
}
