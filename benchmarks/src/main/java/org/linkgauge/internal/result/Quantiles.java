package org.linkgauge.internal.result;

import org.HdrHistogram.Histogram;

/** The quantiles of any number of figures, to three digits and in constant memory. */
public final class Quantiles {
    private static final double UNITS = 1e6;
    private static final double MOST = 1e12;

    private final Histogram histogram = new Histogram(3);

    /** A figure that is not known, which is NaN, is left out. */
    public void add(double value) {
        if (!Double.isNaN(value)) {
            histogram.recordValue((long) (UNITS * Math.min(MOST, value)));
        }
    }

    public void add(Quantiles more) {
        histogram.add(more.histogram);
    }

    public long count() {
        return histogram.getTotalCount();
    }

    /** NaN if there is no figure. */
    public double at(double percentile) {
        return count() == 0 ? Double.NaN : histogram.getValueAtPercentile(percentile) / UNITS;
    }
}
