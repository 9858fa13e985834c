package org.linkgauge.internal.analysis.compare;

/**
 * The interval of a ratio that decides its verdict. A ratio within the threshold is "same" if this lies within the
 * threshold too. One beyond it is "slower" or "faster" if this, which is then corrected for all tests, excludes 1.
 */
public record Interval(double low, double high) {
    static Interval around(double ratio, double logHalfWidth) {
        return new Interval(ratio / Math.exp(logHalfWidth), ratio * Math.exp(logHalfWidth));
    }
}
