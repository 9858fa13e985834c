package org.linkgauge.internal.analysis.compare;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/**
 * Pairs the points of another tool's log with those that measure the same on the other side, where their keys differ only in
 * what the log does not say, or in the window. Each such pairing is said in a note.
 */
final class Counterparts {
    private Counterparts() {}

    static List<Source> aligned(List<Source> side, List<Source> other) {
        Set<PointKey> theirs = other.stream()
                .flatMap(source -> source.points().stream())
                .map(Point::key)
                .collect(Collectors.toSet());
        return side.stream()
                .map(source -> source.ours() || source.origin().tool().equals("jmh") ? source : aligned(source, theirs))
                .toList();
    }

    private static Source aligned(Source source, Set<PointKey> others) {
        Map<PointKey, PointKey> pairs = new HashMap<>();
        Set<PointKey> taken = source.points().stream().map(Point::key).collect(Collectors.toCollection(HashSet::new));
        Set<String> notes = new LinkedHashSet<>();
        for (PointKey key : source.points().stream()
                .map(Point::key)
                .filter(it -> !others.contains(it))
                .toList()) {
            List<PointKey> alike = others.stream().filter(it -> alike(key, it)).toList();
            List<PointKey> best = alike.size() > 1
                    ? alike.stream()
                            .filter(it -> it.pattern().equals(key.pattern()))
                            .toList()
                    : alike;
            if (best.size() == 1 && taken.add(best.get(0))) {
                pairs.put(key, best.get(0));
                if (!describe(key).equals(describe(best.get(0)))) {
                    notes.add("its " + describe(key) + " is compared with " + describe(best.get(0)));
                }
            } else if (alike.size() > 1) {
                notes.add("its " + describe(key)
                        + " fits several sweeps of the other side, and so is compared with none");
            }
        }
        return source.mapped(point -> as(point, pairs.getOrDefault(point.key(), point.key())))
                .noting(List.copyOf(notes));
    }

    /** The two all-to-alls define their bandwidths differently, so only their times compare. */
    private static Point as(Point point, PointKey key) {
        return point.figures() == null
                        || key.pattern().equals(point.key().pattern())
                        || !key.info().collective()
                ? point.withKey(key)
                : Point.imported(
                        key,
                        point.forks().stream()
                                .map(fork -> Fork.imported(
                                        fork.fork(),
                                        Figures.imported(
                                                fork.figures().latencyMeanNs(),
                                                fork.figures().latencyP50Ns(),
                                                fork.figures().latencyP99Ns(),
                                                null),
                                        fork.disturbances()))
                                .toList());
    }

    private static boolean alike(PointKey logged, PointKey other) {
        boolean perRank = logged.pattern().equals(other.pattern() + "-per-rank");
        boolean pattern = logged.pattern().equals(other.pattern())
                || perRank
                || (logged.info().equals(PatternInfo.ALL_TO_ALL_NATIVE)
                        && other.info().equals(PatternInfo.ALL_TO_ALL))
                || (logged.pattern().equals("multi") && other.info().equals(PatternInfo.PING_PONG));
        return pattern
                && logged.sizeBytes() * (perRank ? other.ranks() : 1) == other.sizeBytes()
                && logged.transport().equals(other.transport())
                && logged.operation().equals(other.operation())
                && logged.srcMemory().equals(other.srcMemory())
                && logged.dstMemory().equals(other.dstMemory())
                && (logged.ranks() == 0 || logged.ranks() == other.ranks())
                && logged.inPlace() == other.inPlace()
                && other.path().equals("direct")
                && other.load() == null
                && !other.checked();
    }

    private static String describe(PointKey key) {
        return Titles.sweep(key) + (key.window() > 1 ? " with a window of " + key.window() : "");
    }
}
