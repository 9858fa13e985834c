package org.linkgauge.internal.analysis.compare;

import org.jspecify.annotations.Nullable;

/**
 * What the user asks of a comparison.
 *
 * @param threshold the least change that matters: 0.05 for 5%
 * @param drift the standard deviation between runs made at different times; null to estimate it
 * @param asMeasured whether to make no allowance for the machine's pace
 */
public record Rules(double threshold, @Nullable Double drift, boolean asMeasured) {
    public static final Rules USUAL = new Rules(0.05, null);

    /** The chance that a comparison of equal sides calls any figure slower or faster. */
    static final double ERROR_RATE = 0.05;

    public Rules(double threshold, @Nullable Double drift) {
        this(threshold, drift, false);
    }

    double logThreshold() {
        return Math.log1p(threshold);
    }

    /**
     * The one rule for points and links.
     *
     * @param logSlowdown above 0 if the new side is slower
     * @param halfWidth that of the interval that must lie within the threshold
     * @param significant whether chance is ruled out, after the correction for all tests
     */
    Verdict verdict(double logSlowdown, double halfWidth, boolean significant) {
        if (significant && Math.abs(logSlowdown) > logThreshold()) {
            return logSlowdown > 0 ? Verdict.SLOWER : Verdict.FASTER;
        }
        return Math.abs(logSlowdown) + halfWidth <= logThreshold() ? Verdict.SAME : Verdict.INCONCLUSIVE;
    }
}
