package org.linkgauge.internal.measure.load;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.format.text.TextTable;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;

/**
 * Whether a probe's own traffic class protects it from one load.
 *
 * @param finding present if it does not
 */
public record QosVerdict(String words, Optional<Finding> finding) {
    /** A load must delay an unprotected probe this many times, and a class must take off as much. */
    private static final double CLEAR = 2;

    /** One for each load that was measured in both classes, with enough probes for a p99. */
    public static List<QosVerdict> of(List<Point> points) {
        Map<PointKey, Point> byKey = points.stream().collect(Collectors.toMap(Point::key, point -> point));
        List<QosVerdict> verdicts = new ArrayList<>();
        for (Point own : points) {
            String load = own.key().load();
            Double ownNs = p99(own);
            Double sameNs = p99(byKey.get(own.key().under(load + PointKey.SAME_CLASS)));
            Double idleNs = p99(byKey.get(own.key().under(Load.NONE.name())));
            if (!Load.NONE.name().equals(load) && ownNs != null && sameNs != null && idleNs != null) {
                verdicts.add(judge(own, idleNs, sameNs, ownNs));
            }
        }
        return verdicts;
    }

    private static QosVerdict judge(Point own, double idleNs, double sameNs, double ownNs) {
        String figures = String.format(
                Locale.ROOT,
                "on %s at load %s, the p99 of a probe of %s is %s us in its own class, %s us in the load's, and %s us idle",
                own.key().transport(),
                own.key().load(),
                Sizes.format(own.key().sizeBytes()),
                TextTable.micros(ownNs),
                TextTable.micros(sameNs),
                TextTable.micros(idleNs));
        if (ownNs * CLEAR <= sameNs) {
            return new QosVerdict("The priority class works: " + figures + ".", Optional.empty());
        }
        if (sameNs < CLEAR * idleNs) {
            return new QosVerdict(
                    "The load hardly delays the probe, so the class cannot be judged: " + figures
                            + ". Try more ranks and --load-pattern incast.",
                    Optional.empty());
        }
        Finding finding = new Finding(
                "qos-ineffective",
                "the priority class does not protect the probe: " + figures,
                List.of(own.key().srcRank(), own.key().dstRank()),
                Stream.of(own.route().srcHost(), own.route().dstHost())
                        .filter(Objects::nonNull)
                        .toList(),
                new TreeMap<>(Map.of("own_class_p99_ns", ownNs, "same_class_p99_ns", sameNs, "idle_p99_ns", idleNs)));
        return new QosVerdict("The priority class does not work.", Optional.of(finding));
    }

    private static @Nullable Double p99(@Nullable Point point) {
        Figures figures = point == null ? null : point.figures();
        return figures == null ? null : figures.latencyP99Ns();
    }
}
