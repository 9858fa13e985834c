package org.linkgauge.internal.format.chart;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramIterationValue;
import org.linkgauge.internal.result.Percentiles;

/**
 * A point's samples, thinned out for drawing. Times are one-way, in microseconds.
 *
 * @param histogram the middle of each bin and its share of the samples in percent, up to p99.9; bins are 2% wide or more
 * @param tail 1 / (1 - percentile) and the time there, as far as the samples reach
 */
public record Distribution(long samples, List<List<Double>> histogram, List<List<Double>> tail) {
    private static final double LEAST_BIN = 0.02;

    /** Bins narrower than a few ticks of the clock would make a comb. */
    private static final double LEAST_BIN_NS = 30;

    private static final int STEPS_PER_NINE = 10;

    public static Distribution of(Percentiles percentiles) {
        Histogram samples = percentiles.histogram();
        double width = Math.max(
                Math.max(LEAST_BIN, 2 / Math.sqrt((double) percentiles.count())),
                LEAST_BIN_NS / (double) Math.max(1, samples.getValueAtPercentile(50)));
        long last = samples.getValueAtPercentile(99.9);
        NavigableMap<Long, Long> bins = new TreeMap<>();
        for (HistogramIterationValue value : samples.recordedValues()) {
            if (value.getValueIteratedTo() <= last) {
                long bin = Math.round(Math.log((double) Math.max(1, value.getValueIteratedTo())) / width);
                bins.merge(bin, value.getCountAtValueIteratedTo(), Long::sum);
                bins.putIfAbsent(bin - 1, 0L);
                bins.putIfAbsent(bin + 1, 0L);
            }
        }
        List<List<Double>> histogram = new ArrayList<>();
        bins.forEach((bin, count) -> histogram.add(pair(
                percentiles.scale().latencyNs(Math.exp(bin * width)) / 1000, 100.0 * count / percentiles.count())));
        List<List<Double>> tail = new ArrayList<>();
        for (int step = 0; step <= STEPS_PER_NINE * Math.log10((double) percentiles.count()); step++) {
            double oneIn = Math.pow(10, (double) step / STEPS_PER_NINE);
            tail.add(pair(oneIn, percentiles.latencyNs(100 - 100 / oneIn) / 1000));
        }
        return new Distribution(percentiles.count(), histogram, tail);
    }

    private static List<Double> pair(double x, double y) {
        return List.of(rounded(x), rounded(y));
    }

    /** To five digits. BigDecimal would take a fifth of the report's time. */
    private static double rounded(double value) {
        int decimals = value > 0 ? 4 - (int) Math.floor(Math.log10(value)) : 0;
        double scale = Math.pow(10, Math.abs(decimals));
        return decimals >= 0 ? Math.rint(value * scale) / scale : Math.rint(value / scale) * scale;
    }
}
