package org.linkgauge.internal.analysis.diagnosis;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.result.Series;

/**
 * Absolute limits that every pair must meet.
 *
 * @param bandwidthMbS the least bandwidth, in 10^6 bytes per second
 * @param latencyNs the longest median one-way latency
 */
public record Expectations(
        @Nullable Double bandwidthMbS, @Nullable Double latencyNs) {
    public static final Expectations NONE = new Expectations(null, null);

    /** Refuses a limit that none of these series could be held to. */
    public void requireMeasuredBy(List<Series> all) {
        if (bandwidthMbS != null && all.stream().allMatch(Series::measuresLatency)) {
            throw new UsageException(
                    "--expect-bandwidth needs a bandwidth to judge; add the pattern unidirectional, or a size above 8KiB");
        }
        if (latencyNs != null && all.stream().noneMatch(Series::measuresLatency)) {
            throw new UsageException(
                    "--expect-latency needs a latency to judge; add the pattern pingpong with a size up to 8KiB");
        }
    }

    /** The longest time allowed in each series that is held to a limit: the shortest messages, and the longest. */
    Map<Integer, Double> limitsNs(List<Series> all) {
        Comparator<Series> bySize = Comparator.comparingLong(
                        (Series series) -> series.key().sizeBytes())
                .thenComparingInt(series -> series.key().window());
        Map<Integer, Double> limits = new TreeMap<>();
        Double longestNs = latencyNs;
        Double leastMbS = bandwidthMbS;
        if (longestNs != null) {
            all.stream()
                    .filter(Series::measuresLatency)
                    .min(bySize)
                    .ifPresent(series -> limits.put(all.indexOf(series), longestNs));
        }
        if (leastMbS != null) {
            all.stream()
                    .filter(series -> !series.measuresLatency())
                    .max(bySize)
                    .ifPresent(series -> limits.put(all.indexOf(series), series.bandwidthMbS(1) / leastMbS));
        }
        return limits;
    }
}
