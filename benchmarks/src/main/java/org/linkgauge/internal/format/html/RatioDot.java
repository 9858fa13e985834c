package org.linkgauge.internal.format.html;

import java.util.Comparator;
import java.util.Objects;
import org.linkgauge.internal.analysis.compare.Comparison;
import org.linkgauge.internal.analysis.compare.Interval;
import org.linkgauge.internal.analysis.compare.Metric;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Titles;

/**
 * One point of a comparison, by the figure that gave it its verdict. Ratios are of times, so above 1 is slower.
 *
 * @param low an end of the interval that decides
 */
record RatioDot(String sweep, long size, String figure, double ratio, double low, double high, String verdict) {
    static RatioDot of(Comparison.Row row) {
        Comparison.Ratio shown = row.ratios().stream()
                .min(Comparator.<Comparison.Ratio, Boolean>comparing(ratio -> ratio.verdict() != row.verdict())
                        .thenComparing(ratio -> (ratio.metric() == Metric.BANDWIDTH)
                                != (row.key().window() > 1)))
                .orElseThrow();
        double power = shown.metric() == Metric.BANDWIDTH ? -1 : 1;
        Interval ends = Objects.requireNonNullElse(shown.deciding(), new Interval(shown.ratio(), shown.ratio()));
        return new RatioDot(
                Titles.sweep(row.key()),
                row.key().sizeBytes(),
                Names.of(shown.metric()),
                Math.pow(shown.ratio(), power),
                Math.pow(ends.low(), power),
                Math.pow(ends.high(), power),
                Objects.toString(shown.verdict(), "no verdict"));
    }
}
