package org.linkgauge.internal.measure.matrix;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Leaves;
import org.linkgauge.internal.result.Matrix;

/**
 * Spots a cut uplink or a dead switch, which would otherwise cost a time-out in every step. Hosts are in one group if they
 * share a leaf switch or if data has got through between them, directly or by way of others. Two groups are cut apart once
 * several hosts of each have failed to reach the other, so that no single link or host can be the cause.
 */
final class CutDetector {
    /** The failures that are remembered of each host. */
    private static final int LATEST = 4;

    private static final int ENOUGH_HOSTS = 3;

    /** Where a group has only two hosts. */
    private static final int ENOUGH_LINKS = 4;

    /** A host that never worked may be dead by itself, so its failures count only if this share of its leaf has failed. */
    private static final double MOST_OF_A_LEAF = 0.75;

    private static final int LEAST_PROBED = 4;

    private final int[] hostOf;
    private final List<Host> hosts = new ArrayList<>();
    private final List<List<Host>> leaves = new ArrayList<>();
    private final Set<Host> failing = new LinkedHashSet<>();

    /** What follows from the failures, by the hosts that stand for the groups. */
    private final Map<Host, Set<Host>> cuts = new HashMap<>();

    private final Set<Host> deadSwitches = new HashSet<>();
    private final Map<Host, Integer> failingOutward = new HashMap<>();
    private boolean changed;

    private static final class Host {
        final int firstRank;
        final int leaf;
        final Deque<Host> failures = new ArrayDeque<>(LATEST);
        Host parent = this;
        boolean worked;
        boolean probed;
        boolean probedLate;

        Host(int firstRank, int leaf) {
            this.firstRank = firstRank;
            this.leaf = leaf;
        }

        Host group() {
            Host at = this;
            while (!at.parent.equals(at)) {
                at.parent = at.parent.parent;
                at = at.parent;
            }
            return at;
        }
    }

    CutDetector(List<Endpoint> ranks, List<Matrix.Switch> switches) {
        Leaves known = new Leaves(ranks, switches);
        IntStream.range(0, known.count()).forEach(leaf -> leaves.add(new ArrayList<>()));
        hostOf = new int[ranks.size()];
        for (List<Endpoint> own : SwitchCover.grouped(ranks, Endpoint::host)) {
            own.forEach(rank -> hostOf[rank.rank()] = hosts.size());
            Host host = new Host(own.get(0).rank(), known.of(own.get(0).rank()));
            hosts.add(host);
            if (host.leaf != Leaves.NONE) {
                leaves.get(host.leaf).add(host);
                host.parent = leaves.get(host.leaf).get(0);
            }
        }
    }

    /** Some data got through, if not all. */
    void succeeded(Pair pair) {
        Host one = host(pair.src());
        Host other = host(pair.dst());
        if (!one.equals(other) && !(one.worked && other.worked && one.group().equals(other.group()))) {
            one.worked = true;
            other.worked = true;
            one.group().parent = other.group();
            changed = true;
        }
    }

    /** No data got through. */
    void failed(Pair pair) {
        for (Pair way : List.of(pair, pair.reversed())) {
            Host host = host(way.src());
            Host partner = host(way.dst());
            if (!host.equals(partner) && !host.failures.contains(partner)) {
                if (host.failures.size() == LATEST) {
                    host.failures.remove();
                }
                host.failures.add(partner);
                failing.add(host);
                changed = true;
            }
        }
    }

    /** Gives every cut another chance. */
    void forgetFailures() {
        failing.forEach(host -> host.failures.clear());
        failing.clear();
        changed = true;
    }

    boolean anyCut() {
        conclude();
        return !cuts.isEmpty() || !deadSwitches.isEmpty();
    }

    /** Whether a pair need not be tried. */
    boolean cut(Pair pair) {
        if (!anyCut() || hostOf[pair.src()] == hostOf[pair.dst()]) {
            return false;
        }
        Host one = host(pair.src()).group();
        Host other = host(pair.dst()).group();
        return deadSwitches.contains(one)
                || deadSwitches.contains(other)
                || cuts.getOrDefault(one, Set.of()).contains(other);
    }

    /** Whether a rank's failures may be those of a cut, as other hosts of its group fail toward other groups too. */
    boolean mayExplain(int rank) {
        conclude();
        Host host = host(rank);
        return deadSwitches.contains(host.group())
                || (failsOutward(host) && failingOutward.getOrDefault(host.group(), 0) > 1);
    }

    /**
     * Steps that try each host that has only ever failed with its neighbours among such hosts. The schedule may not bring those
     * together for thousands of steps, and until then nothing tells a cut from so many dead hosts. Each host is probed once.
     */
    List<List<Pair>> takeProbes() {
        List<Host> silent = failing.stream()
                .filter(host -> !host.worked && !host.probed)
                .sorted(Comparator.comparingInt((Host host) -> host.leaf).thenComparingInt(host -> host.firstRank))
                .toList();
        if (silent.size() < LEAST_PROBED) {
            return lateProbes();
        }
        silent.forEach(host -> host.probed = true);
        List<List<Pair>> steps = List.of(new ArrayList<>(), new ArrayList<>());
        for (int place = 0; place + 1 < silent.size(); place++) {
            Host one = silent.get(place);
            Host next = silent.get(place + 1);
            if (!one.failures.contains(next)) {
                steps.get(place % 2).add(new Pair(one.firstRank, next.firstRank));
            }
        }
        return steps;
    }

    /** A host that is still alone tries the nearest one that works and fails too, in a group that it has not met. */
    private List<List<Pair>> lateProbes() {
        List<Pair> step = new ArrayList<>();
        Set<Host> taken = new HashSet<>();
        for (Host host : failing) {
            if (!host.worked && !host.probedLate && host.leaf == Leaves.NONE && host.failures.size() > 1) {
                Set<Host> met = host.failures.stream().map(Host::group).collect(Collectors.toSet());
                host.probedLate = true;
                failing.stream()
                        .filter(other -> other.worked && !taken.contains(other) && !met.contains(other.group()))
                        .min(Comparator.comparingInt(other -> Math.abs(other.firstRank - host.firstRank)))
                        .ifPresent(other -> {
                            taken.add(other);
                            step.add(new Pair(host.firstRank, other.firstRank));
                        });
            }
        }
        return List.of(step);
    }

    private void conclude() {
        if (!changed) {
            return;
        }
        changed = false;
        cuts.clear();
        deadSwitches.clear();
        failingOutward.clear();
        BitSet failingLeaves = new BitSet();
        failing.stream()
                .filter(host -> host.leaf != Leaves.NONE)
                .collect(Collectors.groupingBy(host -> host.leaf, Collectors.counting()))
                .forEach((leaf, count) -> failingLeaves.set(
                        leaf,
                        count > 1 && count >= MOST_OF_A_LEAF * leaves.get(leaf).size()));
        Predicate<Host> counts = host -> host.worked || (host.leaf != Leaves.NONE && failingLeaves.get(host.leaf));

        // Each link is there in both directions.
        Map<List<Host>, Set<List<Host>>> links = new HashMap<>();
        for (Host host : failing) {
            failingOutward.merge(host.group(), failsOutward(host) ? 1 : 0, Integer::sum);
            for (Host partner : host.failures) {
                if (counts.test(host) && counts.test(partner)) {
                    links.computeIfAbsent(List.of(host.group(), partner.group()), unused -> new HashSet<>())
                            .add(List.of(host, partner));
                    links.computeIfAbsent(List.of(partner.group(), host.group()), unused -> new HashSet<>())
                            .add(List.of(partner, host));
                }
            }
        }
        links.forEach((groups, dead) -> judge(groups.get(0), groups.get(1), dead));
    }

    private void judge(Host group, Host other, Set<List<Host>> links) {
        Map<Host, Long> near =
                links.stream().collect(Collectors.groupingBy(link -> link.get(0), Collectors.counting()));
        if (!group.equals(other)) {
            long fewest = Math.min(
                    near.size(),
                    links.stream().map(link -> link.get(1)).distinct().count());
            if (fewest >= ENOUGH_HOSTS || (fewest > 1 && links.size() >= ENOUGH_LINKS)) {
                cuts.computeIfAbsent(group, unused -> new HashSet<>()).add(other);
            }
        } else if (group.leaf != Leaves.NONE
                && leaves.get(group.leaf).stream().noneMatch(host -> host.worked)
                && links.size() / 2 >= ENOUGH_HOSTS
                && links.size() / 2 > Collections.max(near.values())) {
            deadSwitches.add(group);
        }
    }

    private static boolean failsOutward(Host host) {
        return host.failures.stream().anyMatch(partner -> !partner.group().equals(host.group()));
    }

    private Host host(int rank) {
        return hosts.get(hostOf[rank]);
    }
}
