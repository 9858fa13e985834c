package org.linkgauge.internal.result;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;

/**
 * One point over all its forks: of a sweep, of a matrix, or of another tool's file.
 *
 * @param reason why it was skipped or failed
 * @param route that of its first fork
 * @param figures null unless the status is ok
 * @param disturbances those of any fork
 */
public record Point(
        PointKey key,
        Status status,
        @Nullable String reason,
        Route route,
        Scale scale,
        @Nullable Figures figures,
        List<Disturbance> disturbances,
        List<Fork> forks) {

    /** Whether the point has figures, and if not, whether it was tried. */
    public enum Status {
        OK,
        SKIPPED,
        FAILED;

        @JsonValue
        @Override
        public String toString() {
            return Names.of(this);
        }
    }

    private static final String NOT_REACHED = "the run ended before this point";

    /** A point that is planned, and not measured yet. */
    public static Point planned(PointKey key, Scale scale) {
        return new Point(key, Status.SKIPPED, NOT_REACHED, Route.UNKNOWN, scale, null, List.of(), List.of());
    }

    /** A point that another tool measured. */
    public static Point imported(PointKey key, List<Fork> forks) {
        Figures figures = Figures.together(forks.stream().map(Fork::figures).toList());
        return new Point(
                key, Status.OK, null, Route.UNKNOWN, Scale.UNKNOWN, figures, disturbancesOf(forks), List.copyOf(forks));
    }

    /** A point for which another tool has no figure. */
    public static Point without(PointKey key, Status status, String reason) {
        return new Point(key, status, reason, Route.UNKNOWN, Scale.UNKNOWN, null, List.of(), List.of());
    }

    /** The point as one of its forks saw it. */
    public Point only(Fork fork) {
        return new Point(key, status, reason, fork.route(), scale, fork.figures(), fork.disturbances(), List.of(fork));
    }

    /** The figures of a point that is known to have them. */
    public Figures measured() {
        return requireNonNull(figures);
    }

    /** "preempted, gc": why its figures may not be the link's. Empty if nothing disturbed it. */
    public String disturbedBy() {
        return disturbedBy(List.of(this));
    }

    public static String disturbedBy(List<Point> points) {
        return points.stream()
                .flatMap(point -> point.disturbances().stream())
                .distinct()
                .sorted()
                .map(Names::of)
                .collect(Collectors.joining(", "));
    }

    /** The lower (-1) or upper (1) end of the median's 95% interval, from how the forks' medians scatter. */
    public @Nullable Double medianBoundNs(int side) {
        SummaryStatistics medians = new SummaryStatistics();
        forks.forEach(fork -> Optional.ofNullable(fork.figures().latencyP50Ns()).ifPresent(medians::addValue));
        return Figures.bound(measured().latencyP50Ns(), medians, side);
    }

    /** Whether no fork has come to it yet. */
    public boolean untried() {
        return NOT_REACHED.equals(reason);
    }

    public Point withKey(PointKey other) {
        return new Point(other, status, reason, route, scale, figures, disturbances, forks);
    }

    /** Adds a fork. A failed point stays failed. */
    public Point withFork(int number, Route forkRoute, List<Disturbance> forkDisturbances, Samples samples) {
        return withFork(number, forkRoute, forkDisturbances, samples, null);
    }

    public Point withFork(
            int number,
            Route forkRoute,
            List<Disturbance> forkDisturbances,
            Samples samples,
            @Nullable Double loadMbS) {
        if (status == Status.FAILED) {
            return this;
        }
        Figures own = Figures.of(key.sizeBytes(), scale, List.of(samples));
        List<Fork> all = new ArrayList<>(forks);
        all.add(new Fork(number, forkRoute, own, forkDisturbances, samples, loadMbS, null, null, null));
        return new Point(
                key,
                Status.OK,
                null,
                all.get(0).route(),
                scale,
                forks.isEmpty() ? own : Figures.of(key.sizeBytes(), scale, samplesOf(all)),
                disturbancesOf(all),
                List.copyOf(all));
    }

    /** Notes how fast the machine was around a fork and what JMH made of it, if the point has that fork. */
    public Point observed(int number, Pace before, Pace after, @Nullable JmhTrial trial) {
        List<Fork> all = forks.stream()
                .map(fork -> fork.fork() == number ? fork.observed(before, after, trial) : fork)
                .toList();
        return new Point(key, status, reason, route, scale, figures, disturbances, all);
    }

    /** Notes that a fork could not take this point. What other forks measured stands. */
    public Point skipped(String why) {
        return status == Status.SKIPPED ? new Point(key, status, why, route, scale, null, disturbances, forks) : this;
    }

    /** Withdraws the point's figures. Its finished forks stay in the record. */
    public Point failed(String why) {
        return new Point(key, Status.FAILED, why, route, scale, null, disturbances, forks);
    }

    /** The mean over the forks of what the bulk traffic beside it moved. */
    public Optional<Double> loadMbS() {
        return forks.stream()
                .map(Fork::loadMbS)
                .filter(Objects::nonNull)
                .reduce(Double::sum)
                .map(sum -> sum / forks.size());
    }

    /** The mean over the forks of JMH's own score. */
    public Optional<Double> jmhScoreNs() {
        return forks.stream()
                .flatMap(fork -> Stream.ofNullable(fork.jmh()))
                .mapToDouble(JmhTrial::scoreNs)
                .average()
                .stream()
                .boxed()
                .findAny();
    }

    /** What JMH's profilers said of each fork, by label. */
    public Map<String, List<JmhTrial.Reading>> profiled() {
        return forks.stream()
                .flatMap(fork -> Stream.ofNullable(fork.jmh()))
                .flatMap(trial -> trial.profiled().stream())
                .collect(Collectors.groupingBy(JmhTrial.Reading::label, TreeMap::new, Collectors.toList()));
    }

    /** The distribution over all forks, if the point was measured and its samples are kept. */
    public Optional<Percentiles> percentiles() {
        List<Samples> samples = samplesOf(forks);
        return figures == null || samples.isEmpty() ? Optional.empty() : Optional.of(Percentiles.of(scale, samples));
    }

    /** Splits points into sweeps, keeping their order. */
    public static Collection<List<Point>> sweeps(List<Point> points) {
        return points.stream()
                .collect(Collectors.groupingBy(point -> point.key().sweep(), LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    private static List<Samples> samplesOf(List<Fork> forks) {
        return forks.stream().flatMap(fork -> Stream.ofNullable(fork.samples())).toList();
    }

    private static List<Disturbance> disturbancesOf(List<Fork> forks) {
        return forks.stream()
                .flatMap(fork -> fork.disturbances().stream())
                .distinct()
                .sorted()
                .toList();
    }
}
