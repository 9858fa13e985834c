package org.linkgauge.internal.analysis.compare;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.PointKey;

/**
 * One series of two matrices, link by link. Each direction is a link.
 *
 * @param medianRatio new over base, in {@code metric}; null if no link has figures on both sides
 * @param medianVerdict that of the median link within hosts or between them, whichever is of more concern
 * @param singleLinkRatio from which ratio on a single link is called slower; like {@code medianVerdict}, null for few links
 * @param missing how many links only one side measured
 * @param links all of them, or the 1,000 of most concern
 */
public record Links(
        PointKey key,
        Metric metric,
        @Nullable Double medianRatio,
        @Nullable Verdict medianVerdict,
        @Nullable Double singleLinkRatio,
        long slower,
        long faster,
        long same,
        long inconclusive,
        long ratioOnly,
        long missing,
        List<Link> links) {

    /**
     * One link. A link that stopped working is slower, and has no new figure.
     *
     * @param src the host and rank on the new side
     * @param verdict null if there are too few links to tell their spread
     */
    public record Link(
            String src,
            String dst,
            double base,
            @JsonProperty("new") @Nullable Double changed,
            @Nullable Double ratio,
            @Nullable Double low,
            @Nullable Double high,
            @Nullable Interval deciding,
            @Nullable Verdict verdict) {}

    /** How many links both sides have. */
    public long count() {
        return slower + faster + same + inconclusive + ratioOnly;
    }

    @JsonProperty
    public Verdict verdict() {
        if (slower > 0 || medianVerdict == Verdict.SLOWER) {
            return Verdict.SLOWER;
        }
        if (inconclusive + ratioOnly > 0 || count() == 0) {
            return Verdict.INCONCLUSIVE;
        }
        return faster > 0 ? Verdict.FASTER : Verdict.SAME;
    }
}
