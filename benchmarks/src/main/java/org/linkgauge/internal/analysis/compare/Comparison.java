package org.linkgauge.internal.analysis.compare;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Disturbance;
import org.linkgauge.internal.result.PointKey;

/**
 * Two sides compared. It is also the layout of {@code compare --format json}.
 *
 * @param interleaved whether {@code ab} measured the sides in turn, so that drift cancels
 * @param confidence the level of each interval
 * @param missing the points that only one side measured
 * @param differences what differed between the environments
 */
public record Comparison(
        List<String> base,
        @JsonProperty("new") List<String> changed,
        double threshold,
        boolean interleaved,
        double confidence,
        List<Row> points,
        List<Links> matrices,
        List<Missing> missing,
        List<Difference> differences,
        List<String> notes) {

    /**
     * One point.
     *
     * @param verdict null if a side has one figure, and so no spread
     * @param needed what would settle it, if it is inconclusive and anything within reason would
     * @param disturbances those of any fork of either side
     */
    public record Row(
            PointKey key,
            int baseForks,
            int newForks,
            List<Ratio> ratios,
            @Nullable Verdict verdict,
            @Nullable Needed needed,
            List<Disturbance> disturbances) {
        public Optional<Ratio> ratio(Metric metric) {
            return ratios.stream().filter(ratio -> ratio.metric() == metric).findFirst();
        }
    }

    /**
     * One figure of a point: new over base.
     *
     * @param measuredRatio the ratio with no allowance for the machine's pace; null if none was made
     * @param correctedP the p-value of "no change", corrected for all figures of the comparison
     */
    public record Ratio(
            Metric metric,
            double base,
            @JsonProperty("new") double changed,
            double ratio,
            @Nullable Double measuredRatio,
            @Nullable Double low,
            @Nullable Double high,
            @Nullable Double correctedP,
            @Nullable Interval deciding,
            @Nullable Verdict verdict) {}

    /** More forks on each side, or else more runs like the present ones at other times. The other count is 0. */
    public record Needed(int moreForks, int moreRuns) {}

    /**
     * A point that one side lacks.
     *
     * @param onlyIn {@code base} or {@code new}
     * @param reason the other side's
     * @param verdict slower if it failed on the new side, inconclusive if that skipped it, and otherwise null
     */
    public record Missing(
            PointKey key,
            String onlyIn,
            String reason,
            @Nullable Verdict verdict) {}

    /** A value is null where its side does not record the fact. */
    public record Difference(
            String name,
            @Nullable String base,
            @JsonProperty("new") @Nullable String changed) {}

    /** The version of the JSON layout. */
    @JsonProperty
    public int comparisonFormat() {
        return 1;
    }

    /** That of the point of most concern; inconclusive if no point has a verdict. */
    @JsonProperty
    public Verdict verdict() {
        return verdicts().max(Comparator.naturalOrder()).orElse(Verdict.INCONCLUSIVE);
    }

    public long count(@Nullable Verdict verdict) {
        return points.stream().filter(row -> row.verdict() == verdict).count();
    }

    /** Whether every point is slower, faster or the same. */
    public boolean settled() {
        return overlaps()
                && count(Verdict.INCONCLUSIVE) + count(null) == 0
                && matrices.stream().allMatch(links -> links.inconclusive() + links.ratioOnly() == 0);
    }

    /** Whether the sides have anything in common. */
    public boolean overlaps() {
        return !points.isEmpty()
                || matrices.stream().anyMatch(links -> links.count() > 0)
                || missing.stream().anyMatch(point -> point.verdict() == Verdict.SLOWER);
    }

    public boolean fails(boolean strict) {
        boolean whole = missing.isEmpty() && matrices.stream().allMatch(links -> links.missing() == 0);
        return verdict() == Verdict.SLOWER || (strict && !(settled() && whole));
    }

    private Stream<Verdict> verdicts() {
        return Stream.of(
                        points.stream().map(row -> Objects.requireNonNullElse(row.verdict(), Verdict.INCONCLUSIVE)),
                        matrices.stream().map(Links::verdict),
                        missing.stream().flatMap(point -> Stream.ofNullable(point.verdict())))
                .flatMap(Function.identity());
    }
}
