package org.linkgauge.internal.result;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Sorts pairs into classes whose members should be equally fast, so that distance is never taken for a fault. */
public final class LinkClasses {
    private static final int SAME_HOST = 0;
    private static final int OTHER_NUMA_NODE = 1;
    private static final int UNKNOWN_DISTANCE = 2;
    private static final int SAME_SWITCH = 3;
    private static final int OTHER_RAIL = 1;
    private static final int ONE_CORE = 2;
    private static final int VARIANTS = 4;

    private final List<Endpoint> ranks;
    private final int[] hostOf;

    /** Hosts below the same switches have the same place. */
    private final int[] placeOf;

    private final int[][] distances;

    public LinkClasses(Matrix matrix) {
        ranks = matrix.ranks();
        Map<String, Set<Integer>> above = new HashMap<>();
        for (int index = 0; index < matrix.switches().size(); index++) {
            for (String host : matrix.switches().get(index).hosts()) {
                above.computeIfAbsent(host, unused -> new HashSet<>()).add(index);
            }
        }
        Map<String, Integer> hosts = new HashMap<>();
        Map<Set<Integer>, Integer> places = new LinkedHashMap<>();
        hostOf = ranks.stream().mapToInt(rank -> number(hosts, rank.host())).toArray();
        placeOf = ranks.stream()
                .mapToInt(rank -> number(places, above.getOrDefault(rank.host(), Set.of())))
                .toArray();
        distances = places.keySet().stream()
                .map(one -> places.keySet().stream()
                        .mapToInt(other -> one.stream()
                                .filter(other::contains)
                                .mapToInt(index -> SAME_SWITCH
                                        + matrix.switches().get(index).level())
                                .min()
                                .orElse(UNKNOWN_DISTANCE))
                        .toArray())
                .toArray(int[][]::new);
    }

    /** A small number that stands for the class of a pair. */
    public int of(int src, int dst) {
        Endpoint a = ranks.get(src);
        Endpoint b = ranks.get(dst);
        int core = a.core() >= 0 && a.core() == b.core() ? ONE_CORE : 0;
        if (hostOf[src] == hostOf[dst]) {
            return VARIANTS * (a.numaNode() == b.numaNode() ? SAME_HOST : OTHER_NUMA_NODE) + core;
        }
        return VARIANTS * distances[placeOf[src]][placeOf[dst]]
                + core
                + (a.localRank() == b.localRank() ? 0 : OTHER_RAIL);
    }

    public static String name(int linkClass) {
        int distance = linkClass / VARIANTS;
        String name = switch (distance) {
            case SAME_HOST -> "same host";
            case OTHER_NUMA_NODE -> "same host, other NUMA node";
            case UNKNOWN_DISTANCE -> "other host";
            case SAME_SWITCH -> "same switch";
            default -> (2 * (distance - SAME_SWITCH) + 1) + " switches apart";
        };
        return name
                + ((linkClass & OTHER_RAIL) == 0 ? "" : ", other rail")
                + (sharesCore(linkClass) ? ", sharing a core" : "");
    }

    /** The class that differs only in whether the two ranks share a core. */
    public static int otherCoreSharing(int linkClass) {
        return linkClass ^ ONE_CORE;
    }

    public static boolean sharesCore(int linkClass) {
        return (linkClass & ONE_CORE) != 0;
    }

    public static boolean withinHost(int linkClass) {
        return linkClass / VARIANTS < UNKNOWN_DISTANCE;
    }

    public static boolean betweenSwitches(int linkClass) {
        return linkClass / VARIANTS > SAME_SWITCH;
    }

    private static <K> int number(Map<K, Integer> numbers, K key) {
        numbers.putIfAbsent(key, numbers.size());
        return requireNonNull(numbers.get(key));
    }
}
