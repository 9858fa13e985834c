package org.linkgauge.internal.analysis.compare;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Series;

/**
 * Compares matrices link by link. A matrix has one figure for a link, so the noise of a link's ratio is taken from how
 * the ratios of its like scatter: those within a host, or those between hosts.
 */
final class LinkJudge {
    private static final int LEAST_LINKS = 6;
    private static final int MOST_LISTED = 1000;

    /** What the median absolute deviation is worth, against a standard deviation of as many values. */
    private static final double EFFICIENCY = 0.37;

    /** Timings have heavier tails than a normal distribution, however many links there are. */
    private static final double MOST_DEGREES = 6;

    private final Series series;
    private final List<Endpoint> places;
    private final LinkTimes base;
    private final LinkTimes changed;
    private final Metric metric;
    private final Map<Optional<Verdict>, Long> counts = new HashMap<>();
    private final PriorityQueue<Listed> listed = new PriorityQueue<>(Comparator.comparingDouble(Listed::concern));
    private long missing;

    private record Listed(double concern, Links.Link link) {}

    /**
     * Of one class of links: their median slowdown, the half-width of an interval, and the least change that is no chance
     * among all links, or among the medians of all classes.
     */
    private record Margins(double median, double interval, double significant, double significantForMedian) {}

    private interface Visitor {
        void visit(Endpoint src, Endpoint dst, double logBase, double logNew);
    }

    private LinkJudge(Series series, Side base, Side changed) {
        this.series = series;
        Map<String, Endpoint> named = new LinkedHashMap<>();
        Stream.of(changed, base)
                .flatMap(LinkJudge::matrices)
                .flatMap(matrix -> matrix.ranks().stream())
                .forEach(rank -> named.putIfAbsent(LinkTimes.name(rank), rank));
        places = List.copyOf(named.values());
        Map<String, Integer> numbers = new HashMap<>();
        places.forEach(rank -> numbers.put(LinkTimes.name(rank), numbers.size()));
        this.base = new LinkTimes(base.sources(), other -> alike(series, other), numbers);
        this.changed = new LinkTimes(changed.sources(), other -> alike(series, other), numbers);
        Metric latency = this.base.hasMedians() && this.changed.hasMedians() ? Metric.P50 : Metric.MEAN;
        metric = series.measuresLatency() ? latency : Metric.BANDWIDTH;
    }

    /** Compares the series that both sides have, and adds the others to {@code missing}. */
    static List<Links> compare(Side base, Side changed, Rules rules, List<Comparison.Missing> missing) {
        List<Series> shared = split(changed, "new", base, missing);
        List<Series> unused = split(base, "base", changed, missing);
        return shared.stream()
                .map(series -> new LinkJudge(series, base, changed).judge(rules, shared.size()))
                .toList();
    }

    private static List<Series> split(Side side, String name, Side other, List<Comparison.Missing> missing) {
        List<Series> shared = new ArrayList<>();
        Set<PointKey> seen = new HashSet<>();
        for (Series series : series(side)) {
            if (seen.add(series.key())) {
                if (series(other).stream().anyMatch(candidate -> alike(series, candidate))) {
                    shared.add(series);
                } else {
                    missing.add(new Comparison.Missing(series.key(), name, "no such matrix", null));
                }
            }
        }
        return shared;
    }

    private static Stream<Matrix> matrices(Side side) {
        return side.sources().stream().flatMap(source -> source.matrix().stream());
    }

    private static List<Series> series(Side side) {
        return matrices(side).flatMap(matrix -> matrix.series().stream()).toList();
    }

    /** A SION file names no transport, and so goes with any. */
    private static boolean alike(Series a, Series b) {
        boolean sion =
                a.key().transport().equals("linktest") || b.key().transport().equals("linktest");
        return sion
                ? a.key().pattern().equals(b.key().pattern())
                        && a.key().sizeBytes() == b.key().sizeBytes()
                : a.key().equals(b.key());
    }

    private Links judge(Rules rules, int allSeries) {
        Scatter all = new Scatter();
        List<Scatter> classes = List.of(new Scatter(), new Scatter());
        forEach((src, dst, logBase, logNew) -> {
            if (Double.isFinite(logNew - logBase)) {
                all.add(logNew - logBase);
                classes.get(classOf(src, dst)).add(logNew - logBase);
            }
        });
        List<Optional<Margins>> margins = classes.stream()
                .map(scatter -> margins(scatter, rules, all.count(), allSeries))
                .toList();
        forEach((src, dst, logBase, logNew) -> {
            if (Double.isFinite(logBase) && !Double.isNaN(logNew)) {
                judgeLink(src, dst, logBase, logNew, margins.get(classOf(src, dst)), rules);
            } else if (Double.isFinite(logBase) || Double.isFinite(logNew)) {
                missing++;
            }
        });
        List<Margins> known = margins.stream().flatMap(Optional::stream).toList();
        Function<@Nullable Verdict, Long> count = verdict -> counts.getOrDefault(Optional.ofNullable(verdict), 0L);
        return new Links(
                series.key(),
                metric,
                all.count() == 0 ? null : ratio(all.median()),
                known.stream()
                        .map(it -> judgeMedian(it, rules))
                        .max(Comparator.naturalOrder())
                        .orElse(null),
                known.stream()
                        .map(it -> Math.max(it.significant(), rules.logThreshold()))
                        .max(Comparator.naturalOrder())
                        .map(this::ratio)
                        .orElse(null),
                count.apply(Verdict.SLOWER),
                count.apply(Verdict.FASTER),
                count.apply(Verdict.SAME),
                count.apply(Verdict.INCONCLUSIVE),
                counts.getOrDefault(Optional.empty(), 0L),
                missing,
                listed.stream()
                        .sorted(Comparator.comparingDouble(Listed::concern).reversed())
                        .map(Listed::link)
                        .toList());
    }

    /** Links share hosts and switches, so the median of many is taken to be no surer than one link. */
    private static Verdict judgeMedian(Margins links, Rules rules) {
        return rules.verdict(links.median(), links.interval(), Math.abs(links.median()) > links.significantForMedian());
    }

    private static Optional<Margins> margins(Scatter scatter, Rules rules, long links, int allSeries) {
        if (scatter.count() < LEAST_LINKS) {
            return Optional.empty();
        }
        double drift = rules.drift() == null ? Drift.LEAST : Math.log1p(rules.drift());
        double degrees = Math.min(MOST_DEGREES, EFFICIENCY * (double) scatter.count());
        Estimate noise = new Estimate(
                0,
                List.of(
                        new Estimate.Part(Math.pow(scatter.deviation(), 2), degrees, Estimate.Cure.RUNS, "links"),
                        new Estimate.Part(2 * drift * drift + 1e-8, MOST_DEGREES, Estimate.Cure.RUNS, "links")));
        double perSeries = Rules.ERROR_RATE / allSeries;
        return Optional.of(new Margins(
                scatter.median(),
                noise.halfWidth(Rules.ERROR_RATE),
                noise.halfWidth(perSeries / (double) links),
                noise.halfWidth(perSeries / 2)));
    }

    private void judgeLink(
            Endpoint src, Endpoint dst, double logBase, double logNew, Optional<Margins> margins, Rules rules) {
        double slowdown = logNew - logBase;
        boolean broken = logNew == LinkTimes.BROKEN;
        Optional<Verdict> verdict = broken
                ? Optional.of(Verdict.SLOWER)
                : margins.map(it -> rules.verdict(slowdown, it.interval(), Math.abs(slowdown) > it.significant()));
        counts.merge(verdict, 1L, Long::sum);
        int urgency = verdict.map(it -> it == Verdict.SLOWER ? 2 : it == Verdict.FASTER ? 1 : 0)
                .orElse(0);
        double concern = 1000.0 * urgency + Math.min(999, Math.abs(slowdown));
        if (listed.size() == MOST_LISTED && concern <= listed.element().concern()) {
            return;
        }
        Optional<Double> factor = margins.filter(it -> !broken).map(it -> Math.exp(it.interval()));
        double ratio = ratio(slowdown);
        listed.add(new Listed(
                concern,
                new Links.Link(
                        src.name(),
                        dst.name(),
                        figure(logBase),
                        broken ? null : figure(logNew),
                        broken ? null : ratio,
                        factor.map(it -> ratio / it).orElse(null),
                        factor.map(it -> ratio * it).orElse(null),
                        margins.filter(it -> !broken)
                                .map(it -> Interval.around(
                                        ratio,
                                        Math.abs(slowdown) > rules.logThreshold() ? it.significant() : it.interval()))
                                .orElse(null),
                        verdict.orElse(null))));
        if (listed.size() > MOST_LISTED) {
            listed.remove();
        }
    }

    private double figure(double logNs) {
        return metric == Metric.BANDWIDTH ? series.bandwidthMbS(Math.exp(logNs)) : Math.exp(logNs);
    }

    private double ratio(double logSlowdown) {
        return Math.exp(logSlowdown * metric.worse());
    }

    private static int classOf(Endpoint src, Endpoint dst) {
        return src.host().equals(dst.host()) ? 0 : 1;
    }

    private void forEach(Visitor visitor) {
        for (int src = 0; src < places.size(); src++) {
            List<LinkTimes.Time> before = base.row(src, metric == Metric.P50);
            List<LinkTimes.Time> after = changed.row(src, metric == Metric.P50);
            for (int dst = 0; dst < places.size(); dst++) {
                visitor.visit(
                        places.get(src),
                        places.get(dst),
                        before.get(dst).against(after.get(dst)),
                        after.get(dst).against(before.get(dst)));
            }
        }
    }
}
