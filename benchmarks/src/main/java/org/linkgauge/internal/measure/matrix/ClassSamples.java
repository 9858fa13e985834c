package org.linkgauge.internal.measure.matrix;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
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

    /** {@code decoded} is the histogram of the samples. */
    void add(Matrix.LinkClass more, Histogram decoded) {
        Sum sum = sums.computeIfAbsent(List.of(more.series(), more.name()), unused -> new Sum());
        sum.histogram.add(decoded);
        sum.cells += more.cells();
        sum.totalNs += more.samples().totalNs();
        sum.minNs = Math.min(sum.minNs, more.samples().minNs());
        sum.maxNs = Math.max(sum.maxNs, more.samples().maxNs());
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
}
