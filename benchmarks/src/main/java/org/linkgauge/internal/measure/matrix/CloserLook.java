package org.linkgauge.internal.measure.matrix;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Leaves;

/**
 * The pairs that tell why some pairs of a screen were bad. Both ends of such a pair get further partners in other leaves,
 * which tells a rank from a link, and in their own leaf, which tells an uplink from a rank or a switch. Some of their
 * neighbours cross the same uplink, and other ranks the same two leaves. The same suspects always get the same pairs.
 */
final class CloserLook {
    static final int MOST_STEPS = 6;

    /** Three quarters of a rank's pairs must be bad for it to be blamed, so one good pair of these does not clear it. */
    private static final int STEPS_OUTWARD = 3;

    private static final int STEPS_INWARD = 2;
    private static final int NEIGHBOURS = 2;

    /** The best of so many candidates is taken, so that the work does not grow with the square of the ranks. */
    private static final int CANDIDATES = 64;

    private final Leaves leaves;
    private final List<List<Endpoint>> groups;
    private final Map<Integer, List<Endpoint>> members = new HashMap<>();
    private final Map<Integer, Long> railSizes;
    private final BitSet suspects = new BitSet();
    private final Set<Long> suspectLeaves = new HashSet<>();
    private final Set<Long> taken = new HashSet<>();
    private final List<List<Pair>> steps = new ArrayList<>();
    private final List<BitSet> busy = new ArrayList<>();
    private final Random random = new Random(0);

    /** The pairs are those of the screen. Any of other ranks than these are ignored. */
    CloserLook(List<Endpoint> ranks, Leaves leaves, List<Pair> fine, List<Pair> doubtful) {
        this.leaves = leaves;
        Set<Integer> own = ranks.stream().map(Endpoint::rank).collect(Collectors.toSet());
        List<Pair> bad =
                doubtful.stream().filter(pair -> own.contains(pair.src())).toList();
        List<Endpoint> alive =
                ranks.stream().filter(rank -> rank.lost() == null).toList();
        railSizes = alive.stream().collect(Collectors.groupingBy(Endpoint::localRank, Collectors.counting()));
        groups = SwitchCover.grouped(alive, this::leafOf);
        groups.forEach(group -> members.put(leafOf(group.get(0)), group));
        if (bad.isEmpty()) {
            return;
        }
        Stream.concat(fine.stream(), bad.stream()).forEach(pair -> taken.add(key(pair.src(), pair.dst())));
        for (Pair pair : bad) {
            pair.ranks().forEach(suspects::set);
            suspectLeaves.add(key(leaves.of(pair.src()), leaves.of(pair.dst())));
        }
        for (int step = 0; step < MOST_STEPS; step++) {
            steps.add(new ArrayList<>());
            busy.add(new BitSet());
        }
        for (int step = 0; step < STEPS_OUTWARD + STEPS_INWARD; step++) {
            for (Endpoint rank : alive) {
                if (suspects.get(rank.rank()) && !meet(rank, step, step < STEPS_OUTWARD)) {
                    meet(rank, step, step >= STEPS_OUTWARD);
                }
            }
        }
        bad.forEach(this::crossAgain);
        groups.stream()
                .filter(group -> group.stream().anyMatch(rank -> suspects.get(rank.rank())))
                .forEach(this::sendNeighbours);
    }

    List<List<Pair>> steps() {
        return steps.stream().filter(step -> !step.isEmpty()).toList();
    }

    /** Where a rank was lost, this is also what still covers the two leaves. */
    private void crossAgain(Pair pair) {
        List<Endpoint> here = members.getOrDefault(leaves.of(pair.src()), List.of());
        List<Endpoint> there = members.getOrDefault(leaves.of(pair.dst()), List.of());
        if (leaves.of(pair.src()) != leaves.of(pair.dst()) && !there.isEmpty()) {
            for (Endpoint rank : suspectsLast(here)) {
                if (inAnyStep(step -> meet(rank, step, () -> any(there)))) {
                    return;
                }
            }
        }
    }

    private void sendNeighbours(List<Endpoint> leaf) {
        Set<String> hosts = new HashSet<>();
        leaf.stream().filter(rank -> suspects.get(rank.rank())).forEach(rank -> hosts.add(rank.host()));
        int most = hosts.size() + NEIGHBOURS;
        for (Endpoint rank : leaf) {
            if (hosts.size() < most && hosts.add(rank.host())) {
                inAnyStep(step -> meet(rank, step, true));
            }
        }
    }

    private List<Endpoint> suspectsLast(List<Endpoint> ranks) {
        List<Endpoint> order = new ArrayList<>(ranks);
        Collections.shuffle(order, random);
        order.sort(Comparator.comparing(rank -> suspects.get(rank.rank())));
        return order;
    }

    private static boolean inAnyStep(IntPredicate placed) {
        return IntStream.range(0, MOST_STEPS).anyMatch(placed);
    }

    private boolean meet(Endpoint rank, int step, boolean outward) {
        List<Endpoint> own = requireNonNull(members.get(leafOf(rank)));
        if (!outward) {
            return meet(rank, step, () -> any(own));
        }
        return groups.size() > 1
                && meet(rank, step, () -> {
                    List<Endpoint> group = groups.get(random.nextInt(groups.size() - 1));
                    return any(leafOf(group.get(0)) == leafOf(rank) ? groups.get(groups.size() - 1) : group);
                });
    }

    /** Returns whether it added a pair. The best partner is on the same rail, is no suspect, and is behind a path that was fine. */
    private boolean meet(Endpoint rank, int step, Supplier<Endpoint> candidates) {
        BitSet engaged = busy.get(step);
        // A few pairs between rails would be a class too small to judge, so they serve only where a rail has too few
        // ranks.
        boolean small = requireNonNull(railSizes.get(rank.localRank())) < MOST_STEPS;
        Endpoint best = null;
        int least = Integer.MAX_VALUE;
        for (int tried = 0; tried < CANDIDATES && least > 0 && !engaged.get(rank.rank()); tried++) {
            Endpoint other = candidates.get();
            if (!engaged.get(other.rank())
                    && (other.localRank() == rank.localRank() || small)
                    && !other.host().equals(rank.host())
                    && !taken.contains(key(rank.rank(), other.rank()))) {
                int flaws = (suspects.get(other.rank()) ? 2 : 0)
                        + (suspectLeaves.contains(key(leafOf(rank), leafOf(other))) ? 1 : 0)
                        + (other.localRank() == rank.localRank() ? 0 : 4);
                best = flaws < least ? other : best;
                least = Math.min(least, flaws);
            }
        }
        if (best == null) {
            return false;
        }
        engaged.set(rank.rank());
        engaged.set(best.rank());
        taken.add(key(rank.rank(), best.rank()));
        steps.get(step).add(new Pair(rank.rank(), best.rank()));
        return true;
    }

    private Endpoint any(List<Endpoint> ranks) {
        return ranks.get(random.nextInt(ranks.size()));
    }

    private int leafOf(Endpoint rank) {
        return leaves.of(rank.rank());
    }

    /** The same for both orders. The odd factor spreads the keys' hash codes. */
    private static long key(int one, int other) {
        return Math.min(one, other) * 0x1_9E37_79B9L + Math.max(one, other);
    }
}
