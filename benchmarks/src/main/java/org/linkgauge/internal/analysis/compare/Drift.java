package org.linkgauge.internal.analysis.compare;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How much a figure moves between runs that are made at different times. All forks of a run share that move, so no
 * number of forks averages it out.
 */
final class Drift {
    /** Assumed even where forks agree to the last digit. */
    static final double LEAST = 0.01;

    /** A tail follows the neighbours' work, which the pace does not show, and so moves more. */
    private static final double LEAST_OF_TAIL = 0.05;

    /** The assumed drift as a share of the spread between forks: a machine that is restless in seconds is so in hours. */
    private static final double SHARE_OF_SPREAD = 0.25;

    /** How many degrees of freedom the assumption is worth against what several runs show. */
    private static final double WEIGHT = 2;

    private Drift() {}

    /** What drift adds to the variance of a ratio. Each side is the logarithms of its forks, run by run. */
    static List<Estimate.Part> parts(
            List<List<Double>> base, List<List<Double>> changed, Metric metric, @Nullable Double given) {
        double exposure = exposure(base) + exposure(changed);
        if (given != null) {
            return List.of(part(exposure * Math.pow(Math.log1p(given), 2), Estimate.KNOWN, "given"));
        }
        int degrees = base.size() + changed.size() - 2;
        double assumed = WEIGHT / (WEIGHT + degrees);
        List<Estimate.Part> parts = new ArrayList<>();
        double least = metric == Metric.P99 ? LEAST_OF_TAIL : LEAST;
        parts.add(part(assumed * exposure * least * least, Estimate.KNOWN, "given"));
        parts.add(fromSpread(base, assumed, "base"));
        parts.add(fromSpread(changed, assumed, "new"));
        if (degrees > 0) {
            double seen = Math.max(0, excess(base) + excess(changed)) / degrees;
            parts.add(part((1 - assumed) * exposure * seen, WEIGHT + degrees, "runs"));
        }
        return parts;
    }

    private static Estimate.Part fromSpread(List<List<Double>> runs, double weight, String sample) {
        Trimmed forks = Trimmed.pooled(runs);
        double variance = SHARE_OF_SPREAD * SHARE_OF_SPREAD * forks.forkVariance();
        return part(weight * exposure(runs) * variance, forks.degrees(), sample);
    }

    /** The share of one run's drift that stays in the mean of a side: 1 for one run, and 1/n for n equal ones. */
    private static double exposure(List<List<Double>> runs) {
        double forks = runs.stream().mapToInt(List::size).sum();
        return runs.stream().mapToDouble(run -> Math.pow(run.size() / forks, 2)).sum();
    }

    /** The sum of squares between a side's runs, less what the scatter of their forks explains. */
    private static double excess(List<List<Double>> runs) {
        List<Trimmed> means = runs.stream().map(Trimmed::of).toList();
        double centre = means.stream().mapToDouble(Trimmed::mean).average().orElseThrow();
        double all = Trimmed.pooled(runs).forkVariance();
        return means.stream()
                .mapToDouble(run -> Math.pow(run.mean() - centre, 2)
                        - (run.degrees() > 0 ? run.variance() : all) * (runs.size() - 1) / runs.size())
                .sum();
    }

    private static Estimate.Part part(double variance, double degrees, String sample) {
        return new Estimate.Part(variance, degrees, Estimate.Cure.RUNS, sample);
    }
}
