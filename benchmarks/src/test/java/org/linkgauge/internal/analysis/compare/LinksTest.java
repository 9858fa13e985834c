package org.linkgauge.internal.analysis.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Retest;
import org.linkgauge.internal.result.ShardWriter;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.testing.ResultFixtures;

class LinksTest {
    @TempDir
    Path folder;

    private final Random random = new Random(1);

    private double usualNs() {
        return 2000 * Math.exp(0.004 * random.nextGaussian());
    }

    private Comparison against(List<String> hosts, ResultFixtures.LinkTime time) {
        Source base = ResultFixtures.read(
                ResultFixtures.matrix(folder.resolve("base"), ResultFixtures.hosts(8), (src, dst) -> usualNs()));
        Source changed = ResultFixtures.read(ResultFixtures.matrix(folder.resolve("new"), hosts, time));
        return Judge.compare(List.of(base), List.of(changed), Rules.USUAL);
    }

    @Test
    void equalMatricesAreTheSame() {
        Comparison comparison = against(ResultFixtures.hosts(8), (src, dst) -> usualNs());
        assertThat(comparison.matrices().get(0).same()).isEqualTo(56);
        assertThat(comparison.fails(true)).isFalse();
    }

    @Test
    void namesTheSlowAndTheCutLinkWhateverTheOrderOfTheHosts() {
        List<String> reversed = new ArrayList<>(ResultFixtures.hosts(8));
        Collections.reverse(reversed);
        Links links = against(
                        reversed,
                        (src, dst) -> usualNs() * (src == 0 && dst == 1 ? 1.5 : src == 2 && dst == 3 ? Double.NaN : 1))
                .matrices()
                .get(0);
        assertThat(links.slower()).isEqualTo(2);
        assertThat(links.links().get(0).src()).isEqualTo("rank 2 on n5");
        assertThat(links.links().get(0).ratio()).isNull();
        assertThat(links.links().get(1).dst()).isEqualTo("rank 1 on n6");
        assertThat(links.links().get(1).ratio()).isCloseTo(1.5, withinPercentage(2));
    }

    @Test
    void findsASlowdownOfEveryLink() {
        assertThat(against(ResultFixtures.hosts(8), (src, dst) -> 1.3 * usualNs())
                        .matrices()
                        .get(0)
                        .slower())
                .isEqualTo(56);
    }

    @Test
    void findsASlowdownOfTheWholeFabricThatNoSingleLinkProves() {
        Function<Double, List<Source>> side = factor -> List.of(ResultFixtures.read(ResultFixtures.matrix(
                folder.resolve("times" + factor),
                ResultFixtures.hosts(64),
                (src, dst) -> factor * 2000 * Math.exp(0.015 * random.nextGaussian()))));
        Comparison comparison = Judge.compare(side.apply(1.0), side.apply(1.12), Rules.USUAL);
        assertThat(comparison.matrices().get(0).slower()).isZero();
        assertThat(comparison.matrices().get(0).singleLinkRatio()).isGreaterThan(1.2);
        assertThat(comparison.verdict()).isEqualTo(Verdict.SLOWER);
    }

    /** A matrix whose link from 0 to 1 took so long in its step, and so long alone if it was retested. */
    private List<Source> retested(double inStepNs, double... aloneNs) {
        Path place = ResultFixtures.matrix(
                folder.resolve("m" + random.nextInt()),
                ResultFixtures.hosts(8),
                (src, dst) -> src == 0 && dst == 1 ? inStepNs : usualNs());
        Result made = ResultFixtures.read(place).result();
        List<Retest> retests = DoubleStream.of(aloneNs)
                .mapToObj(ns -> Retest.once(0, 0, 1, inStepNs, ns, null))
                .toList();
        return List.of(Source.of(place, made.withMatrix(made.matrix().withRetests(retests))));
    }

    @Test
    void aRetestOnOneSideExplainsADifferenceAndMakesNone() {
        assertThat(Judge.compare(retested(2000, 300), retested(2000), Rules.USUAL)
                        .fails(false))
                .isFalse();
        assertThat(Judge.compare(retested(2000), retested(9000, 300), Rules.USUAL)
                        .fails(false))
                .isFalse();
        assertThat(Judge.compare(retested(2000), retested(9000, 8000), Rules.USUAL)
                        .fails(false))
                .isTrue();
        assertThat(Judge.compare(retested(9000, 2000), retested(9000, 8000), Rules.USUAL)
                        .fails(false))
                .isTrue();
    }

    @Test
    void theLinksOfALostRankAreSlower() {
        List<Source> base = List.of(ResultFixtures.read(
                ResultFixtures.matrix(folder.resolve("base"), ResultFixtures.hosts(4), (src, dst) -> usualNs())));
        Path changed = ResultFixtures.matrix(folder.resolve("new"), ResultFixtures.hosts(4), (src, dst) -> usualNs());
        try (ShardWriter shards = new ShardWriter(changed, 4)) {
            shards.add(Cell.without(0, 0, 3, 1, Cell.State.ABSENT));
        }
        assertThat(Judge.compare(base, List.of(ResultFixtures.read(changed)), Rules.USUAL)
                        .verdict())
                .isEqualTo(Verdict.SLOWER);
    }

    @Test
    void aHostThatOneSideLacksFailsOnlyIfStrict() {
        Comparison comparison = against(ResultFixtures.hosts(7), (src, dst) -> usualNs());
        assertThat(comparison.matrices().get(0).missing()).isEqualTo(14);
        assertThat(comparison.fails(false)).isFalse();
        assertThat(comparison.fails(true)).isTrue();
    }

    @Test
    void twoLinksGiveRatiosOnly() {
        Comparison comparison = against(ResultFixtures.hosts(2), (src, dst) -> 2 * usualNs());
        assertThat(comparison.matrices().get(0).ratioOnly()).isEqualTo(2);
        assertThat(comparison.fails(false)).isFalse();
    }
}
