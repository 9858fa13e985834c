package org.linkgauge.internal.result;

import java.math.BigDecimal;
import java.math.MathContext;
import org.linkgauge.internal.common.Sizes;

/**
 * One pattern and size that a matrix measures on every pair.
 *
 * @param key its ranks are -1
 * @param route the library and protocol, as the first pair between hosts (or else the first of all) reported them
 */
public record Series(PointKey key, Scale scale, Route route) {
    /** Above this size a ping-pong's time is that of its bytes more than of the path. */
    private static final long SHORT_BYTES = 8192;

    /** Whether it tells of latency rather than of bandwidth. */
    public boolean measuresLatency() {
        return key.sizeBytes() == 0 || (key.window() == 1 && key.sizeBytes() <= SHORT_BYTES);
    }

    /** Whether payload goes only from source to destination, so that a slow cell tells a direction. */
    public boolean oneWay() {
        return key.pattern().equals("unidirectional");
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
        boolean onHost = key.srcMemory().equals("host")
                && key.dstMemory().equals("host")
                && key.path().equals("direct");
        return key.pattern() + " " + (onHost ? "" : key.srcMemory() + ":" + key.dstMemory() + " " + key.path() + " ")
                + Sizes.format(key.sizeBytes());
    }

    /** A time as people judge this series: "1.52 us" or "11.9 MB/s". */
    public String figure(double latencyNs) {
        double value = measuresLatency() ? latencyNs / 1000 : bandwidthMbS(latencyNs);
        return new BigDecimal(value).round(new MathContext(3)).toPlainString() + (measuresLatency() ? " us" : " MB/s");
    }
}
