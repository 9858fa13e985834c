package org.linkgauge.internal.analysis.diagnosis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.result.Criterion;
import org.linkgauge.internal.result.PointKey;

/** The limits that a user has set. Times are in nanoseconds, and bandwidth is in 10^6 bytes per second. */
public record Expectations(Map<Criterion, Double> limits) {
    public static final Expectations NONE = new Expectations(Map.of());

    /** One limit on one point, or on one series of a matrix. */
    record Held(Criterion criterion, double limit, PointKey key) {}

    /** Refuses a limit that none of these points could be held to. */
    public void requireMeasuredBy(List<PointKey> keys) {
        for (Criterion criterion : limits.keySet()) {
            if (on(keys).stream().noneMatch(held -> held.criterion() == criterion)) {
                throw new UsageException(criterion.option()
                        + (criterion == Criterion.BANDWIDTH
                                ? " needs a bandwidth to judge; add the pattern unidirectional, or a size above 8KiB"
                                : " needs a latency to judge; add the pattern pingpong with a size up to 8KiB"));
            }
        }
    }

    /**
     * For each transport, operation, memory pair, load and number of ranks, a latency limit applies to the shortest messages, and a
     * bandwidth limit to the longest.
     */
    List<Held> on(List<PointKey> keys) {
        Comparator<PointKey> bySize =
                Comparator.comparingLong(PointKey::sizeBytes).thenComparingInt(PointKey::window);
        Collection<List<PointKey>> groups = keys.stream()
                .filter(key -> key.load() == null || !key.load().endsWith(PointKey.SAME_CLASS))
                .collect(Collectors.groupingBy(
                        key -> Arrays.asList(
                                key.transport(),
                                key.operation(),
                                key.srcMemory(),
                                key.dstMemory(),
                                key.load(),
                                key.ranks()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values();
        List<Held> held = new ArrayList<>();
        new TreeMap<>(limits).forEach((criterion, limit) -> {
            boolean rate = criterion == Criterion.BANDWIDTH;
            for (List<PointKey> group : groups) {
                List<PointKey> fit = group.stream()
                        .filter(key -> key.measuresLatency() != rate)
                        .sorted(rate ? bySize.reversed() : bySize)
                        .toList();
                fit.stream()
                        .filter(key -> bySize.compare(key, fit.get(0)) == 0)
                        .forEach(key -> held.add(new Held(criterion, limit, key)));
            }
        });
        return held;
    }
}
