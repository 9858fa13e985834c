package org.linkgauge.internal.analysis.compare;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.PointKey;

/**
 * One figure of one point on both sides.
 *
 * @param estimate null if a side has no spread
 * @param measuredLogRatio the ratio with no allowance for the machine's pace; null if none was made
 */
record Evidence(
        Metric metric,
        double logBase,
        double logRatio,
        @Nullable Estimate estimate,
        @Nullable Double measuredLogRatio) {
    /** Histograms keep three digits, so forks can agree exactly without the figure being exact. */
    private static final double RESOLUTION = 0.001;

    private static final int LEAST_ADJUSTED_ROUNDS = 5;

    /** Empty unless both sides have the figure. */
    static Optional<Evidence> of(
            Side base, Side changed, PointKey key, Metric metric, Rules rules, boolean interleaved) {
        Function<PaceAdjusted, Optional<Evidence>> weigh = forks -> interleaved
                ? paired(base.forks(key), changed.forks(key), metric, forks)
                : apart(base, changed, key, metric, rules, forks);
        return weigh.apply(PaceAdjusted.asMeasured(base.forks(key), changed.forks(key), metric))
                .map(measured -> rules.asMeasured()
                        ? measured
                        : PaceAdjusted.of(base.forks(key), changed.forks(key), metric, base.sameJvm(changed))
                                .filter(forks -> !interleaved
                                        || differences(base.forks(key), changed.forks(key), forks)
                                                        .size()
                                                >= LEAST_ADJUSTED_ROUNDS)
                                .flatMap(weigh)
                                .map(it -> new Evidence(
                                        metric, it.logBase(), it.logRatio(), it.estimate(), measured.logRatio()))
                                .or(() -> interleaved
                                        ? Optional.empty()
                                        : weigh.apply(
                                                PaceAdjusted.doubted(base.forks(key), changed.forks(key), metric)))
                                .orElse(measured));
    }

    /** For sides that were measured at different times. */
    private static Optional<Evidence> apart(
            Side base, Side changed, PointKey key, Metric metric, Rules rules, PaceAdjusted forks) {
        List<List<Double>> baseRuns = forks.logs(base.runs(key));
        List<List<Double>> newRuns = forks.logs(changed.runs(key));
        if (baseRuns.isEmpty() || newRuns.isEmpty()) {
            return Optional.empty();
        }
        Trimmed before = Trimmed.pooled(baseRuns);
        Trimmed after = Trimmed.pooled(newRuns);
        double logRatio = after.mean() - before.mean();
        if (before.degrees() < 1 || after.degrees() < 1) {
            return Optional.of(new Evidence(metric, before.mean(), logRatio, null, null));
        }
        List<Estimate.Part> parts = new ArrayList<>(Drift.parts(baseRuns, newRuns, metric, rules.drift()));
        parts.add(scatter(before, forks, "base"));
        parts.add(scatter(after, forks, "new"));
        parts.add(fit(forks));
        parts.add(rounding(base.rounding(key)));
        parts.add(rounding(changed.rounding(key)));
        return Optional.of(new Evidence(metric, before.mean(), logRatio, new Estimate(logRatio, parts), null));
    }

    /** For sides that took turns: each fork is set against the other side's fork of the same round. */
    private static Optional<Evidence> paired(List<Fork> base, List<Fork> changed, Metric metric, PaceAdjusted forks) {
        List<Double> differences = differences(base, changed, forks);
        if (differences.isEmpty()) {
            return Optional.empty();
        }
        Trimmed change = Trimmed.of(differences);
        Estimate estimate = change.count() < 2
                ? null
                : new Estimate(change.mean(), List.of(scatter(change, forks, "rounds"), fit(forks), rounding(0)));
        double logBase = Trimmed.pooled(forks.logs(List.of(base))).mean();
        return Optional.of(new Evidence(metric, logBase, change.mean(), estimate, null));
    }

    private static List<Double> differences(List<Fork> base, List<Fork> changed, PaceAdjusted forks) {
        Map<Integer, Double> byRound = new HashMap<>();
        base.forEach(fork -> forks.log(fork).ifPresent(log -> byRound.put(fork.fork(), log)));
        List<Double> differences = new ArrayList<>();
        for (Fork fork : changed) {
            Double before = byRound.get(fork.fork());
            if (before != null) {
                forks.log(fork).ifPresent(after -> differences.add(after - before));
            }
        }
        return differences;
    }

    private static Estimate.Part scatter(Trimmed figure, PaceAdjusted forks, String sample) {
        return new Estimate.Part(figure.variance() * forks.overfit(), figure.degrees(), Estimate.Cure.FORKS, sample);
    }

    private static Estimate.Part fit(PaceAdjusted forks) {
        return new Estimate.Part(forks.variance(), forks.degrees(), Estimate.Cure.FORKS, "fit");
    }

    private static Estimate.Part rounding(double share) {
        double most = Math.max(share, RESOLUTION);
        return new Estimate.Part(most * most / 3, Estimate.KNOWN, Estimate.Cure.NOTHING, "given");
    }
}
