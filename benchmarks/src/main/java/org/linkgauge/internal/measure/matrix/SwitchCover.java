package org.linkgauge.internal.measure.matrix;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Leaves;
import org.linkgauge.internal.result.Matrix;

/**
 * The steps of {@code --cover switches}: one pair between each two leaf switches, and every rank in a pair with another
 * host. Of L leaves, one with n ranks needs (L - 1) / n steps, so the smallest sets their number. This takes one more
 * at most, and only where counts are odd or hosts unequal.
 */
public final class SwitchCover {
    private final Leaves leaves;
    private final Pairing.Options options;

    /** The ranks that may meet: those of each rail, or all. */
    private final List<List<Endpoint>> rails;

    private final ListedSteps steps;

    /** Ranks that are lost are left out. Of the options, only the rails and the seeds matter. */
    SwitchCover(List<Endpoint> ranks, List<Matrix.Switch> switches, Pairing.Options options) {
        require(ranks, switches);
        this.options = options;
        leaves = new Leaves(ranks, switches);
        List<Endpoint> alive = new ArrayList<>(
                ranks.stream().filter(rank -> rank.lost() == null).toList());
        rails = grouped(shuffled(alive, options.rankSeed()), rank -> options.sameRail() ? rank.localRank() : 0);
        steps = ListedSteps.together(rails.stream().map(this::cover).toList());
    }

    /** Refuses ranks that have no switch to cross. */
    public static void require(List<Endpoint> ranks, List<Matrix.Switch> switches) {
        if (grouped(ranks, Endpoint::host).size() == 1) {
            throw new UsageException("all ranks are on " + ranks.get(0).host()
                    + ", so no pair crosses a switch; add hosts, or leave out --cover");
        }
        if (switches.isEmpty()) {
            throw new UsageException("--cover switches needs the hosts' switches, and the topology has none of the"
                    + " hosts, such as " + ranks.get(0).host() + "; name them there as they are named here");
        }
    }

    /** Each pass of a soak has the same pairs, with the steps in an order of its own. */
    Steps screen(int pass) {
        return new ListedSteps(
                shuffled(new ArrayList<>(steps.all()), options.inPass(pass).stepSeed()));
    }

    /**
     * The further steps for those pairs of the screen that are in doubt.
     *
     * @param now the ranks, of which more may have been lost
     */
    ListedSteps closerLook(List<Endpoint> now, Predicate<Pair> doubtful) {
        Map<Boolean, List<Pair>> screened =
                steps.all().stream().flatMap(List::stream).collect(Collectors.partitioningBy(doubtful));
        return ListedSteps.together(rails.stream()
                .map(rail -> new CloserLook(
                                rail.stream().map(rank -> now.get(rank.rank())).toList(),
                                leaves,
                                requireNonNull(screened.get(false)),
                                requireNonNull(screened.get(true)))
                        .steps())
                .toList());
    }

    private List<List<Pair>> cover(List<Endpoint> ranks) {
        // A leaf's hosts take turns before its rails do.
        List<List<Endpoint>> members = new ArrayList<>(grouped(
                ranks.stream()
                        .filter(rank -> leaves.of(rank.rank()) != Leaves.NONE)
                        .sorted(Comparator.comparingInt(Endpoint::localRank))
                        .toList(),
                rank -> leaves.of(rank.rank())));
        members.sort(Comparator.comparingInt(List::size));
        List<List<Pair>> crossing = leafSteps(
                        members.stream().mapToInt(List::size).toArray())
                .stream()
                .map(step -> ranksFor(step, members))
                .toList();
        return withTheRest(crossing, ranks);
    }

    /**
     * Pairs of leaves, by the 1-factor method, with several of its rounds in each step. In round r, leaf r rests or meets
     * the last one. An odd number of leaves has a round too many, in which r meets -r, so those two rest in one step.
     *
     * @param sizes the ranks of each leaf, rising
     */
    private static List<List<Pair>> leafSteps(int[] sizes) {
        List<List<Pair>> steps = new ArrayList<>();
        int count = sizes.length;
        if (count < 2) {
            return steps;
        }
        int rounds = count - 1 + count % 2;
        int least = (count - 2) / sizes[0] + 1;
        int even = (count - 2) / least + 1;
        int perStep = Math.min(sizes[0], even + even % 2 * (count % 2));
        List<int[]> busy = new ArrayList<>();
        for (int place = 1; place <= rounds; place++) {
            int round = place == rounds ? 0 : Math.floorMod(place % 2 == 1 ? (place + 1) / 2 : -place / 2, rounds);
            for (int one = 0; one < rounds; one++) {
                int other = one == round ? rounds : Math.floorMod(2 * round - one, rounds);
                if (one < other && other < count) {
                    int step = place < count ? (place - 1) / perStep : 0;
                    while (step < busy.size()
                            && (busy.get(step)[one] == sizes[one] || busy.get(step)[other] == sizes[other])) {
                        step++;
                    }
                    if (step == busy.size()) {
                        busy.add(new int[count]);
                        steps.add(new ArrayList<>());
                    }
                    busy.get(step)[one]++;
                    busy.get(step)[other]++;
                    steps.get(step).add(new Pair(one, other));
                }
            }
        }
        return steps;
    }

    /**
     * Takes from each leaf the rank that has waited longest, and moves it to the end. Both are on one rail where they can
     * be, since a few pairs between rails would be a class too small to judge.
     */
    private static List<Pair> ranksFor(List<Pair> leafPairs, List<List<Endpoint>> members) {
        int[] free = members.stream().mapToInt(List::size).toArray();
        List<Pair> pairs = new ArrayList<>();
        for (Pair ends : leafPairs) {
            List<Endpoint> here = members.get(ends.src());
            List<Endpoint> there = members.get(ends.dst());
            Endpoint one = here.remove(0);
            free[ends.src()]--;
            Endpoint other = there.remove(IntStream.range(0, free[ends.dst()]--)
                    .filter(place -> there.get(place).localRank() == one.localRank())
                    .findFirst()
                    .orElse(0));
            here.add(one);
            there.add(other);
            pairs.add(new Pair(one.rank(), other.rank()));
        }
        return pairs;
    }

    /**
     * Gives a partner to each rank that has none. Its own leaf is best: such pairs load no uplink, and a bad uplink is then
     * never in most pairs of its class.
     */
    private List<List<Pair>> withTheRest(List<List<Pair>> crossing, List<Endpoint> ranks) {
        BitSet covered = new BitSet();
        crossing.forEach(step -> covered.or(ranksOf(step)));
        List<Pair> first = new ArrayList<>(crossing.isEmpty() ? List.of() : crossing.get(0));
        Deque<Endpoint> left = new ArrayDeque<>(
                ranks.stream().filter(rank -> !covered.get(rank.rank())).toList());
        int fixed = first.size();
        for (Function<Endpoint, ?> grouping : List.<Function<Endpoint, ?>>of(
                rank -> List.of(leaves.of(rank.rank()), rank.localRank()), Endpoint::localRank, rank -> 0)) {
            List<List<Endpoint>> groups = grouped(List.copyOf(left), grouping);
            left.clear();
            groups.forEach(group -> left.addAll(pairOff(group, first)));
        }
        // Those that are left are all of one host.
        List<Endpoint> others = ranks.stream()
                .filter(rank ->
                        !left.isEmpty() && !rank.host().equals(left.element().host()))
                .toList();
        // Two of them can share out the ranks of another new pair.
        Set<Integer> elsewhere = others.stream().map(Endpoint::rank).collect(Collectors.toSet());
        for (int place = first.size() - 1; place >= fixed && left.size() > 1; place--) {
            if (elsewhere.containsAll(first.get(place).ranks())) {
                first.remove(place)
                        .ranks()
                        .forEach(rank -> first.add(new Pair(left.remove().rank(), rank)));
            }
        }
        List<List<Pair>> steps = new ArrayList<>();
        while (steps.size() < Math.max(1, crossing.size()) || (!left.isEmpty() && !others.isEmpty())) {
            List<Pair> step = steps.isEmpty()
                    ? first
                    : new ArrayList<>(steps.size() < crossing.size() ? crossing.get(steps.size()) : List.of());
            BitSet busy = ranksOf(step);
            others.stream()
                    .filter(rank -> !busy.get(rank.rank()))
                    .limit(left.size())
                    .forEachOrdered(rank -> step.add(new Pair(left.remove().rank(), rank.rank())));
            steps.add(step);
        }
        return steps.stream().filter(step -> !step.isEmpty()).toList();
    }

    /** Adds as many pairs between hosts as there can be, and returns the other ranks. */
    private static List<Endpoint> pairOff(List<Endpoint> ranks, List<Pair> pairs) {
        List<Endpoint> byHost = grouped(ranks, Endpoint::host).stream()
                .sorted(Comparator.comparingInt(host -> -host.size()))
                .flatMap(List::stream)
                .toList();
        int largest = (int) byHost.stream()
                .takeWhile(rank -> rank.host().equals(byHost.get(0).host()))
                .count();
        int distance = Math.max(largest, (byHost.size() + 1) / 2);
        int count = byHost.size() - distance;
        for (int place = 0; place < count; place++) {
            pairs.add(new Pair(
                    byHost.get(place).rank(), byHost.get(place + distance).rank()));
        }
        return byHost.subList(count, distance);
    }

    private static BitSet ranksOf(List<Pair> pairs) {
        BitSet ranks = new BitSet();
        pairs.forEach(pair -> pair.ranks().forEach(ranks::set));
        return ranks;
    }

    static List<List<Endpoint>> grouped(List<Endpoint> ranks, Function<Endpoint, ?> key) {
        Map<Object, List<Endpoint>> groups = new LinkedHashMap<>();
        ranks.forEach(rank -> groups.computeIfAbsent(key.apply(rank), unused -> new ArrayList<>())
                .add(rank));
        return List.copyOf(groups.values());
    }

    private static <T> List<T> shuffled(List<T> items, @Nullable Long seed) {
        if (seed != null) {
            Collections.shuffle(items, new Random(new SplittableRandom(seed).nextLong()));
        }
        return items;
    }
}
