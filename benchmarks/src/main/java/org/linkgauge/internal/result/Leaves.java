package org.linkgauge.internal.result;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The leaf switch of each rank. A host that is plugged into several has a leaf that stands for all of them. */
public final class Leaves {
    /** The leaf of a rank whose host is not in the topology. */
    public static final int NONE = -1;

    private final int[] ofRank;
    private final int count;

    public Leaves(List<Endpoint> ranks, List<Matrix.Switch> switches) {
        Map<String, List<Matrix.Switch>> lowest = new HashMap<>();
        switches.stream()
                .sorted(Comparator.comparingInt(Matrix.Switch::level))
                .forEachOrdered(device -> device.hosts().forEach(host -> {
                    List<Matrix.Switch> own = lowest.computeIfAbsent(host, unused -> new ArrayList<>());
                    if (own.isEmpty() || own.get(0).level() == device.level()) {
                        own.add(device);
                    }
                }));
        Map<List<String>, Integer> numbers = new HashMap<>();
        ofRank = new int[ranks.size()];
        for (Endpoint rank : ranks) {
            List<String> names = lowest.getOrDefault(rank.host(), List.of()).stream()
                    .map(Matrix.Switch::name)
                    .toList();
            ofRank[rank.rank()] = names.isEmpty() ? NONE : numbers.computeIfAbsent(names, unused -> numbers.size());
        }
        count = numbers.size();
    }

    /** From 0, or {@link #NONE}. */
    public int of(int rank) {
        return ofRank[rank];
    }

    public int count() {
        return count;
    }
}
