package org.linkgauge.internal.compare;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.input.Reading;
import org.linkgauge.internal.result.PointKey;

/**
 * One figure of one point on both sides.
 *
 * @param estimate null if a side has no spread
 */
record Evidence(
        Metric metric,
        double logBase,
        double logRatio,
        @Nullable Estimate estimate) {
    /** Histograms keep three digits, so forks can agree exactly without the figure being exact. */
    private static final double RESOLUTION = 0.001;

    /** For sides that were measured at different times. Empty unless both have the figure. */
    static Optional<Evidence> apart(Side base, Side changed, PointKey key, Metric metric, Rules rules) {
        List<List<Double>> baseRuns = base.logs(key, metric);
        List<List<Double>> newRuns = changed.logs(key, metric);
        if (baseRuns.isEmpty() || newRuns.isEmpty()) {
            return Optional.empty();
        }
        Trimmed.Cut cut = Trimmed.Cut.apart(
                metric, Math.min(base.forks(key).size(), changed.forks(key).size()));
        Trimmed before = cut.pooled(baseRuns);
        Trimmed after = cut.pooled(newRuns);
        double logRatio = after.mean() - before.mean();
        if (before.degrees() < 1 || after.degrees() < 1) {
            return Optional.of(new Evidence(metric, before.mean(), logRatio, null));
        }
        List<Estimate.Part> parts = new ArrayList<>(Drift.parts(baseRuns, newRuns, cut, rules.drift()));
        parts.add(scatter(before, "base"));
        parts.add(scatter(after, "new"));
        parts.add(rounding(base.rounding(key)));
        parts.add(rounding(changed.rounding(key)));
        return Optional.of(new Evidence(metric, before.mean(), logRatio, new Estimate(logRatio, parts)));
    }

    /** For sides that took turns: each fork is set against the other side's fork of the same round. */
    static Optional<Evidence> paired(Side base, Side changed, PointKey key, Metric metric) {
        Map<Integer, Double> byRound = new HashMap<>();
        base.forks(key).forEach(fork -> metric.log(fork).ifPresent(log -> byRound.put(fork.fork(), log)));
        List<Double> differences = new ArrayList<>();
        for (Reading fork : changed.forks(key)) {
            Double before = byRound.get(fork.fork());
            if (before != null) {
                metric.log(fork).ifPresent(after -> differences.add(after - before));
            }
        }
        if (differences.isEmpty()) {
            return Optional.empty();
        }
        Trimmed change = Trimmed.Cut.EVEN.of(differences);
        Estimate estimate = change.count() < 2
                ? null
                : new Estimate(change.mean(), List.of(scatter(change, "rounds"), rounding(0)));
        double logBase = Trimmed.Cut.EVEN.of(List.copyOf(byRound.values())).mean();
        return Optional.of(new Evidence(metric, logBase, change.mean(), estimate));
    }

    private static Estimate.Part scatter(Trimmed forks, String sample) {
        return new Estimate.Part(forks.variance(), forks.degrees(), Estimate.Cure.FORKS, sample);
    }

    private static Estimate.Part rounding(double share) {
        double most = Math.max(share, RESOLUTION);
        return new Estimate.Part(most * most / 3, Estimate.KNOWN, Estimate.Cure.NOTHING, "given");
    }
}
