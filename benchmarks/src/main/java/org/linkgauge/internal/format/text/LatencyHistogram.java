package org.linkgauge.internal.format.text;

import java.util.Collections;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramIterationValue;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.result.Percentiles;
import org.linkgauge.internal.result.Point;

/** A point's latency distribution as bars: even steps on a logarithmic axis up to p99, and the tail in a last row. */
public final class LatencyHistogram {
    private static final int ROWS = 12;
    private static final int WIDTH = 50;

    private LatencyHistogram() {}

    public static String render(Point point) {
        return "Latency histogram at " + Sizes.format(point.key().sizeBytes())
                + (point.disturbances().isEmpty() ? "" : " (" + point.disturbedBy() + ")") + "\n"
                + render(point.percentiles().orElseThrow());
    }

    public static String render(Percentiles percentiles) {
        Histogram histogram = percentiles.histogram();
        long first = Math.max(1, percentiles.minNs());
        double step = Math.pow((double) histogram.getValueAtPercentile(99) / first, 1.0 / ROWS);
        NavigableMap<Long, Long> countUpTo = new TreeMap<>();
        for (int row = 1; row <= ROWS; row++) {
            long bound = histogram.highestEquivalentValue(Math.round(first * Math.pow(step, row)));
            countUpTo.put(bound, 0L);
        }
        countUpTo.put(histogram.getMaxValue(), 0L);
        for (HistogramIterationValue value : histogram.recordedValues()) {
            countUpTo.merge(
                    countUpTo.ceilingKey(value.getValueIteratedTo()), value.getCountAtValueIteratedTo(), Long::sum);
        }
        long tallest = Collections.max(countUpTo.values());
        TextTable table = new TextTable(3, "up to us", "samples", "share", "");
        countUpTo.forEach((bound, count) -> table.add(
                TextTable.micros(percentiles.scale().latencyNs((double) Math.min(bound, percentiles.maxNs()))),
                Long.toString(count),
                String.format(Locale.ROOT, "%.2f%%", 100.0 * count / percentiles.count()),
                "#".repeat((int) Math.ceil((double) WIDTH * count / tallest))));
        return table.render();
    }
}
