package org.linkgauge.internal.measure.matrix;

import static java.util.Objects.requireNonNull;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * Spots a rank whose adapter is dead, which would otherwise cost a time-out and a new job in every step. Its failures
 * count against it only if its partners are otherwise flawless, so that ranks that meet a dead rack are not blamed.
 */
final class DeadRankDetector {
    private static final int FAILURES = 3;
    private static final int HEALTHY_PARTNERS = 2;

    /** The partners with which each rank has failed since it last reached another host. */
    private final Map<Integer, Set<Integer>> recent = new TreeMap<>();

    private final Map<Integer, Set<Integer>> ever = new HashMap<>();
    private final BitSet proven = new BitSet();

    void succeeded(Pair pair) {
        pair.ranks().forEach(rank -> {
            recent.remove(rank);
            proven.set(rank);
        });
    }

    void failed(Pair pair) {
        for (Pair way : List.of(pair, pair.reversed())) {
            recent.computeIfAbsent(way.src(), unused -> new TreeSet<>()).add(way.dst());
            ever.computeIfAbsent(way.src(), unused -> new TreeSet<>()).add(way.dst());
        }
    }

    /** The ranks to go on without, and why. Each is returned once, and its failures then count against nobody. */
    Map<Integer, String> takeConvicted(IntPredicate excused) {
        Map<Integer, String> convicted = new TreeMap<>();
        recent.forEach((rank, partners) -> {
            long healthyPartners = partners.stream()
                    .filter(partner -> proven.get(partner)
                            && requireNonNull(ever.get(partner)).size() == 1)
                    .count();
            if (partners.size() >= FAILURES && healthyPartners >= HEALTHY_PARTNERS && !excused.test(rank)) {
                convicted.put(rank, "it runs, but no data got through to ranks " + partners + ", one after the other");
            }
        });
        recent.keySet().removeAll(convicted.keySet());
        Stream.concat(recent.values().stream(), ever.values().stream())
                .forEach(partners -> partners.removeAll(convicted.keySet()));
        return convicted;
    }
}
