package org.linkgauge.internal.measure.matrix;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.result.Endpoint;

class PairingTest {
    private static final int ALL = Integer.MAX_VALUE;

    private static List<Endpoint> ranks(int hosts, int perHost) {
        return Endpoint.on(IntStream.range(0, hosts * perHost)
                .mapToObj(rank -> "n" + rank / perHost)
                .toList());
    }

    private static List<List<Pair>> steps(List<Endpoint> ranks, Pairing.Options options) {
        Pairing pairing = new Pairing(ranks, options);
        List<List<Pair>> steps = IntStream.rangeClosed(1, pairing.steps())
                .mapToObj(pairing::step)
                .toList();
        steps.forEach(step ->
                assertThat(step.stream().flatMap(pair -> pair.ranks().stream())).doesNotHaveDuplicates());
        assertThat(steps.stream().flatMap(List::stream).map(pair -> Set.of(pair.src(), pair.dst())))
                .doesNotHaveDuplicates();
        return steps;
    }

    private static List<Pair> all(List<List<Pair>> steps) {
        return steps.stream().flatMap(List::stream).toList();
    }

    @Property(tries = 40, seed = "4")
    void everyPairMeetsOnceInTheFewestSteps(@ForAll @IntRange(min = 2, max = 40) int ranks, @ForAll long seed) {
        List<List<Pair>> steps = steps(ranks(ranks, 1), new Pairing.Options(false, false, false, ALL, seed, seed));

        assertThat(steps).hasSize(ranks % 2 == 0 ? ranks - 1 : ranks);
        assertThat(all(steps)).hasSize(ranks * (ranks - 1) / 2);
    }

    @Test
    void theStepsAreLinkTests() {
        assertThat(steps(ranks(6, 1), new Pairing.Options(false, false, false, ALL, null, null)))
                .map(step ->
                        step.stream().map(pair -> pair.src() + "-" + pair.dst()).collect(Collectors.joining(" ")))
                .containsExactly("0-5 1-4 2-3", "0-4 1-2 3-5", "0-3 1-5 2-4", "0-2 1-3 4-5", "0-1 2-5 3-4");
    }

    @ParameterizedTest
    @CsvSource({"8,4,16", "7,4,12", "2,1,1"})
    void aBisectionTakesEveryPairBetweenTheHalves(int ranks, int half, int pairs) {
        List<List<Pair>> steps = steps(ranks(ranks, 1), new Pairing.Options(true, false, false, ALL, null, null));

        assertThat(steps).hasSize(half);
        assertThat(all(steps)).hasSize(pairs).allMatch(pair -> pair.src() < half && pair.dst() >= half);
    }

    @Test
    void groupingByHostLeavesOutOnlyPairsWithinAHostEvenIfHostsDiffer() {
        List<Endpoint> ranks = Endpoint.on(List.of("a", "b", "a", "c", "a", "b"));

        assertThat(all(steps(ranks, new Pairing.Options(false, true, false, ALL, null, null))))
                .hasSize(15 - 3 - 1)
                .noneMatch(pair -> ranks.get(pair.src())
                        .host()
                        .equals(ranks.get(pair.dst()).host()));
    }

    @Test
    void allRailsRunSideBySide() {
        List<List<Pair>> steps = steps(ranks(8, 4), new Pairing.Options(false, false, true, ALL, null, null));

        assertThat(steps).hasSize(7);
        assertThat(all(steps)).hasSize(4 * 28).allMatch(pair -> pair.src() % 4 == pair.dst() % 4);
    }

    @Property(tries = 60, seed = "4")
    void aSampleTakesEveryRankToAnotherHost(
            @ForAll @IntRange(min = 2, max = 9) int hosts,
            @ForAll @IntRange(min = 1, max = 4) int perHost,
            @ForAll boolean byHost) {
        List<List<Pair>> steps = steps(ranks(hosts, perHost), new Pairing.Options(false, byHost, false, 1, null, null));

        assertThat(steps.size()).isLessThanOrEqualTo(1 + perHost);
        assertThat(all(steps).stream()
                        .filter(pair -> pair.src() / perHost != pair.dst() / perHost)
                        .flatMap(pair -> pair.ranks().stream())
                        .distinct())
                .hasSize(hosts * perHost);
    }

    @Test
    void aSeedRepeatsItsOrderAndAnotherChangesIt() {
        Function<Long, List<List<Pair>>> bySteps =
                seed -> steps(ranks(12, 1), new Pairing.Options(false, false, false, ALL, seed, null));
        List<List<Pair>> shuffledRanks = steps(ranks(12, 1), new Pairing.Options(false, false, false, ALL, null, 1L));

        assertThat(bySteps.apply(1L)).isEqualTo(bySteps.apply(1L)).isNotEqualTo(bySteps.apply(2L));
        assertThat(bySteps.apply(1L)).containsExactlyInAnyOrderElementsOf(bySteps.apply(2L));
        assertThat(shuffledRanks).doesNotContainAnyElementsOf(bySteps.apply(1L));
    }

    @Test
    void aDeadAdapterIsConvictedAndRanksThatMeetADeadRackAreNot() {
        Pairing pairing = new Pairing(ranks(32, 1), new Pairing.Options(false, false, false, ALL, null, null));
        for (Set<Integer> dead : List.of(Set.of(5), Set.of(8, 9, 10, 11, 12, 13, 14, 15))) {
            DeadRankDetector deadRanks = new DeadRankDetector();
            Set<Integer> convicted = new HashSet<>();
            for (int step = 1; step <= pairing.steps(); step++) {
                pairing.step(step).stream()
                        .filter(pair -> Collections.disjoint(pair.ranks(), convicted))
                        .forEach(pair -> {
                            Consumer<Pair> outcome =
                                    Collections.disjoint(pair.ranks(), dead) ? deadRanks::succeeded : deadRanks::failed;
                            outcome.accept(pair);
                        });
                convicted.addAll(deadRanks.takeConvicted(unused -> false).keySet());
                if (dead.size() == 1) {
                    assertThat(convicted).isEqualTo(step < 3 ? Set.of() : dead);
                }
            }
            assertThat(convicted).isSubsetOf(dead);
        }
    }
}
