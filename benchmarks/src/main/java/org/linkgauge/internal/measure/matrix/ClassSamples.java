package org.linkgauge.internal.measure.matrix;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.linkgauge.internal.job.step.ClassSum;
import org.linkgauge.internal.result.LinkClasses;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Samples;

/** The samples of all pairs of each class and series so far. */
final class ClassSamples {
    private final Map<List<Object>, Sum> sums = new LinkedHashMap<>();

    private static final class Sum {
        private final Histogram histogram = new Histogram(3);
        private long cells;
        private long totalNs;
        private long minNs = Long.MAX_VALUE;
        private long maxNs;
    }

    void add(Matrix.LinkClass kept) {
        Samples samples = kept.samples();
        grow(kept.series(), kept.name(), kept.cells(), samples.totalNs(), samples.minNs(), samples.maxNs())
                .add(samples.decode());
    }

    void add(ClassSum more) {
        more.addTo(grow(
                more.series(),
                LinkClasses.name(more.linkClass()),
                more.cells(),
                more.totalNs(),
                more.minNs(),
                more.maxNs()));
    }

    List<Matrix.LinkClass> all() {
        List<Matrix.LinkClass> all = new ArrayList<>();
        sums.forEach((key, sum) -> all.add(new Matrix.LinkClass(
                (int) key.get(0),
                (String) key.get(1),
                sum.cells,
                Samples.of(
                        List.of(new Samples.Iteration(sum.histogram.getTotalCount(), sum.totalNs)),
                        sum.minNs,
                        sum.maxNs,
                        sum.histogram))));
        return all;
    }

    void clear() {
        sums.clear();
    }

    private Histogram grow(int series, String name, long cells, long totalNs, long minNs, long maxNs) {
        Sum sum = sums.computeIfAbsent(List.of(series, name), unused -> new Sum());
        sum.cells += cells;
        sum.totalNs += totalNs;
        sum.minNs = Math.min(sum.minNs, minNs);
        sum.maxNs = Math.max(sum.maxNs, maxNs);
        return sum.histogram;
    }
}
