package org.linkgauge.internal.analysis.trend;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntPredicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.descriptive.rank.Median;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/**
 * Each host and point of some dated results against time, with the runs at which it changed.
 *
 * @param runs oldest first
 */
public record History(List<Run> runs, List<Panel> panels) {
    /** A step must be this many standard errors of the scatter from run to run. */
    private static final double DEVIATIONS = 5;

    /** Makes the median of absolute differences the standard deviation of one run. */
    private static final double TO_DEVIATION = 1.4826 / Math.sqrt(2);

    /** So few runs do not show how far one can stray, and a single one among them must then be as far off as a slow link. */
    private static final int FEW_RUNS = 10;

    private static final double SINGLE_RUN_STEP = Math.log(1.25);

    public record Run(String name, String started, Result.Verdict verdict) {}

    /** Lines of one figure: the hosts in one series of the matrices, or the sizes of one sweep. */
    public record Panel(String title, String figure, String unit, List<Line> lines) {}

    /** {@code values} has one for each run, which is null where the run has none. */
    public record Line(String name, List<@Nullable Double> values, List<Change> changes) {}

    /** A step between the medians of the runs before and from one run on. */
    public record Change(int run, double before, double after, boolean worse) {}

    /** The sources are ours, and in the order of their starts. A change must be beyond the threshold, as a share. */
    public static History of(List<Source> sources, double threshold) {
        Map<List<String>, Map<String, double[]>> values = new LinkedHashMap<>();
        for (int run = 0; run < sources.size(); run++) {
            int at = run;
            BiFunction<List<String>, String, double[]> line =
                    (panel, name) -> values.computeIfAbsent(panel, unused -> new LinkedHashMap<>())
                            .computeIfAbsent(name, unused -> new double[sources.size()]);
            for (HostFigures hosts : HostFigures.of(sources.get(run))) {
                Series series = hosts.series();
                List<String> panel = List.of(
                        Titles.point(series.key()) + ", the median pair of each host",
                        series.figureName(true),
                        series.unit());
                hosts.worseNs().forEach((host, ns) -> line.apply(panel, host)[at] = series.value(ns));
            }
            sources.get(run).sweeps().stream().flatMap(List::stream).forEach(point -> {
                Series series = new Series(point.key(), point.scale(), point.route());
                Figures all = point.measured();
                line.apply(
                                        List.of(Titles.sweep(point.key()), series.figureName(true), series.unit()),
                                        Sizes.format(point.key().sizeBytes()))[at] =
                        series.value(
                                requireNonNull(series.measuresLatency() ? all.latencyP50Ns() : all.latencyMeanNs()));
            });
        }
        List<Set<String>> drains = sources.stream()
                .map(source -> Set.copyOf(source.result().drain()))
                .toList();
        return new History(
                sources.stream()
                        .map(source -> new Run(
                                source.name(),
                                source.result().started(),
                                source.result().verdict()))
                        .toList(),
                values.entrySet().stream()
                        .map(panel -> panel(panel.getKey(), panel.getValue(), Math.log1p(threshold), drains))
                        .toList());
    }

    private static double median(double[] values) {
        return values.length == 0 ? 0 : new Median().evaluate(values);
    }

    /** A few runs say little of a line's scatter, so it is taken to be no less than that of the panel's lines together. */
    private static Panel panel(
            List<String> names, Map<String, double[]> lines, double logThreshold, List<Set<String>> drains) {
        double usual = median(
                lines.values().stream().flatMapToDouble(History::differences).toArray());
        List<Line> drawn = new ArrayList<>();
        lines.forEach((name, values) -> {
            int[] runs = IntStream.range(0, values.length)
                    .filter(run -> values[run] > 0)
                    .toArray();
            double[] own = differences(values).toArray();
            double deviation = TO_DEVIATION * Math.max(usual, own.length > 2 ? median(own) : 0);
            List<Integer> cuts = new ArrayList<>(List.of(0, runs.length));
            double[] logs = Arrays.stream(runs)
                    .mapToDouble(run -> Math.log(values[run]))
                    .toArray();
            split(logs, 0, logs.length, deviation, logThreshold, cuts);
            // A matrix that first drains a host has retested it, so the scatter between runs cannot explain that step.
            IntPredicate drained = at -> drains.get(runs[at]).contains(name);
            IntStream.range(1, runs.length)
                    .filter(at -> drained.test(at) && !drained.test(at - 1) && !cuts.contains(at))
                    .filter(at -> Math.abs(logs[at] - logs[at - 1]) > SINGLE_RUN_STEP)
                    .forEach(cuts::add);
            Collections.sort(cuts);
            List<Change> changes = new ArrayList<>();
            for (int cut = 1; cut + 1 < cuts.size(); cut++) {
                double before = Math.exp(median(Arrays.copyOfRange(logs, cuts.get(cut - 1), cuts.get(cut))));
                double after = Math.exp(median(Arrays.copyOfRange(logs, cuts.get(cut), cuts.get(cut + 1))));
                if (Math.abs(Math.log(after / before)) > logThreshold) {
                    changes.add(new Change(
                            runs[cuts.get(cut)],
                            before,
                            after,
                            (after < before) == names.get(2).equals("MB/s")));
                }
            }
            drawn.add(new Line(
                    name,
                    Arrays.stream(values)
                            .<@Nullable Double>mapToObj(value -> value > 0 ? rounded(value) : null)
                            .toList(),
                    changes));
        });
        return new Panel(names.get(0), Names.capital(names.get(1)), names.get(2), drawn);
    }

    private static DoubleStream differences(double[] values) {
        double[] logs =
                Arrays.stream(values).filter(value -> value > 0).map(Math::log).toArray();
        return IntStream.range(1, logs.length).mapToDouble(at -> Math.abs(logs[at] - logs[at - 1]));
    }

    /** Finds the stretch that differs most from the rest of a range, so that a fault which was mended shows too. */
    private static void split(
            double[] logs, int from, int to, double deviation, double logThreshold, List<Integer> cuts) {
        double[] sums = new double[to - from + 1];
        IntStream.range(from, to).forEach(at -> sums[at - from + 1] = sums[at - from] + logs[at]);
        int count = to - from;
        int[] best = {0, 0};
        double bestScore = DEVIATIONS * deviation;
        for (int start = 1; start < count; start++) {
            for (int end = start + 1; end <= count; end++) {
                int inside = end - start;
                double step = Math.abs((sums[end] - sums[start]) / inside
                        - (sums[count] - sums[end] + sums[start]) / (count - inside));
                double score = step * Math.sqrt((double) inside * (count - inside) / count);
                // One odd run in the past is noise; the newest run is all that there is of a new fault.
                double least = logs.length < FEW_RUNS && Math.min(inside, count - inside) == 1
                        ? Math.max(logThreshold, SINGLE_RUN_STEP)
                        : logThreshold;
                if (score > bestScore && step > least && (inside > 1 || end == count)) {
                    bestScore = score;
                    best = new int[] {from + start, from + end};
                }
            }
        }
        if (best[1] > 0) {
            int[] ends = IntStream.of(from, best[0], best[1], to).distinct().toArray();
            IntStream.range(1, ends.length - 1).forEach(at -> cuts.add(ends[at]));
            IntStream.range(1, ends.length)
                    .forEach(at -> split(logs, ends[at - 1], ends[at], deviation, logThreshold, cuts));
        }
    }

    private static double rounded(double value) {
        return new BigDecimal(value, new MathContext(4)).doubleValue();
    }
}
