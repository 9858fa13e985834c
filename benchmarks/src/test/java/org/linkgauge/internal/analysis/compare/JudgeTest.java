package org.linkgauge.internal.analysis.compare;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.testing.ResultFixtures;

@Execution(ExecutionMode.CONCURRENT)
class JudgeTest {
    private final Random random = new Random(6);
    private int minutes;

    /** A run an hour after the last, with a point for each row of one-way times. */
    private Source run(double[]... points) {
        minutes += 60;
        return source("run", ResultFixtures.NOON.plus(Duration.ofMinutes(minutes)), points);
    }

    /** Only medians, and no histograms, so that thousands of these are cheap. */
    private static Source source(String name, Instant started, double[]... points) {
        List<Point> entries = new ArrayList<>();
        for (double[] forks : points) {
            List<Fork> readings = IntStream.range(0, forks.length)
                    .mapToObj(fork -> ResultFixtures.fork(fork + 1, null, forks[fork], null, null))
                    .toList();
            entries.add(ResultFixtures.point(ResultFixtures.key(entries.size()), readings));
        }
        return ResultFixtures.source(name, started, Map.of(), entries);
    }

    private double[] forks(int count, double centre, double spread) {
        return DoubleStream.generate(() -> centre * Math.exp(spread * random.nextGaussian()))
                .limit(count)
                .toArray();
    }

    /** Forks that alternate about a centre, so that more of them have the same mean and spread. */
    private static double[] even(int count, double centre, double spread) {
        return IntStream.range(0, count)
                .mapToDouble(fork -> centre * Math.exp(fork % 2 == 0 ? spread : -spread))
                .toArray();
    }

    private Source sweep(int sizes, int forks, double centre, double spread) {
        return run(
                Stream.generate(() -> forks(forks, centre, spread)).limit(sizes).toArray(double[][]::new));
    }

    private static Comparison.Row first(List<Source> base, List<Source> changed, Rules rules) {
        return Judge.compare(base, changed, rules).points().get(0);
    }

    private Comparison.Row first(double[] base, double[] changed, Rules rules) {
        return first(List.of(run(base)), List.of(run(changed)), rules);
    }

    /** The bounds are those of SciPy's {@code ttest_ind(log(new), log(base), equal_var=False, trim=0.2)}. */
    @Test
    void withoutDriftTheIntervalIsYuens() {
        double[] base = {100, 104, 97, 110, 95, 102, 300, 99, 101, 98};
        double[] changed = {120, 131, 112, 125, 119, 140, 60};
        Comparison.Ratio ratio =
                first(base, changed, new Rules(0.05, 0.0)).ratios().get(0);
        assertThat(ratio.ratio()).isCloseTo(1.20454, within(1e-4));
        assertThat(ratio.low()).isCloseTo(1.09192, within(2e-4));
        assertThat(ratio.high()).isCloseTo(1.32879, within(2e-4));
    }

    @Test
    void eachVerdictHasItsCase() {
        double[] base = even(10, 1000, 0.003);
        assertThat(Stream.of(1300, 700, 1005, 1045)
                        .map(ns -> first(base, even(10, ns, 0.003), Rules.USUAL).verdict()))
                .containsExactly(Verdict.SLOWER, Verdict.FASTER, Verdict.SAME, Verdict.INCONCLUSIVE);
        assertThat(first(base, new double[] {5000}, Rules.USUAL).verdict()).isNull();
    }

    @Test
    void aLongSweepOfEqualSidesRarelyReportsARegression() {
        Rules noDrift = new Rules(0.05, 0.0);
        long alarms = IntStream.range(0, 300)
                .filter(trial -> Judge.compare(
                                List.of(sweep(23, 5, 1000, 0.2)), List.of(sweep(23, 5, 1000, 0.2)), noDrift)
                        .fails(false))
                .count();
        assertThat(alarms).isLessThanOrEqualTo(15);
    }

    @Test
    void noNumberOfForksOutweighsDrift() {
        double[] base = even(200, 1000, 0.002);
        double[] later = even(200, 1060, 0.002);
        assertThat(first(base, later, new Rules(0.05, 0.0)).verdict()).isEqualTo(Verdict.SLOWER);
        assertThat(first(base, later, new Rules(0.05, 0.04)).verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    }

    @Test
    void runsThatDisagreeWithEachOtherWidenTheInterval() {
        Function<List<Integer>, List<Source>> side =
                centres -> centres.stream().map(ns -> run(even(30, ns, 0.002))).toList();
        assertThat(first(side.apply(List.of(1000, 1001, 999)), side.apply(List.of(1100, 1101, 1099)), Rules.USUAL)
                        .verdict())
                .isEqualTo(Verdict.SLOWER);
        assertThat(first(side.apply(List.of(1000, 1150, 870)), side.apply(List.of(1100, 1260, 960)), Rules.USUAL)
                        .verdict())
                .isEqualTo(Verdict.INCONCLUSIVE);
    }

    @Test
    void resultsOfOneForkMadeTogetherAreTheForksOfOneRun() {
        double[] base = forks(6, 1000, 0.05);
        List<Source> singles = IntStream.range(0, base.length)
                .mapToObj(
                        fork -> source("srun", ResultFixtures.NOON.plusSeconds(20L * fork), new double[] {base[fork]}))
                .toList();
        List<Source> changed = List.of(run(forks(6, 1200, 0.05)));
        assertThat(first(singles, changed, Rules.USUAL)).isEqualTo(first(List.of(run(base)), changed, Rules.USUAL));
    }

    @Test
    void theForksItAsksForSettleThePoint() {
        IntFunction<Comparison.Row> with = count -> {
            double[] spread = IntStream.range(0, count)
                    .mapToDouble(fork -> 1000 * Math.exp(0.3 * (fork + 0.5) / count))
                    .toArray();
            return first(spread, spread, new Rules(0.05, 0.0));
        };
        int enough = 20 + requireNonNull(with.apply(20).needed()).moreForks();
        // The count is an estimate: trimming leaves out whole forks, so the spread does not stay just as it was.
        assertThat(with.apply(enough * 11 / 10).verdict()).isEqualTo(Verdict.SAME);
        assertThat(with.apply(enough * 3 / 4).verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    }

    @Test
    void whereDriftIsTheObstacleItAsksForRuns() {
        Rules rules = new Rules(0.05, 0.03);
        int runs = 1
                + requireNonNull(first(even(10, 1000, 0.002), even(10, 1000, 0.002), rules)
                                .needed())
                        .moreRuns();
        IntFunction<List<Source>> side = count ->
                Stream.generate(() -> run(even(10, 1000, 0.002))).limit(count).toList();
        assertThat(first(side.apply(runs), side.apply(runs), rules).verdict()).isEqualTo(Verdict.SAME);
        assertThat(first(side.apply(runs - 1), side.apply(runs - 1), rules).verdict())
                .isEqualTo(Verdict.INCONCLUSIVE);
    }

    /** Evenly spaced quantiles of a normal distribution, with exactly this standard deviation. */
    private static double[] bell(int count, double spread) {
        double[] z = IntStream.range(0, count)
                .mapToDouble(fork -> new NormalDistribution().inverseCumulativeProbability((fork + 0.5) / count))
                .toArray();
        double deviation = Math.sqrt(DoubleStream.of(z).map(it -> it * it).sum() / (count - 1));
        return DoubleStream.of(z)
                .map(it -> 1000 * Math.exp(spread * it / deviation))
                .toArray();
    }

    private static Comparison judgedAtTheEnd(int rounds, double threshold) {
        Source a = source("a", ResultFixtures.NOON, even(rounds, 1000, 0));
        Source b = source("b", ResultFixtures.NOON, bell(rounds, 0.15));
        return new Judge(new Side(List.of(a)), new Side(List.of(b)), new Rules(threshold, null), true)
                .at(EarlyStopping.FINAL_RATE);
    }

    @Test
    void whatAbForecastsComesTrueIfTheSpreadStays() {
        Source a = source("a", ResultFixtures.NOON, even(4, 1000, 0));
        Source b = source("b", ResultFixtures.NOON, bell(4, 0.15));

        EarlyStopping.Forecast forecast = EarlyStopping.forecast(4, 10, a, b, new Rules(0.05, null));

        int rounds = forecast.rounds();
        assertThat(rounds).isGreaterThan(10);
        assertThat(judgedAtTheEnd(rounds * 3 / 2, 0.05).settled()).isTrue();
        assertThat(judgedAtTheEnd(rounds * 2 / 3, 0.05).settled()).isFalse();
        assertThat(judgedAtTheEnd(10, 1.5 * forecast.threshold()).settled()).isTrue();
        assertThat(judgedAtTheEnd(10, 0.7 * forecast.threshold()).settled()).isFalse();
        assertThat(EarlyStopping.forecast(4, 1000, a, b, new Rules(0.05, null)).threshold())
                .isEqualTo(0.05);
    }

    /** Plays {@code ab} for up to 45 rounds on a machine whose speed wanders far more than the sides differ. */
    private Verdict alternate(double slowdown) {
        double[] a = forks(45, 1000, 0.08);
        double[] b = forks(45, 1000 * slowdown, 0.08);
        double drift = 1;
        for (int round = 0; round < a.length; round++) {
            drift *= Math.exp(0.2 * random.nextGaussian());
            a[round] *= drift;
            b[round] *= drift;
        }
        for (int round = 1; ; round++) {
            Source ofA = source("a", ResultFixtures.NOON, Arrays.copyOf(a, round));
            Source ofB = source("b", ResultFixtures.NOON, Arrays.copyOf(b, round));
            boolean clear = EarlyStopping.mayStop(round, ofA, ofB, Rules.USUAL);
            if (clear || round == a.length) {
                return new Judge(new Side(List.of(ofA)), new Side(List.of(ofB)), Rules.USUAL, true)
                        .at(clear ? EarlyStopping.EARLY_RATE : EarlyStopping.FINAL_RATE)
                        .verdict();
            }
        }
    }

    @Test
    void stoppingEarlyKeepsTheErrorRateAndDriftCancels() {
        assertThat(Stream.generate(() -> alternate(1))
                        .limit(400)
                        .filter(Set.of(Verdict.SLOWER, Verdict.FASTER)::contains))
                .hasSizeLessThanOrEqualTo(20);
        assertThat(Stream.generate(() -> alternate(1.15)).limit(50)).containsOnly(Verdict.SLOWER);
    }
}
