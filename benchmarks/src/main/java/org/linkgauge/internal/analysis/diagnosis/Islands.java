package org.linkgauge.internal.analysis.diagnosis;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Finds groups of hosts that reach each other and nobody else. */
final class Islands {
    private final int[] parents;

    private Islands(int ranks) {
        parents = IntStream.range(0, ranks).toArray();
    }

    /**
     * The ranks of each group but the largest. Each has several hosts, and each of its ranks has several dead pairs, since a
     * sample of pairs falls into groups without any fault.
     *
     * @param hostOf by rank, all ranks of its host
     */
    static List<RankSet> of(List<RankSet> hostOf, PairSet tried, PairSet dead) {
        int ranks = hostOf.size();
        Islands islands = new Islands(ranks);
        for (int rank = 0; rank < ranks; rank++) {
            islands.join(rank, hostOf.get(rank).toArray()[0]);
        }
        tried.forEach(pair -> {
            if (!dead.contains(pair)) {
                islands.join(PairSet.src(pair), PairSet.dst(pair));
            }
        });
        Map<Integer, RankSet> groups = new LinkedHashMap<>();
        IntStream.range(0, ranks)
                .forEach(rank -> groups.computeIfAbsent(islands.root(rank), unused -> new RankSet(ranks))
                        .add(rank));
        return groups.values().stream()
                .filter(group -> group.size() > hostOf.get(group.toArray()[0]).size())
                .sorted(Comparator.comparingInt(group -> -group.size()))
                .skip(1)
                .filter(group -> group.stream()
                        .allMatch(rank ->
                                dead.row(rank).size() > 1 || tried.row(rank).size() == 0))
                .toList();
    }

    private void join(int one, int other) {
        parents[root(one)] = root(other);
    }

    private int root(int rank) {
        int at = rank;
        while (parents[at] != at) {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        return at;
    }
}
