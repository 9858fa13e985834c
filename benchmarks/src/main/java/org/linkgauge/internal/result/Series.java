package org.linkgauge.internal.result;

import java.math.BigDecimal;
import java.math.MathContext;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.Sizes;

/**
 * One pattern and size that a matrix measures on every pair.
 *
 * @param key its ranks are -1
 * @param route the library and protocol, as the first pair between hosts (or else the first of all) reported them
 */
public record Series(PointKey key, Scale scale, Route route) {

    /** Whether it tells of latency rather than of bandwidth. */
    public boolean measuresLatency() {
        return key.measuresLatency();
    }

    /** Whether payload goes only from source to destination, so that a slow cell tells a direction. */
    public boolean oneWay() {
        return key.info().traffic() == PatternInfo.Traffic.ONE_WAY;
    }

    /** The time by which pairs are compared: for latency the median, which a single hiccup does not move. */
    public double typicalNs(Cell cell) {
        return measuresLatency() && !Double.isNaN(cell.p50Ns()) ? cell.p50Ns() : cell.meanNs();
    }

    /** In 10^6 bytes per second, at a one-way time. */
    public double bandwidthMbS(double latencyNs) {
        return scale.bandwidthMbS(key.sizeBytes(), latencyNs);
    }

    /** "unidirectional 1 MiB", for messages. */
    public String name() {

        return key.pattern() + " "
                + (key.hostToHost() ? "" : key.srcMemory() + ":" + key.dstMemory() + " " + key.path() + " ")
                + Sizes.format(key.sizeBytes());
    }

    /** What its typical figure is called: "median one-way latency" or "mean bandwidth". Only our own pairs have a median. */
    public String figureName(boolean hasMedian) {
        return measuresLatency()
                ? (hasMedian ? "median " : "mean ") + key.info().timeName(key.operation())
                : "mean " + key.info().bandwidthName();
    }

    public String unit() {
        return measuresLatency() ? "µs" : "MB/s";
    }

    /** A time in that unit. */
    public double value(double latencyNs) {
        return measuresLatency() ? latencyNs / 1000 : bandwidthMbS(latencyNs);
    }

    /** A time as people judge this series: "1.52 us" or "11.9 MB/s". */
    public String figure(double latencyNs) {
        return measuresLatency()
                ? Durations.rounded(latencyNs)
                : new BigDecimal(bandwidthMbS(latencyNs))
                                .round(new MathContext(3))
                                .toPlainString() + " MB/s";
    }
}
