package org.linkgauge.internal.analysis.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.format.text.VerdictText;
import org.linkgauge.internal.result.Criterion;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Scale;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.testing.ResultFixtures;

/** Loss, outages and limits on a simulated fabric. Unless a test says so, its transport has no counters. */
@Execution(ExecutionMode.CONCURRENT)
class VerdictTest {
    private static final Map<Criterion, Double> NO_LIMITS = Map.of();
    private static final Map<Criterion, Double> AT_LEAST_35_MB_S = Map.of(Criterion.BANDWIDTH, 35.0);

    private static List<String> said(Result result) {
        return result.findings().stream()
                .map(finding -> finding.kind() + finding.hosts())
                .toList();
    }

    private static void lose(SimulatedFabric.Exchange exchange, Random random, double share) {
        exchange.ns += random.nextDouble() < share * (exchange.series == 0 ? 1 : 10) ? 200e6 : 0;
    }

    /** The link is down for the first part of each period. */
    private static void flap(SimulatedFabric.Exchange exchange, double downNs, double periodNs) {
        double at = exchange.nowNs % periodNs;
        exchange.ns += at < downNs ? downNs - at : at + exchange.ns > periodNs ? downNs : 0;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void lossLeavesTheMedianAloneAndIsOneFindingThatDrainsNobody(int seed) {
        Result result = new SimulatedFabric(
                        6, 1, seed, (exchange, random) -> lose(exchange, random, exchange.between(2, 4) ? 0.05 : 0))
                .diagnose(AT_LEAST_35_MB_S);

        assertThat(said(result)).containsExactly("lossy-link[n2, n4]");
        assertThat(result.findings().get(0).message()).contains("stalls for up to 200 ms", "ordinary pairs in 0 of");
        assertThat(result.verdict()).isEqualTo(Result.Verdict.FAIL);
        assertThat(result.drain()).isEmpty();
    }

    @Test
    void aLossyPortIsOneFindingThatDrainsItsHost() {
        Result result = new SimulatedFabric(
                        8, 1, 1, (exchange, random) -> lose(exchange, random, exchange.touches(5) ? 0.05 : 0))
                .diagnose(NO_LIMITS);

        assertThat(said(result)).containsExactly("lossy-rank[n5]");
        assertThat(result.drain()).containsExactly("n5");
    }

    @Test
    void lossOnEveryLinkIsNotTakenForWhatIsUsual() {
        assertThat(new SimulatedFabric(6, 1, 1, (exchange, random) -> lose(exchange, random, 0.05))
                        .diagnose(NO_LIMITS)
                        .findings())
                .extracting(Finding::kind)
                .containsExactly("lossy-cluster");
    }

    @Test
    void retriesThatCostNoTimeAreEvidenceToo() {
        Result result = new SimulatedFabric(
                        6,
                        1,
                        1,
                        (exchange, random) ->
                                exchange.retransmissions += exchange.between(0, 3) && random.nextInt(50) == 0 ? 1 : 0)
                .diagnose(NO_LIMITS);

        assertThat(said(result)).containsExactly("lossy-link[n0, n3]");
    }

    @Test
    void aLongTailWithoutStallsIsFoundAgainstTheClass() {
        Result result = new SimulatedFabric(
                        6,
                        1,
                        1,
                        (exchange, random) ->
                                exchange.ns += exchange.between(1, 2) && random.nextInt(25) == 0 ? 1e6 : 0)
                .diagnose(NO_LIMITS);

        assertThat(said(result)).containsExactly("lossy-link[n1, n2]");
        assertThat(result.findings().get(0).message()).contains("its p99");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aSoakNamesAFlappingLinkWithTheTimesOfItsOutages(int seed) {
        Result result = new SimulatedFabric(
                        6, 12, seed, (exchange, random) -> flap(exchange, exchange.between(1, 5) ? 0.5e9 : 0, 2e9))
                .diagnose(NO_LIMITS);

        assertThat(said(result)).containsExactly("intermittent-link[n1, n5]");
        assertThat(result.findings().get(0).message()).containsPattern("of 12 passes \\(at 2001-09-09T");
    }

    @Test
    void aFlappingPortIsNamedThoughOnlySomeOfItsPairsMetAnOutage() {
        assertThat(said(new SimulatedFabric(
                                8, 1, 2, (exchange, random) -> flap(exchange, exchange.touches(3) ? 0.5e9 : 0, 2.3e9))
                        .diagnose(NO_LIMITS)))
                .containsExactly("lossy-rank[n3]");
    }

    @Test
    void stallsTooRareForAnyRetestStillShowOverASoak() {
        Result result = new SimulatedFabric(
                        6,
                        20,
                        1,
                        (exchange, random) -> exchange.ns += exchange.between(0, 1)
                                        && exchange.series == 1
                                        && !exchange.alone
                                        && random.nextInt(10) == 0
                                ? 400e6
                                : 0)
                .diagnose(NO_LIMITS);

        assertThat(said(result)).containsExactly("intermittent-link[n0, n1]");
    }

    @Test
    void aStallThatTheRanksOwnSchedulerExplainsIsNoFinding() {
        Result result = new SimulatedFabric(6, 1, 1, (exchange, random) -> {
                    double waitedNs =
                            exchange.touches(2) && random.nextInt(exchange.series == 0 ? 100 : 3) == 0 ? 150e6 : 0;
                    exchange.ns += waitedNs;
                    exchange.excusedNs += waitedNs;
                })
                .diagnose(NO_LIMITS);

        assertThat(result.verdict()).isEqualTo(Result.Verdict.PASS);
    }

    @Property(tries = 8, seed = "13")
    void hiccupsThatAllPairsShareAreNoFinding(@ForAll long seed) {
        Result result = new SimulatedFabric(
                        6,
                        2,
                        seed,
                        (exchange, random) -> exchange.ns += random.nextDouble() < exchange.ns / 1e9 ? 30e6 : 0)
                .diagnose(NO_LIMITS);

        assertThat(result.verdict()).isEqualTo(Result.Verdict.PASS);
    }

    @Test
    void aStallThatWasNeverRetestedIsNeitherAPassNorAFinding() {
        Result result = new SimulatedFabric(
                        6,
                        1,
                        1,
                        (exchange, random) ->
                                lose(exchange, random, exchange.between(2, 4) && exchange.series == 0 ? 0.05 : 0))
                .diagnose(NO_LIMITS, Retester.NONE);

        assertThat(result.verdict()).isEqualTo(Result.Verdict.INCOMPLETE);
        assertThat(result.gaps()).singleElement().asString().contains("rank 2 on n2 to rank 4 on n4", "--soak");
    }

    private static SimulatedFabric bottleneck(int hosts, int slowSrc) {
        return new SimulatedFabric(
                hosts,
                1,
                1,
                (exchange, random) -> exchange.ns *= exchange.series == 0
                        ? 1
                        : !exchange.alone ? 4 : exchange.src == slowSrc && exchange.dst == 6 ? 2 : 1);
    }

    @Test
    void behindABottleneckEveryPairNeedsItsOwnRetest() {
        SimulatedFabric fabric = bottleneck(8, 3);
        Result result = fabric.diagnose(AT_LEAST_35_MB_S);

        assertThat(said(result)).containsExactly("below-expectation[n3, n6]");
        assertThat(fabric.retested).hasSize(56);
        assertThat(result.matrix().notes()).singleElement().asString().contains("55 of 56", "the worst was rank");
        assertThat(result.review().limits()).singleElement().satisfies(limit -> {
            assertThat(limit.median()).isCloseTo(12.25, within(0.2));
            assertThat(limit.missed()).isEqualTo(56);
        });
    }

    @Test
    void oneStoredRetestClearsOnlyItsOwnPair() {
        SimulatedFabric fabric = bottleneck(8, -1);
        assertThat(fabric.diagnose(AT_LEAST_35_MB_S).verdict()).isEqualTo(Result.Verdict.PASS);

        fabric.keepRetests(1);

        assertThat(fabric.diagnose(AT_LEAST_35_MB_S, Retester.NONE).gaps())
                .singleElement()
                .asString()
                .contains("55 directed pairs");
    }

    @Test
    void beyond256SuspectsTheVerdictIsNoPassAndSaysWhatToRun() {
        SimulatedFabric fabric = bottleneck(18, -1);
        Result result = fabric.diagnose(AT_LEAST_35_MB_S);

        assertThat(fabric.retested).hasSize(256);
        assertThat(VerdictText.line(result))
                .startsWith("INCOMPLETE: ")
                .contains("50 directed pairs", "--serial", "Covered all 306 directed pairs");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void oneDisturbedControlDoesNotClearASlowLink(int disturbed) {
        Result result = slowLinkBeside(new HashSet<>(), number -> number == disturbed);

        assertThat(said(result)).containsExactly("slow-link[n2, n4]");
        assertThat(result.findings().get(0).message()).contains("in both directions");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aPairIsNotBlamedWhileMostControlsAreAsSlow(int undisturbed) {
        Set<SimulatedFabric.Exchange> controls = new HashSet<>();
        Result result = slowLinkBeside(controls, number -> number != undisturbed);

        assertThat(controls).isNotEmpty();
        assertThat(result.verdict()).isEqualTo(Result.Verdict.PASS);
    }

    /** The link n2–n4 streams at half rate, and so do some of its controls, which are collected and numbered from 1. */
    private static Result slowLinkBeside(Set<SimulatedFabric.Exchange> controls, IntPredicate slowControl) {
        return new SimulatedFabric(6, 1, 1, (exchange, random) -> {
                    boolean control = exchange.alone && !exchange.between(2, 4);
                    if (control) {
                        controls.add(exchange);
                    }
                    boolean slow = control ? slowControl.test(controls.size()) : exchange.between(2, 4);
                    exchange.ns *= slow && exchange.series == 1 ? 2 : 1;
                })
                .diagnose(NO_LIMITS);
    }

    @ParameterizedTest
    @CsvSource({"0,1.7,PASS", "0,4,FAIL", "1,1.7,FAIL"})
    void theLatencyOnOneCoreOfAMachineMayLagThatOnAnother(int series, double factor, Result.Verdict verdict) {
        Result result = new SimulatedFabric(
                        4,
                        1,
                        1,
                        (exchange, random) ->
                                exchange.ns *= exchange.series == series && exchange.between(1, 3) ? factor : 1)
                .onTwoCores()
                .diagnose(NO_LIMITS);

        assertThat(result.verdict()).isEqualTo(verdict);
    }

    @ParameterizedTest
    @CsvSource({"0,1.7,INCOMPLETE", "0,4,FAIL", "1,1.4,FAIL"})
    void withoutAControlALatencyIsBlamedOnlyIfItIsFarTooSlow(int series, double factor, Result.Verdict verdict) {
        Result result = new SimulatedFabric(
                        2,
                        1,
                        1,
                        (exchange, random) ->
                                exchange.ns *= exchange.series == series && exchange.src == 1 ? factor : 1)
                .diagnose(NO_LIMITS);

        assertThat(result.verdict()).isEqualTo(verdict);
    }

    /** All pairs of a series are slow in one pass of eight, and in the retests. */
    @ParameterizedTest
    @CsvSource({"0,1.7,3,PASS", "0,1.7,8,INCOMPLETE", "0,10,3,FAIL", "1,1.4,3,FAIL"})
    void aSoakInWhichEveryPairWasSlowOnceHasControlsUnlessTheLinkMayBeTheCause(
            int series, double factor, int slowPass, Result.Verdict verdict) {
        Result result = new SimulatedFabric(
                        6,
                        8,
                        1,
                        (exchange, random) -> exchange.ns *=
                                exchange.series == series && (exchange.alone || exchange.pass == slowPass) ? factor : 1)
                .diagnose(NO_LIMITS);

        assertThat(result.verdict()).isEqualTo(verdict);
    }

    @Test
    void aPairThatWasFastInOneRetestIsNoSlowLinkThoughThatOneStalled() {
        List<SimulatedFabric.Exchange> attempts = new ArrayList<>();
        Result result = new SimulatedFabric(6, 1, 1, (exchange, random) -> {
                    if (exchange.series == 0 && exchange.src == 2 && exchange.dst == 4) {
                        boolean begins = exchange.alone && !attempts.contains(exchange) && attempts.add(exchange);
                        exchange.ns *= attempts.size() < 3 ? 10 : 1;
                        exchange.ns += begins && attempts.size() == 3 ? 30e6 : 0;
                    }
                })
                .diagnose(NO_LIMITS);

        assertThat(attempts).hasSizeGreaterThan(3);
        assertThat(said(result)).isEmpty();
    }

    @Test
    void withoutAControlATailAloneIsNeitherBlamedNorCleared() {
        Result result = new SimulatedFabric(
                        2,
                        1,
                        1,
                        (exchange, random) -> exchange.ns += exchange.src == 1 && random.nextInt(25) == 0 ? 1e6 : 0)
                .diagnose(NO_LIMITS);

        assertThat(result.verdict()).isEqualTo(Result.Verdict.INCOMPLETE);
    }

    @Test
    void amongThreeHostsTheBestPairsAreTheMeasure() {
        Result result = new SimulatedFabric(3, 1, 1, (exchange, random) -> exchange.ns *= exchange.touches(1) ? 10 : 1)
                .diagnose(NO_LIMITS);

        assertThat(said(result)).containsExactly("slow-rank[n1]");
        assertThat(result.matrix().notes()).anyMatch(note -> note.contains("too few hosts for a majority"));
    }

    @Test
    void twoSlowHostsOfSixAreNotTakenForWhatIsUsual() {
        Result result = new SimulatedFabric(
                        6,
                        1,
                        1,
                        (exchange, random) -> exchange.ns *=
                                exchange.series == 1 && (exchange.touches(1) || exchange.touches(4)) ? 2 : 1)
                .diagnose(NO_LIMITS);

        assertThat(result.drain()).containsExactlyInAnyOrder("n1", "n4");
    }

    @Test
    void aPortThatFailsRarelyAndWithAnotherPartnerEachTimeIsNamed() {
        Set<Integer> met = new HashSet<>();
        Result result = new SimulatedFabric(
                        8,
                        6,
                        1,
                        (exchange, random) -> exchange.ns += exchange.series == 1
                                        && exchange.src == 3
                                        && exchange.dst % 2 == 0
                                        && met.add(exchange.dst)
                                ? 500e6
                                : 0)
                .diagnose(NO_LIMITS);

        assertThat(said(result)).containsExactly("lossy-rank[n3]");
    }

    @Test
    void aSoakDoesNotPassWhatNoRetestCanWaitFor() {
        int[] exchanges = {0};
        assertThat(new SimulatedFabric(
                                4,
                                30,
                                1,
                                (exchange, random) -> exchange.ns +=
                                        exchange.series == 1 && exchange.between(0, 1) && ++exchanges[0] == 9
                                                ? 500e6
                                                : 0)
                        .diagnose(NO_LIMITS)
                        .gaps())
                .singleElement()
                .asString()
                .contains("a stall of");
        int[] streams = {0};
        assertThat(new SimulatedFabric(
                                4,
                                20,
                                1,
                                (exchange, random) -> exchange.ns *=
                                        exchange.series == 1 && exchange.between(0, 1) && ++streams[0] <= 48 ? 10 : 1)
                        .diagnose(NO_LIMITS)
                        .verdict())
                .isEqualTo(Result.Verdict.INCOMPLETE);
    }

    @Test
    void theWorstLinkIsRetestedHoweverManyGroupsAreCongested() {
        Result result = new SimulatedFabric(
                        60,
                        1,
                        1,
                        (exchange, random) -> exchange.ns *= exchange.series == 0
                                ? 1
                                : exchange.between(50, 51) ? 10 : !exchange.alone && exchange.src < 20 ? 2 : 1)
                .diagnose(NO_LIMITS);

        assertThat(said(result)).containsExactly("slow-link[n50, n51]");
    }

    @Test
    void aLimitThatIsMissedTwiceAndThenMetIsNotCleared() {
        int[] exchanges = {0};
        Result result = new SimulatedFabric(
                        4,
                        1,
                        1,
                        (exchange, random) -> exchange.ns *=
                                exchange.series == 1 && exchange.src == 0 && exchange.dst == 1 && ++exchanges[0] <= 9
                                        ? 1.15
                                        : 1)
                .diagnose(Map.of(Criterion.BANDWIDTH, 45.0));

        assertThat(result.gaps()).singleElement().asString().contains("did not meet --expect-bandwidth");
    }

    @Test
    void aLimitHoldsEveryPatternOfTheLargestSize() {
        List<PointKey> keys = Stream.of("bidirectional", "unidirectional")
                .map(pattern -> PointKey.plain("tcp", pattern, 1 << 20, 64))
                .toList();

        assertThat(new Expectations(AT_LEAST_35_MB_S).on(keys))
                .extracting(Expectations.Held::key)
                .isEqualTo(keys);
    }

    @Test
    void aSlowHostThatAlsoMissesTwoLimitsIsOneFinding() {
        Result result = new SimulatedFabric(6, 1, 1, (exchange, random) -> exchange.ns *= exchange.touches(1) ? 3 : 1)
                .diagnose(Map.of(Criterion.BANDWIDTH, 35.0, Criterion.LATENCY, 30e3));

        assertThat(said(result)).containsExactly("below-expectation[n1]");
        assertThat(result.drain()).containsExactly("n1");
    }

    @Test
    void aClusterThatMissesALimitQuotesItsMedianAndHidesNoWorseHost() {
        Result result = new SimulatedFabric(6, 1, 1, (exchange, random) -> exchange.ns *= exchange.touches(0) ? 3 : 1)
                .diagnose(Map.of(Criterion.BANDWIDTH, 60.0));

        assertThat(result.findings()).extracting(Finding::kind).containsExactly("below-expectation", "slow-rank");
        assertThat(result.findings().get(0).message())
                .containsPattern("the median pair has 4[89]\\.\\d MB/s where 60 MB/s is expected");
        assertThat(result.drain()).containsExactly("n0");
    }

    @Test
    void aLimitOnTheP99CatchesATailThatAllPairsShare() {
        SimulatedFabric fabric =
                new SimulatedFabric(4, 1, 1, (exchange, random) -> exchange.ns += random.nextInt(20) == 0 ? 200e3 : 0);

        assertThat(fabric.diagnose(Map.of(Criterion.LATENCY, 30e3)).verdict()).isEqualTo(Result.Verdict.PASS);
        assertThat(fabric.diagnose(Map.of(Criterion.P99, 30e3)).findings())
                .singleElement()
                .extracting(Finding::message)
                .asString()
                .contains("a p99 of 12", "30 us is expected");
    }

    @ParameterizedTest
    @CsvSource({
        "link_downed, 1, FAIL",
        "symbol_error, 500, FAIL",
        "symbol_error, 2, PASS",
        "port_xmit_discards, 500, PASS"
    })
    void aPortsOwnErrorsCanBlameIt(String counter, long count, Result.Verdict verdict) {
        Result result = new SimulatedFabric(6, 1, 1, (exchange, random) -> {})
                .withErrors(4, counter, count)
                .diagnose(NO_LIMITS);

        assertThat(result.verdict()).isEqualTo(verdict);
        assertThat(result.drain()).isEqualTo(verdict == Result.Verdict.FAIL ? List.of("n4") : List.of());
    }

    @Test
    void theLimitsOfARunNeedEvidenceToo() {
        Point point = ResultFixtures.point(ResultFixtures.key(8), 1000);
        Point skipped = ResultFixtures.point(ResultFixtures.key(1 << 20));
        PointLimits limits = new PointLimits(
                new Expectations(Map.of(Criterion.LATENCY, 2000.0, Criterion.P99, 900.0, Criterion.BANDWIDTH, 1.0)),
                List.of(point, skipped));

        assertThat(limits.findings())
                .singleElement()
                .extracting(Finding::message)
                .isEqualTo("tcp pingpong 8 B misses the limit: its p99 latency is 1 us where 0.9 us is expected");
        assertThat(limits.review().unverified())
                .containsExactly("tcp pingpong 1 MiB has no bandwidth to hold to --expect-bandwidth");
    }

    @ParameterizedTest
    @CsvSource({"8,1.5", "1024,1.5", "1025,1.25"})
    void aStreamOfShortMessagesMayScatterAsALatencyDoes(long size, double tolerance) {
        Series stream = new Series(PointKey.plain("tcp", "unidirectional", size, 64), new Scale(64, 1), Route.UNKNOWN);
        assertThat(Tolerances.USUAL.betweenHosts(stream)).isEqualTo(tolerance);
    }
}
