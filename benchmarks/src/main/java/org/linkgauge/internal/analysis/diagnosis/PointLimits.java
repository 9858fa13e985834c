package org.linkgauge.internal.analysis.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.result.Criterion;
import org.linkgauge.internal.result.Disturbance;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Review;
import org.linkgauge.internal.result.Titles;

/** Holds the points of a run to the user's limits. */
public final class PointLimits {
    private final List<Finding> findings = new ArrayList<>();
    private final List<Review.Limit> limits = new ArrayList<>();
    private final List<String> unverified = new ArrayList<>();

    public PointLimits(Expectations expectations, List<Point> points) {
        Map<PointKey, Point> byKey = points.stream().collect(Collectors.toMap(Point::key, point -> point));
        expectations
                .on(points.stream().map(Point::key).toList())
                .forEach(held -> judge(held, requireNonNull(byKey.get(held.key()))));
    }

    public List<Finding> findings() {
        return findings;
    }

    public Review review() {
        String coverage = limits.stream()
                .map(limit -> "the " + limit.criterion().words() + " of " + Titles.point(limit.key()))
                .collect(Collectors.joining(", "));
        return new Review(coverage, limits, unverified);
    }

    private void judge(Expectations.Held held, Point point) {
        Criterion criterion = held.criterion();
        Double value = point.figures() == null ? null : criterion.of(point.figures());
        boolean missed = value != null && !criterion.meets(value, held.limit());
        limits.add(new Review.Limit(criterion, point.key(), held.limit(), value, value, missed ? 1 : 0));
        String subject = Titles.point(point.key());
        if (value == null) {
            unverified.add(subject + " has no " + criterion.words() + " to hold to " + criterion.option()
                    + (point.figures() == null ? "" : "; run it with --min-iterations " + Figures.SAMPLES_FOR_P99));
        } else if (missed && explainedByItsHost(held, point)) {
            unverified.add(subject + " missed " + criterion.option() + " while it was disturbed (" + point.disturbedBy()
                    + "); run it again on idle hosts");
        } else if (missed) {
            findings.add(new Finding(
                    "below-expectation",
                    subject + " misses the limit: its " + criterion.words() + " is " + criterion.format(value)
                            + " where " + criterion.format(held.limit()) + " is expected",
                    List.of(point.key().srcRank(), point.key().dstRank()),
                    Stream.of(point.route().srcHost(), point.route().dstHost())
                            .filter(Objects::nonNull)
                            .distinct()
                            .toList(),
                    new TreeMap<>(Map.of(
                            Finding.SCOPE,
                            "link",
                            "criterion",
                            criterion.toString(),
                            "measured",
                            value,
                            "limit",
                            held.limit()))));
        }
    }

    /** Whether its ranks were kept from their cores, and its best sample shows that the link can meet the limit. */
    private static boolean explainedByItsHost(Expectations.Held held, Point point) {
        double bestNs = requireNonNull(point.measured().latencyMinNs());
        double best = held.criterion() == Criterion.BANDWIDTH
                ? point.scale().bandwidthMbS(point.key().sizeBytes(), bestNs)
                : bestNs;
        return !Collections.disjoint(point.disturbances(), Set.of(Disturbance.PREEMPTED, Disturbance.SUSPENDED))
                && held.criterion().meets(best, held.limit());
    }
}
