package org.linkgauge.internal.analysis.compare;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** Turns the evidence of all points into verdicts. */
public final class Judge {
    private final Side base;
    private final Side changed;
    private final Rules rules;
    private final boolean interleaved;
    private final Map<PointKey, List<Evidence>> points = new LinkedHashMap<>();
    private final NavigableMap<Double, Double> correctedP = new TreeMap<>();
    private final int tests;

    Judge(Side base, Side changed, Rules rules, boolean interleaved) {
        this.base = base;
        this.changed = changed;
        this.rules = rules;
        this.interleaved = interleaved;
        base.keys().forEach(key -> points.put(key, evidence(key)));
        points.values().removeIf(List::isEmpty);
        // Holm's correction: it holds however the figures of a sweep depend on each other.
        double[] sorted = points.values().stream()
                .flatMap(List::stream)
                .flatMap(evidence -> Stream.ofNullable(evidence.estimate()))
                .mapToDouble(Estimate::pValue)
                .sorted()
                .toArray();
        tests = sorted.length;
        double highest = 0;
        for (int rank = 0; rank < tests; rank++) {
            highest = Math.max(highest, Math.min(1, sorted[rank] * (tests - rank)));
            correctedP.put(sorted[rank], highest);
        }
    }

    /** Compares two sides, which may have no point in common. The two halves of one {@code ab} are judged as it did. */
    public static Comparison compare(List<Source> base, List<Source> changed, Rules rules) {
        List.of(base, changed).forEach(Judge::requireOneHalf);
        Optional<Integer> rounds = roundsTogether(base, changed);
        List<Source> alignedBase = Counterparts.aligned(base, changed);
        Judge judge = new Judge(
                new Side(alignedBase), new Side(Counterparts.aligned(changed, alignedBase)), rules, rounds.isPresent());
        if (rounds.isEmpty()) {
            return judge.at(Rules.ERROR_RATE);
        }
        return Optional.of(judge.at(EarlyStopping.EARLY_RATE))
                .filter(early -> EarlyStopping.at(rounds.get()) && early.settled())
                .orElseGet(() -> judge.at(EarlyStopping.FINAL_RATE));
    }

    private static void requireOneHalf(List<Source> side) {
        for (int next = 1; next < side.size(); next++) {
            if (roundsTogether(side.subList(next - 1, next), side.subList(next, next + 1))
                    .isPresent()) {
                throw new UsageException(
                        side.get(next - 1).name() + " and " + side.get(next).name()
                                + " are the two sides of one ab, and cannot count together; name its folder a or b");
            }
        }
    }

    private static Optional<Integer> roundsTogether(List<Source> base, List<Source> changed) {
        return base.size() == 1
                        && changed.size() == 1
                        && oneExperiment(base.get(0).result(), changed.get(0).result())
                ? base.get(0).result().jobs().stream().map(JobRecord::fork).max(Integer::compare)
                : Optional.empty();
    }

    /** Format 1 stored no identifier, so there the sides are known by their options and their start. */
    private static boolean oneExperiment(Result a, Result b) {
        if (a.experiment() != null || b.experiment() != null) {
            return Objects.equals(a.experiment(), b.experiment());
        }
        return a.command().equals("ab")
                && a.arguments().equals(b.arguments())
                && Objects.equals(a.plan().get("seed"), b.plan().get("seed"))
                && Duration.between(Instant.parse(a.started()), Instant.parse(b.started()))
                                .abs()
                                .toSeconds()
                        <= 1;
    }

    private List<Evidence> evidence(PointKey key) {

        boolean medians = Stream.of(base, changed)
                .flatMap(side -> side.forks(key).stream())
                .allMatch(fork -> fork.figures().latencyP50Ns() != null);
        return Stream.of(medians ? Metric.P50 : Metric.MEAN, Metric.P99, Metric.BANDWIDTH)
                .flatMap(metric -> Evidence.of(base, changed, key, metric, rules, interleaved).stream())
                .toList();
    }

    Comparison at(double errorRate) {
        List<Comparison.Row> rows = new ArrayList<>();
        points.forEach((key, evidence) -> rows.add(row(key, evidence, errorRate)));
        List<Comparison.Missing> missing = new ArrayList<>();
        base.keysNotIn(changed)
                .forEach(key ->
                        missing.add(new Comparison.Missing(key, "base", changed.whyNot(key), changed.lossOf(key))));
        changed.keysNotIn(base).forEach(key -> missing.add(new Comparison.Missing(key, "new", base.whyNot(key), null)));
        List<Links> matrices = LinkJudge.compare(base, changed, rules, missing);
        return new Comparison(
                base.names(),
                changed.names(),
                rules.threshold(),
                interleaved,
                1 - errorRate,
                rows,
                matrices,
                missing,
                differences(),
                notes());
    }

    /** Any figure that is slower makes the point slower. */
    private Comparison.Row row(PointKey key, List<Evidence> evidence, double errorRate) {
        List<Comparison.Ratio> ratios =
                evidence.stream().map(figure -> ratio(figure, errorRate)).toList();
        Evidence main = deciding(key, evidence, errorRate);
        Verdict verdict = ratios.stream().anyMatch(ratio -> ratio.verdict() == Verdict.SLOWER)
                ? Verdict.SLOWER
                : ratios.get(evidence.indexOf(main)).verdict();
        int baseForks = base.forks(key).size();
        int newForks = changed.forks(key).size();
        Estimate estimate = main.estimate();
        Comparison.Needed needed = verdict != Verdict.INCONCLUSIVE || estimate == null
                ? null
                : estimate.needed(
                        Math.min(baseForks, newForks),
                        Math.min(base.runs(key).size(), changed.runs(key).size()),
                        rules.logThreshold(),
                        errorRate,
                        errorRate / tests);
        boolean possible = needed == null || needed.moreRuns() == 0 || (base.dated() && changed.dated());
        return new Comparison.Row(
                key,
                baseForks,
                newForks,
                ratios,
                verdict,
                possible ? needed : null,
                Stream.concat(base.disturbances(key), changed.disturbances(key))
                        .distinct()
                        .sorted()
                        .toList());
    }

    /** A figure that looks slower leaves the point open. Otherwise the figure that the pattern is for decides. */
    private Evidence deciding(PointKey key, List<Evidence> evidence, double errorRate) {
        Evidence last = evidence.get(evidence.size() - 1);
        return evidence.stream()
                .filter(figure -> looksSlower(figure, errorRate))
                .findFirst()
                .orElse(key.window() > 1 && last.metric() == Metric.BANDWIDTH ? last : evidence.get(0));
    }

    /** The least threshold at which a point would be the same, with some times its present forks. */
    double thresholdOfSameness(PointKey key, double times, double errorRate) {
        Estimate estimate = requireNonNull(
                deciding(key, requireNonNull(points.get(key)), errorRate).estimate());
        return Math.expm1(
                Math.abs(estimate.logRatio()) + estimate.repeated(times, 1).halfWidth(2 * errorRate));
    }

    /** Whether it is beyond the threshold, with an interval that excludes 1. */
    private boolean looksSlower(Evidence figure, double errorRate) {
        Estimate estimate = figure.estimate();
        return estimate != null
                && figure.logRatio() * figure.metric().worse()
                        > Math.max(rules.logThreshold(), estimate.halfWidth(errorRate));
    }

    private Comparison.Ratio ratio(Evidence evidence, double errorRate) {
        double log = evidence.logRatio();
        double before = Math.exp(evidence.logBase());
        double ratio = Math.exp(log);
        Double measured =
                Optional.ofNullable(evidence.measuredLogRatio()).map(Math::exp).orElse(null);
        Estimate estimate = evidence.estimate();
        if (estimate == null) {
            return new Comparison.Ratio(
                    evidence.metric(), before, before * ratio, ratio, measured, null, null, null, null, null);
        }
        double half = estimate.halfWidth(errorRate);
        double p = correctedP.getOrDefault(estimate.pValue(), 1.0);
        // Sameness is two one-sided tests, each at the whole error rate.
        Verdict verdict =
                rules.verdict(log * evidence.metric().worse(), estimate.halfWidth(2 * errorRate), p <= errorRate);
        // At this rate, the interval excludes 1 exactly if the corrected p-value is significant.
        double correctedRate = errorRate * Math.max(1.0 / tests, p > 0 && p < 1 ? estimate.pValue() / p : 0);
        double deciding = Math.abs(log) > rules.logThreshold() ? correctedRate : 2 * errorRate;
        return new Comparison.Ratio(
                evidence.metric(),
                before,
                before * ratio,
                ratio,
                measured,
                Math.exp(log - half),
                Math.exp(log + half),
                p,
                Interval.around(ratio, estimate.halfWidth(deciding)),
                verdict);
    }

    /** Between different tools, only the facts that both record can be said to differ. */
    private List<Comparison.Difference> differences() {
        Map<String, String> before = base.environment();
        Map<String, String> after = changed.environment();
        boolean oneTool = Stream.of(base, changed)
                        .flatMap(side -> side.sources().stream())
                        .map(source -> source.origin().tool())
                        .distinct()
                        .count()
                == 1;
        return Stream.concat(before.keySet().stream(), after.keySet().stream())
                .distinct()
                .sorted()
                .filter(name -> oneTool || (before.containsKey(name) && after.containsKey(name)))
                .filter(name -> !Objects.equals(before.get(name), after.get(name)))
                .map(name -> new Comparison.Difference(name, before.get(name), after.get(name)))
                .toList();
    }

    private List<String> notes() {
        List<String> notes = new ArrayList<>();
        for (Side side : List.of(base, changed)) {
            for (Source source : side.sources()) {
                source.notes().forEach(note -> notes.add(source.name() + ": " + note));
                source.findings().forEach(finding -> notes.add(source.name() + ": finding: " + finding.message()));
            }
        }
        if (rules.drift() == null && !(base.dated() && changed.dated()) && tests > 0) {
            notes.add("files that record no time count as one run, however many they are; if you know how much runs"
                    + " differ from day to day, give that as --drift");
        }
        MethodChanges.between(base.sources(), changed.sources()).ifPresent(notes::add);
        paceNote().ifPresent(notes::add);
        return notes.stream().distinct().toList();
    }

    /** Names the point that the allowance moved most. */
    private Optional<String> paceNote() {
        ToDoubleFunction<Evidence> moved = it -> Math.abs(it.logRatio() - requireNonNull(it.measuredLogRatio()));
        return points.entrySet().stream()
                .map(point -> Map.entry(point.getKey(), point.getValue().get(0)))
                .filter(point -> point.getValue().measuredLogRatio() != null)
                .max(Map.Entry.comparingByValue(Comparator.comparingDouble(moved)))
                .map(point -> String.format(
                        Locale.ROOT,
                        "the ratios are corrected for changes in CPU speed between forks; the largest correction is at %s, whose latency ratio is %.3f with --as-measured and %.3f here",
                        Titles.point(point.getKey()),
                        Math.exp(requireNonNull(point.getValue().measuredLogRatio())),
                        Math.exp(point.getValue().logRatio())));
    }
}
