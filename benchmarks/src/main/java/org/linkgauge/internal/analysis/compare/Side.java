package org.linkgauge.internal.analysis.compare;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Disturbance;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Source;

/** The results on one side of a comparison. Their forks count together. */
final class Side {
    /** Results that start within this time of each other meet the same state of the machine: they are one run. */
    private static final Duration ONE_RUN = Duration.ofMinutes(10);

    private final List<Source> sources;
    private final Map<PointKey, Map<Integer, List<Fork>>> forksByRun = new LinkedHashMap<>();
    private final Map<PointKey, Double> roundings = new HashMap<>();
    private final Map<PointKey, Point> unmeasured = new HashMap<>();

    Side(List<Source> sources) {
        this.sources = sources;
        Instant runStart = null;
        int run = 0;
        for (Source source : sources.stream()
                .sorted(Comparator.comparing(Source::started, Comparator.nullsFirst(Comparator.naturalOrder())))
                .toList()) {
            Instant started = source.started();
            if (started != null && (runStart == null || !started.isBefore(runStart.plus(ONE_RUN)))) {
                runStart = started;
                run++;
            }
            source.origin().rounding().forEach((key, share) -> roundings.merge(key, share, Math::max));
            for (Point point : source.points()) {
                add(point, run);
            }
        }
    }

    private void add(Point point, int run) {
        if (point.figures() == null) {
            unmeasured.merge(point.key(), point, (kept, next) -> kept.status() == Point.Status.FAILED ? kept : next);
            return;
        }
        forksByRun
                .computeIfAbsent(point.key(), key -> new TreeMap<>())
                .computeIfAbsent(run, number -> new ArrayList<>())
                .addAll(point.forks());
    }

    List<Source> sources() {
        return sources;
    }

    List<String> names() {
        return sources.stream().map(Source::name).toList();
    }

    Set<PointKey> keys() {
        return forksByRun.keySet();
    }

    Stream<PointKey> keysNotIn(Side other) {
        return keys().stream().filter(key -> !other.keys().contains(key));
    }

    List<Fork> forks(PointKey key) {
        return runs(key).stream().flatMap(List::stream).toList();
    }

    Collection<List<Fork>> runs(PointKey key) {
        return forksByRun.getOrDefault(key, Map.of()).values();
    }

    /** Whether all forks of both sides ran on one JVM with the same flags. */
    boolean sameJvm(Side other) {
        return Stream.concat(sources.stream(), other.sources.stream())
                        .map(source -> Stream.of("vm_name", "vm_version", "--jvm-arg")
                                .map(fact -> source.environment().getOrDefault(fact, ""))
                                .toList())
                        .distinct()
                        .count()
                == 1;
    }

    Stream<Disturbance> disturbances(PointKey key) {
        return forks(key).stream().flatMap(fork -> fork.disturbances().stream());
    }

    double rounding(PointKey key) {
        return roundings.getOrDefault(key, 0.0);
    }

    String whyNot(PointKey key) {
        Point point = unmeasured.get(key);
        return point == null ? "not in its plan" : Names.of(point.status()) + ": " + point.reason();
    }

    /** What it means that the new side lacks a point: one that broke is slower, and one that it never planned nothing. */
    @Nullable
    Verdict lossOf(PointKey key) {
        Point point = unmeasured.get(key);
        return point == null ? null : point.status() == Point.Status.FAILED ? Verdict.SLOWER : Verdict.INCONCLUSIVE;
    }

    /** Whether its files say when they were measured, without which runs cannot be told apart. */
    boolean dated() {
        return sources.stream().allMatch(source -> source.started() != null);
    }

    Map<String, String> environment() {
        Map<String, Set<String>> values = new TreeMap<>();
        sources.forEach(source -> source.environment()
                .forEach((name, value) ->
                        values.computeIfAbsent(name, unused -> new TreeSet<>()).add(value)));
        Map<String, String> environment = new TreeMap<>();
        values.forEach((name, all) -> environment.put(name, String.join(" | ", all)));
        return environment;
    }
}
