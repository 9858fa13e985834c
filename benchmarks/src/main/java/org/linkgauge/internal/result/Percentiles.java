package org.linkgauge.internal.result;

import java.util.List;
import org.HdrHistogram.Histogram;

/** The latency distribution of some forks together. Percentiles are by nearest rank, and good to 0.1%. */
public record Percentiles(Scale scale, Histogram histogram, long minNs, long maxNs) {
    public static Percentiles of(Scale scale, List<Samples> forks) {
        return new Percentiles(
                scale,
                Samples.merge(forks),
                forks.stream().mapToLong(Samples::minNs).min().orElseThrow(),
                forks.stream().mapToLong(Samples::maxNs).max().orElseThrow());
    }

    /** The usual percentiles. One that too few samples support is NaN. */
    public record Spread(double minNs, double p50Ns, double p99Ns, double p999Ns, double maxNs) {}

    public Spread spread() {
        return new Spread(
                latencyNs(0),
                latencyNs(50),
                count() < Figures.SAMPLES_FOR_P99 ? Double.NaN : latencyNs(99),
                count() < 10 * Figures.SAMPLES_FOR_P99 ? Double.NaN : latencyNs(99.9),
                latencyNs(100));
    }

    public long count() {
        return histogram.getTotalCount();
    }

    /** The one-way latency at a percentile. 0 and 100 give the exact minimum and maximum. */
    public double latencyNs(double percentile) {
        long sampleNs = percentile == 0 ? minNs : histogram.getValueAtPercentile(percentile);
        return scale.latencyNs((double) Math.max(minNs, Math.min(maxNs, sampleNs)));
    }
}
