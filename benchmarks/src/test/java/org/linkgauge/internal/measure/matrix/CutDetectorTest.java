package org.linkgauge.internal.measure.matrix;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Leaves;

/** It takes the detectors through the real schedule, as a pass does. */
class CutDetectorTest {
    private static final int MOST = 8;

    private record Run(int slowSteps, long untried, long untriedThatWork, Set<Integer> dropped) {}

    private static Run run(SwitchCoverTest.Site site, boolean known, @Nullable Long seed, Predicate<Pair> dead) {
        CutDetector cuts = new CutDetector(site.ranks(), known ? site.switches() : List.of());
        DeadRankDetector ranks = new DeadRankDetector();
        Pairing pairing =
                new Pairing(site.ranks(), new Pairing.Options(false, false, false, Integer.MAX_VALUE, seed, null));
        Set<Integer> dropped = new TreeSet<>();
        List<Pair> untried = new ArrayList<>();
        int slowSteps = 0;
        Predicate<Pair> between = pair -> !site.ranks()
                .get(pair.src())
                .host()
                .equals(site.ranks().get(pair.dst()).host());
        Predicate<Pair> fails = between.and(pair -> dead.test(pair) || dead.test(pair.reversed()));
        Predicate<Pair> alive = pair -> !dropped.contains(pair.src()) && !dropped.contains(pair.dst());
        Consumer<Pair> tally = pair ->
                (fails.test(pair) ? (Consumer<Pair>) cuts::failed : (Consumer<Pair>) cuts::succeeded).accept(pair);
        for (int step = 1; step <= pairing.steps(); step++) {
            Map<Boolean, List<Pair>> byCut =
                    pairing.step(step).stream().filter(alive).collect(Collectors.partitioningBy(cuts::cut));
            untried.addAll(byCut.get(true));
            slowSteps += byCut.get(false).stream().anyMatch(fails) ? 1 : 0;
            byCut.get(false).forEach(tally);
            byCut.get(false).stream().filter(fails).forEach(ranks::failed);
            byCut.get(false).stream().filter(between.and(fails.negate())).forEach(ranks::succeeded);
            for (List<Pair> probe : cuts.takeProbes()) {
                List<Pair> open = probe.stream()
                        .filter(alive)
                        .filter(pair -> !cuts.cut(pair))
                        .toList();
                slowSteps += open.stream().anyMatch(fails) ? 1 : 0;
                open.forEach(tally);
            }
            dropped.addAll(ranks.takeConvicted(cuts::mayExplain).keySet());
        }
        return new Run(
                slowSteps,
                untried.size(),
                untried.stream().filter(fails.negate()).count(),
                dropped);
    }

    private static SwitchCoverTest.Site site(Random random, int leastHosts) {
        int perHost = 1 + random.nextInt(2);
        return SwitchCoverTest.Site.of(
                random.ints(2 + random.nextInt(9), leastHosts, 17).boxed().toList(), 0, () -> perHost);
    }

    @Property(tries = 300, seed = "15")
    void aDeadLinkOrHostLeavesNothingUntried(@ForAll long seed, @ForAll boolean known, @ForAll boolean shuffled) {
        Random random = new Random(seed);
        SwitchCoverTest.Site site = site(random, 1);
        List<String> hosts = site.ranks().stream().map(Endpoint::host).toList();
        String one = hosts.get(random.nextInt(hosts.size()));
        String other = hosts.get(random.nextInt(hosts.size()));
        Long order = shuffled ? seed : null;

        assertThat(run(
                                site,
                                known,
                                order,
                                pair -> hosts.get(pair.src()).equals(one)
                                        && hosts.get(pair.dst()).equals(other))
                        .untried)
                .isZero();
        Run host = run(site, known, order, pair -> hosts.get(pair.src()).equals(one));
        assertThat(host.untried).isZero();
        assertThat(host.dropped).allMatch(rank -> hosts.get(rank).equals(one));
    }

    @Property(tries = 300, seed = "15")
    void aCutCostsAFewSlowStepsAndNoGoodPairOrRank(
            @ForAll long seed, @ForAll boolean shuffled, @ForAll @IntRange(min = 0, max = 2) int kind) {
        Random random = new Random(seed);
        SwitchCoverTest.Site site = site(random, 4);
        Leaves leaves = site.leaves();
        int leaf = random.nextInt(leaves.count());
        boolean wholeSwitch = kind == 0;
        Run run = run(
                site,
                kind < 2,
                shuffled ? seed : null,
                pair -> leaves.of(pair.src()) == leaf && (wholeSwitch || leaves.of(pair.dst()) != leaf));

        assertThat(run.untriedThatWork).isZero();
        assertThat(run.dropped).isEmpty();
        assertThat(run.slowSteps).isLessThanOrEqualTo(MOST);
    }

    @ParameterizedTest
    @CsvSource({"true, 0, 1", "true, 16, 1", "true, 5, 8", "false, 5, 1", "false, 5, 8"})
    void soItDoesAmongAThousandHosts(boolean known, int first, int count) {
        IntPredicate behind = rank -> rank / 32 >= first && rank / 32 < first + count;
        Run run = run(
                SwitchCoverTest.Site.of(32, 32, 1),
                known,
                null,
                pair -> behind.test(pair.src()) && !behind.test(pair.dst()));

        assertThat(run.untriedThatWork).isZero();
        assertThat(run.dropped).isEmpty();
        assertThat(run.slowSteps).isLessThanOrEqualTo(MOST);
    }
}
