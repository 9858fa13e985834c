package org.linkgauge.internal.analysis.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.Pace;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.testing.ResultFixtures;

/** Made-up machines, whose latency follows their pace by a known law. */
class PaceAdjustedTest {
    private static final double NEAR = 70;
    private static final double FAR = 240;

    private final Random random = new Random(6);

    /** One side: the share of its forks whose cores are far apart, and how slow its clock and its link are. */
    private record Machine(double farShare, double clock, double link, String jvm) {}

    private Source run(Machine machine) {
        List<Fork> forks = new ArrayList<>();
        for (int fork = 0; fork < 30; fork++) {
            double hop = fork < 30 * machine.farShare() ? FAR : NEAR;
            double clock = machine.clock() * Math.exp(0.05 * random.nextGaussian());
            Pace pace = new Pace(clock, 1, 40, hop);
            double ns = 3 * hop * clock * machine.link() * Math.exp(0.01 * random.nextGaussian());
            forks.add(ResultFixtures.paced(ResultFixtures.fork(fork + 1, null, ns, null, null), pace, pace, false));
        }
        return source(forks, machine.jvm());
    }

    private static Source source(List<Fork> forks, String jvm) {
        return ResultFixtures.source(
                "run",
                ResultFixtures.NOON,
                Map.of("vm_version", jvm),
                List.of(ResultFixtures.point(ResultFixtures.key(8), forks)));
    }

    private Comparison against(Machine changed, Rules rules) {
        return Judge.compare(List.of(run(new Machine(0.1, 1, 1, "17"))), List.of(run(changed)), rules);
    }

    private static Comparison.Ratio ratio(Comparison comparison) {
        return comparison.points().get(0).ratios().get(0);
    }

    @Test
    void moreForksOnFarCoresAndASlowerHourAreNoRegression() {
        Comparison comparison = against(new Machine(0.9, 1.06, 1, "17"), Rules.USUAL);
        assertThat(comparison.verdict()).isEqualTo(Verdict.SAME);
        assertThat(ratio(comparison).ratio()).isCloseTo(1, within(0.015));
        assertThat(ratio(comparison).measuredRatio()).isGreaterThan(3);
        assertThat(comparison.notes()).singleElement().asString().contains("--as-measured");
        assertThat(against(new Machine(0.9, 1.06, 1, "17"), new Rules(0.05, null, true))
                        .verdict())
                .isEqualTo(Verdict.SLOWER);
    }

    @Test
    void aSlowerLinkIsFoundThoughTheMachineFavouredIt() {
        Comparison comparison = against(new Machine(0, 0.94, 1.1, "17"), Rules.USUAL);
        assertThat(comparison.verdict()).isEqualTo(Verdict.SLOWER);
        assertThat(ratio(comparison).ratio()).isCloseTo(1.1, within(0.015));
    }

    @Test
    void aMachineThatIsSlowerThroughoutStaysARegression() {
        assertThat(ratio(against(new Machine(0.1, 1.4, 1, "17"), Rules.USUAL)).ratio())
                .isCloseTo(1.4, within(0.06));
    }

    @Test
    void forksThatAllMetFarCoresProveNothing() {
        Function<Double, List<Source>> side = far -> List.of(run(new Machine(far, 1, 1, "17")));
        assertThat(Judge.compare(side.apply(0.0), side.apply(1.0), Rules.USUAL).verdict())
                .isEqualTo(Verdict.INCONCLUSIVE);
    }

    @Test
    void anotherJvmsSlowerCodeIsNotTakenForASlowerMachine() {
        assertThat(ratio(against(new Machine(0.9, 1.08, 1, "25"), Rules.USUAL)).ratio())
                .isCloseTo(1.08, within(0.04));
    }

    @Test
    void forksThatOtherWorkPreemptedDoNotCount() {
        Source calm = run(new Machine(0, 1, 1, "17"));
        List<Fork> forks = new ArrayList<>(calm.points().get(0).forks().subList(0, 12));
        run(new Machine(0, 1, 2, "17"))
                .points()
                .get(0)
                .forks()
                .forEach(fork -> forks.add(ResultFixtures.paced(fork, fork.paceBefore(), fork.paceAfter(), true)));
        assertThat(ratio(Judge.compare(List.of(calm), List.of(source(forks, "17")), Rules.USUAL))
                        .ratio())
                .isCloseTo(1, within(0.02));
    }

    @Test
    void aTailThatLooksTwiceAsLongIsNotCalledTheSame() {
        Function<Double, List<Source>> side = factor -> List.of(source(
                IntStream.range(0, 4)
                        .mapToObj(fork -> ResultFixtures.fork(
                                fork + 1, null, 1000.0 + fork, factor * 3000 * Math.pow(1.27, fork), null))
                        .toList(),
                "17"));
        Comparison comparison = Judge.compare(side.apply(1.0), side.apply(2.0), Rules.USUAL);
        assertThat(ratio(comparison).verdict()).isEqualTo(Verdict.SAME);
        assertThat(comparison.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
        assertThat(comparison.points().get(0).needed()).isNotNull();
    }

    @Test
    void aSlowdownInAThirdOfTheForksIsNotCalledTheSame() {
        Function<Double, List<Source>> side = factor -> List.of(source(
                IntStream.range(0, 39)
                        .mapToObj(fork -> ResultFixtures.fork(
                                fork + 1, null, (1000.0 + fork) * (fork % 3 == 0 ? factor : 1), null, null))
                        .toList(),
                "17"));
        assertThat(Judge.compare(side.apply(1.0), side.apply(1.0), Rules.USUAL).verdict())
                .isEqualTo(Verdict.SAME);
        assertThat(Judge.compare(side.apply(1.0), side.apply(2.0), Rules.USUAL).fails(true))
                .isTrue();
    }
}
