package org.linkgauge.internal.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run's verdict rests on, besides its findings.
 *
 * @param coverage what was measured, as a phrase such as "all 30 directed pairs of 6 ranks"
 * @param limits each limit that the user set, beside the figures that were held to it
 * @param unverified what could be neither cleared nor blamed, each with what to run; any of them prevents a pass
 */
public record Review(String coverage, List<Limit> limits, List<String> unverified) {

    /**
     * One limit on one point, or on one series of a matrix. Figures are in the criterion's unit, and null if nothing
     * that was measured has that figure. In a matrix they are those of the parallel steps, before any retest.
     *
     * @param missed how many pairs missed it
     */
    public record Limit(
            Criterion criterion,
            PointKey key,
            double limit,
            @Nullable Double worst,
            @Nullable Double median,
            long missed) {}
}
