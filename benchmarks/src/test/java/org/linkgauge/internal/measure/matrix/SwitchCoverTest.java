package org.linkgauge.internal.measure.matrix;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.analysis.diagnosis.Diagnosis;
import org.linkgauge.internal.analysis.diagnosis.Doubts;
import org.linkgauge.internal.analysis.diagnosis.Expectations;
import org.linkgauge.internal.analysis.diagnosis.Retester;
import org.linkgauge.internal.analysis.diagnosis.Tolerances;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Leaves;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Samples;
import org.linkgauge.internal.result.Scale;
import org.linkgauge.internal.result.Series;

class SwitchCoverTest {
    private static final Pairing.Options PLAIN =
            new Pairing.Options(false, false, false, Integer.MAX_VALUE, null, null);

    /** Hosts n0, n1... below leaves s0, s1... and one spine, and then some that the topology lacks. */
    record Site(List<Endpoint> ranks, List<Matrix.Switch> switches) {
        static Site of(List<Integer> hostsOfLeaves, int unknown, IntSupplier ranksOfHost) {
            List<String> hosts = new ArrayList<>();
            List<Matrix.Switch> switches = new ArrayList<>();
            for (int count : hostsOfLeaves) {
                List<String> own = IntStream.range(hosts.size(), hosts.size() + count)
                        .mapToObj(host -> "n" + host)
                        .toList();
                switches.add(new Matrix.Switch("s" + switches.size(), 0, own));
                hosts.addAll(own);
            }
            switches.add(new Matrix.Switch("top", 1, List.copyOf(hosts)));
            IntStream.range(0, unknown).forEach(host -> hosts.add("x" + host));
            return new Site(
                    Endpoint.on(hosts.stream()
                            .flatMap(host -> Collections.nCopies(ranksOfHost.getAsInt(), host).stream())
                            .toList()),
                    switches);
        }

        static Site of(int leaves, int hostsEach, int ranksEach) {
            return of(Collections.nCopies(leaves, hostsEach), 0, () -> ranksEach);
        }

        Leaves leaves() {
            return new Leaves(ranks, switches);
        }

        SwitchCover cover(Pairing.Options options) {
            return new SwitchCover(ranks, switches, options);
        }

        /** A leaf meets all others through its own ranks, a host meets other ranks only, and a step pairs an even number. */
        int leastSteps() {
            Leaves leaves = leaves();
            int count = leaves.count();
            int least = Math.max(
                    1 + ranks.size() % 2, (int) Math.ceil(count * (count - 1) / 2.0 / Math.floor(ranks.size() / 2.0)));
            for (List<Endpoint> leaf : SwitchCover.grouped(ranks, rank -> leaves.of(rank.rank()))) {
                if (leaves.of(leaf.get(0).rank()) != Leaves.NONE) {
                    least = Math.max(least, (int) Math.ceil((count - 1.0) / leaf.size()));
                }
            }
            for (List<Endpoint> host : SwitchCover.grouped(ranks, Endpoint::host)) {
                least = Math.max(least, (int) Math.ceil((double) host.size() / (ranks.size() - host.size())));
            }
            return least;
        }
    }

    /** Checks that no rank is in a step twice, no pair is there twice, and none is within a host. */
    private static List<Pair> pairsOf(Site site, Steps... passes) {
        List<Pair> all = new ArrayList<>();
        for (Steps steps : passes) {
            for (int step = 1; step <= steps.steps(); step++) {
                List<Pair> pairs = steps.step(step);
                assertThat(pairs.stream()
                                .flatMap(pair -> pair.ranks().stream())
                                .distinct()
                                .count())
                        .isPositive()
                        .isEqualTo(2L * pairs.size());
                all.addAll(pairs);
            }
        }
        assertThat(all.stream()
                        .map(pair -> List.of(Math.min(pair.src(), pair.dst()), Math.max(pair.src(), pair.dst())))
                        .distinct()
                        .count())
                .isEqualTo(all.size());
        assertThat(all)
                .noneMatch(pair -> site.ranks
                        .get(pair.src())
                        .host()
                        .equals(site.ranks.get(pair.dst()).host()));
        return all;
    }

    private static void assertCovers(Site site, List<Pair> pairs, int ranks) {
        Leaves leaves = site.leaves();
        assertThat(pairs.stream()
                        .flatMap(pair -> pair.ranks().stream())
                        .distinct()
                        .count())
                .isEqualTo(ranks);
        assertThat(pairs.stream()
                        .map(pair ->
                                pair.ranks().stream().map(leaves::of).sorted().toList())
                        .filter(ends -> ends.get(0) != Leaves.NONE && ends.get(0) < ends.get(1))
                        .distinct()
                        .count())
                .isEqualTo(leaves.count() * (leaves.count() - 1L) / 2);
    }

    @Property(tries = 1000, seed = "15")
    void anySiteIsCoveredWithinOneStepOfTheLowerBound(@ForAll long seed) {
        Random random = new Random(seed);
        int least = 1 + random.nextInt(6);
        int most = 1 + random.nextInt(4);
        List<Integer> sizes = random.ints(
                        1 + random.nextInt(random.nextBoolean() ? 4 : 30), least, least + 1 + random.nextInt(8))
                .boxed()
                .toList();
        Site site = Site.of(sizes, sizes.equals(List.of(1)) ? 1 : random.nextInt(3), () -> 1 + random.nextInt(most));
        Steps steps = site.cover(new Pairing.Options(false, false, false, Integer.MAX_VALUE, seed, seed))
                .screen(1);

        assertCovers(site, pairsOf(site, steps), site.ranks.size());
        assertThat(steps.steps()).isBetween(site.leastSteps(), site.leastSteps() + 1);
    }

    @Property(tries = 300, seed = "15")
    void equalLeavesOfAnEvenSizeTakeTheFewestSteps(
            @ForAll @IntRange(min = 1, max = 50) int leaves,
            @ForAll @IntRange(min = 1, max = 8) int halfOfHosts,
            @ForAll @IntRange(min = 1, max = 3) int ranksEach) {
        Site site = Site.of(leaves, 2 * halfOfHosts, ranksEach);
        Steps steps = site.cover(PLAIN).screen(1);

        assertCovers(site, pairsOf(site, steps), site.ranks.size());
        assertThat(steps.steps()).isEqualTo(site.leastSteps());
    }

    @ParameterizedTest
    @CsvSource({"312,16,1,20", "312,32,1,10", "0,10000,1,1"})
    void tenThousandHostsTakeFewStepsEvenIfAllAreSuspects(int fullLeaves, int lastLeaf, int ranksEach, int count) {
        List<Integer> sizes = new ArrayList<>(Collections.nCopies(fullLeaves, 32));
        sizes.add(lastLeaf);
        Site site = Site.of(sizes, 0, () -> ranksEach);
        SwitchCover cover = site.cover(PLAIN);
        Steps look = cover.closerLook(site.ranks, pair -> true);

        assertThat(cover.screen(1).steps()).isEqualTo(count);
        assertCovers(site, pairsOf(site, cover.screen(1)), site.ranks.size());
        assertThat(look.steps()).isBetween(1, CloserLook.MOST_STEPS);
        pairsOf(site, cover.screen(1), look);
        assertThat(cover.closerLook(site.ranks, pair -> false).steps()).isZero();
    }

    @Test
    void eachRailIsCoveredByItself() {
        Site site = Site.of(9, 4, 2);
        SwitchCover cover = site.cover(new Pairing.Options(false, false, true, Integer.MAX_VALUE, null, null));

        assertCovers(
                site,
                pairsOf(site, cover.screen(1)).stream()
                        .filter(pair -> pair.src() % 2 == 1)
                        .toList(),
                36);
        assertThat(pairsOf(site, cover.screen(1), cover.closerLook(site.ranks, pair -> pair.src() < 8)))
                .hasSizeGreaterThan(72)
                .allMatch(pair -> pair.src() % 2 == pair.dst() % 2);
    }

    @Test
    void theCloserLookMakesUpForARankThatWasLost() {
        Site site = Site.of(20, 4, 1);
        SwitchCover cover = site.cover(PLAIN);
        List<Endpoint> now = new ArrayList<>(site.ranks);
        now.set(5, now.get(5).withLoss("gone"));
        Predicate<Pair> absent = pair -> pair.ranks().contains(5);
        Steps look = cover.closerLook(now, absent);

        assertThat(pairsOf(site, look)).noneMatch(absent);
        assertCovers(
                site,
                pairsOf(site, cover.screen(1), look).stream()
                        .filter(absent.negate())
                        .toList(),
                79);
    }

    /** The findings of a screen and its closer look, in which the bad pairs take twice as long. */
    private static List<String> said(Site site, long seed, Function<List<Pair>, Predicate<Pair>> fault) {
        Leaves leaves = site.leaves();
        Matrix matrix = Matrix.of(
                        site.ranks,
                        List.of(new Series(
                                PointKey.plain("verbs", "unidirectional", 1 << 20, 4)
                                        .between(-1, -1),
                                new Scale(4, 1),
                                Route.UNKNOWN)))
                .withSwitches(site.switches);
        SwitchCover cover = site.cover(new Pairing.Options(false, false, false, Integer.MAX_VALUE, null, seed));
        List<Pair> screen = pairsOf(site, cover.screen(1));
        Predicate<Pair> bad = fault.apply(screen);
        Random random = new Random(seed);
        Map<Integer, List<Cell>> rows = new HashMap<>();
        Retester alone = (series, src, dst, leastNs, leastSamples) -> {
            long ns = (long) ((leaves.of(src) == leaves.of(dst) ? 400e3 : 560e3)
                    * (bad.test(new Pair(src, dst)) || bad.test(new Pair(dst, src)) ? 2 : 1)
                    * (1 + 0.03 * random.nextDouble()));
            Histogram histogram = new Histogram(1);
            histogram.recordValue(ns);
            Samples samples = Samples.of(List.of(new Samples.Iteration(1, ns)), ns, ns, histogram);
            return Optional.of(new Retester.Measured(Cell.ofMean(0, src, dst, 1, 1, ns / 4.0), samples));
        };
        Consumer<Pair> measure = pair -> List.of(pair, pair.reversed())
                .forEach(way -> rows.computeIfAbsent(way.src(), unused -> new ArrayList<>())
                        .add(alone.alone(0, way.src(), way.dst(), 0, 1)
                                .orElseThrow()
                                .cell()));
        Pairs pairs = (series, src) -> rows.getOrDefault(src, List.of());
        screen.forEach(measure);
        Doubts doubts = new Doubts(matrix, pairs, Expectations.NONE, Tolerances.USUAL);
        pairsOf(site, cover.closerLook(site.ranks, pair -> doubts.about(pair.src(), pair.dst())))
                .forEach(measure);
        return new Diagnosis(matrix, pairs, Expectations.NONE, Tolerances.USUAL, alone)
                .findings(matrix).stream()
                        .map(finding -> finding.message().replaceFirst(" is slow.*", ""))
                        .toList();
    }

    @Property(tries = 30, seed = "15")
    void theCloserLookTellsALinkARankAHostAndAnUplinkApart(@ForAll long seed) {
        Random random = new Random(seed);
        int perHost = 1 + random.nextInt(2);
        Site site = Site.of(
                random.ints(3 + random.nextInt(random.nextBoolean() ? 3 : 25), 4, 13)
                        .boxed()
                        .toList(),
                0,
                () -> perHost);
        Leaves leaves = site.leaves();
        Endpoint rank = site.ranks.get(random.nextInt(site.ranks.size()));
        int leaf = leaves.of(rank.rank());
        ToLongFunction<Pair> below = pair ->
                pair.ranks().stream().filter(end -> leaves.of(end) == leaf).count();

        assertThat(said(site, seed, screen -> pair -> false)).isEmpty();
        // A lone pair between rails has no class to be held to.
        assertThat(said(site, seed, screen -> {
                    List<Pair> alike = screen.stream()
                            .filter(pair -> pair.src() % perHost == pair.dst() % perHost)
                            .toList();
                    return alike.get(random.nextInt(alike.size()))::equals;
                }))
                .singleElement()
                .asString()
                .startsWith("only n");
        assertThat(said(site, seed, screen -> pair -> pair.ranks().contains(rank.rank())))
                .containsExactly(rank.name());
        assertThat(said(
                        site,
                        seed,
                        screen ->
                                pair -> pair.ranks().stream().anyMatch(end -> end / perHost == rank.rank() / perHost)))
                .containsExactly(perHost > 1 ? "host " + rank.host() : rank.name());
        assertThat(said(site, seed, screen -> pair -> below.applyAsLong(pair) == 1))
                .containsExactly("the uplink of switch s" + leaf);
        assertThat(said(site, seed, screen -> pair -> below.applyAsLong(pair) > 0))
                .containsExactly("switch s" + leaf);
    }

    @Property(tries = 50, seed = "15")
    void aSlowRankDoesNotHideInAClassOfItsOwn(
            @ForAll long seed,
            @ForAll @IntRange(min = 1, max = 2) int leaves,
            @ForAll @IntRange(min = 0, max = 4) int slow) {
        Site site = Site.of(leaves, 5, 1);

        assertThat(said(site, seed, screen -> pair -> pair.ranks().contains(slow)))
                .containsExactly(site.ranks.get(slow).name());
    }
}
