package org.linkgauge.internal.analysis.compare;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.RealVector;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.Pace;

/**
 * One figure of both sides' forks, as if the machine had kept one pace: an analysis of covariance. The pace is allowed
 * for only as far as both sides met it. A machine that is slower throughout is a regression, and stays one.
 *
 * @param logs the logarithm of the figure of each fork that counts, by the fork's identity
 * @param variance what the uncertainty of the fit adds to that of a ratio
 * @param overfit the factor by which the fit made the forks' variance look too small
 */
@SuppressWarnings("IdentityHashMapUsage") // Two forks can have equal figures.
record PaceAdjusted(Map<Fork, Double> logs, double variance, double degrees, double overfit) {
    private static final int LEAST_FORKS = 5;
    private static final int LEAST_FORKS_FOR_SLOPES = 8;

    /** A pace is read in a millisecond, and its noise flattens the slopes. What they allow for is unsure by this share. */
    private static final double DILUTION = 0.15;

    private static final List<ToDoubleFunction<Pace>> PARTS =
            List.of(Pace::chainNs, Pace::wideNs, Pace::copyNs, pace -> Objects.requireNonNullElse(pace.hopNs(), 1.0));

    static PaceAdjusted asMeasured(List<Fork> base, List<Fork> changed, Metric metric) {
        Map<Fork, Double> logs = new IdentityHashMap<>();
        Stream.concat(base.stream(), changed.stream())
                .forEach(fork -> metric.log(fork).ifPresent(log -> logs.put(fork, log)));
        return new PaceAdjusted(logs, 0, Estimate.KNOWN, 1);
    }

    /**
     * Empty if too few forks of the sides met like conditions.
     *
     * @param sameJvm whether one compiler made the fixed work on both sides; if not, only the states can be compared
     */
    static Optional<PaceAdjusted> of(List<Fork> allBase, List<Fork> allChanged, Metric metric, boolean sameJvm) {
        Function<List<Fork>, List<Fork>> measured = forks ->
                forks.stream().filter(fork -> metric.log(fork).isPresent()).toList();
        States states = new States(measured.apply(allBase), measured.apply(allChanged));
        List<Fork> base = measured.apply(allBase).stream()
                .filter(fork -> states.of(fork) >= 0)
                .toList();
        List<Fork> changed = measured.apply(allChanged).stream()
                .filter(fork -> states.of(fork) >= 0)
                .toList();
        int fewer = Math.min(base.size(), changed.size());
        if (fewer < LEAST_FORKS) {
            return Optional.empty();
        }
        List<ToDoubleFunction<Fork>> columns = new ArrayList<>();
        IntStream.range(1, states.count()).forEach(state -> columns.add(fork -> states.of(fork) == state ? 1 : 0));
        int firstSlope = columns.size();
        if (sameJvm && fewer >= LEAST_FORKS_FOR_SLOPES) {
            PARTS.stream()
                    .map(PaceAdjusted::logOf)
                    .filter(part -> overlap(base, changed, part))
                    .forEach(columns::add);
        }
        return Optional.of(fit(base, changed, metric, columns, firstSlope));
    }

    /**
     * For sides that cannot be adjusted. A state can last for many forks, which then agree closely on a figure that is off
     * by as much as the hop.
     */
    static PaceAdjusted doubted(List<Fork> base, List<Fork> changed, Metric metric) {
        double doubt = States.apart(base, changed);
        return new PaceAdjusted(asMeasured(base, changed, metric).logs(), doubt * doubt, Estimate.KNOWN, 1);
    }

    Optional<Double> log(Fork fork) {
        return Optional.ofNullable(logs.get(fork));
    }

    /** The same, run by run. A run with no fork that counts is left out. */
    List<List<Double>> logs(Collection<List<Fork>> runs) {
        return runs.stream()
                .map(run -> run.stream().flatMap(fork -> log(fork).stream()).toList())
                .filter(run -> !run.isEmpty())
                .toList();
    }

    /** Each side has a level of its own, so the slopes come from the differences within the sides alone. */
    private static PaceAdjusted fit(
            List<Fork> base, List<Fork> changed, Metric metric, List<ToDoubleFunction<Fork>> columns, int firstSlope) {
        List<Fork> all = Stream.concat(base.stream(), changed.stream()).toList();
        int width = 2 + columns.size();
        double[][] rows = new double[all.size()][width];
        RealVector apart = new ArrayRealVector(width);
        for (int column = 2; column < width; column++) {
            ToDoubleFunction<Fork> value = columns.get(column - 2);
            // Centred on the base, whose figures so stay as they were measured.
            double centre = mean(base, value);
            apart.setEntry(column, mean(changed, value) - centre);
            for (int row = 0; row < rows.length; row++) {
                rows[row][column] = value.applyAsDouble(all.get(row)) - centre;
            }
        }
        IntStream.range(0, rows.length).forEach(row -> rows[row][row < base.size() ? 0 : 1] = 1);
        double[] values =
                all.stream().mapToDouble(fork -> metric.log(fork).orElseThrow()).toArray();
        RobustFit fit = RobustFit.of(rows, values, 2 + firstSlope);

        RealVector slopes = fit.coefficients().getSubVector(2, columns.size());
        Map<Fork, Double> logs = new IdentityHashMap<>();
        for (int row = 0; row < rows.length; row++) {
            logs.put(all.get(row), values[row] - slopes.dotProduct(new ArrayRealVector(rows[row], 2, columns.size())));
        }
        double degrees = rows.length - width;
        int times = columns.size() - firstSlope;
        double allowance = apart.getSubVector(2 + firstSlope, times).dotProduct(slopes.getSubVector(firstSlope, times));
        double variance = apart.dotProduct(fit.covariance().operate(apart)) + Math.pow(DILUTION * allowance, 2);
        return new PaceAdjusted(logs, variance, degrees, (rows.length - 2) / degrees);
    }

    private static ToDoubleFunction<Fork> logOf(ToDoubleFunction<Pace> part) {
        return fork -> Math.log(part.applyAsDouble(requireNonNull(fork.paceBefore()))
                        * part.applyAsDouble(requireNonNull(fork.paceAfter())))
                / 2;
    }

    /** Whether the sides' ranges meet, without the lowest and highest tenth of each. */
    private static boolean overlap(List<Fork> base, List<Fork> changed, ToDoubleFunction<Fork> part) {
        double[] one = base.stream().mapToDouble(part).sorted().toArray();
        double[] other = changed.stream().mapToDouble(part).sorted().toArray();
        return reaches(one, other) && reaches(other, one);
    }

    private static boolean reaches(double[] lower, double[] higher) {
        return lower[lower.length - 1 - lower.length / 10] > higher[higher.length / 10];
    }

    private static double mean(List<Fork> forks, ToDoubleFunction<Fork> value) {
        return forks.stream().mapToDouble(value).average().orElseThrow();
    }
}
