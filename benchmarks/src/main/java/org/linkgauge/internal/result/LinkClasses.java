package org.linkgauge.internal.result;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Sorts pairs into classes whose members should be equally fast, so that distance is never taken for a fault. It is a
 * few tables by rank, so that the ranks can be given it.
 *
 * @param placeOf hosts below the same switches have the same place
 * @param distances from each place to each
 */
@SuppressWarnings("ArrayRecordComponent") // They are never compared.
public record LinkClasses(
        int[] hostOf, int[] placeOf, int[] coreOf, int[] numaNodeOf, int[] railOf, List<byte[]> distances) {
    private static final int SAME_HOST = 0;
    private static final int OTHER_NUMA_NODE = 1;
    private static final int UNKNOWN_DISTANCE = 2;
    private static final int SAME_SWITCH = 3;
    private static final int OTHER_RAIL = 1;
    private static final int ONE_CORE = 2;
    private static final int VARIANTS = 4;

    public static LinkClasses of(Matrix matrix) {
        List<Endpoint> ranks = matrix.ranks();
        Map<String, Set<Integer>> above = new HashMap<>();
        for (int index = 0; index < matrix.switches().size(); index++) {
            for (String host : matrix.switches().get(index).hosts()) {
                above.computeIfAbsent(host, unused -> new HashSet<>()).add(index);
            }
        }
        Map<String, Integer> hosts = new HashMap<>();
        Map<Set<Integer>, Integer> places = new LinkedHashMap<>();
        int[] hostOf =
                ranks.stream().mapToInt(rank -> number(hosts, rank.host())).toArray();
        int[] placeOf = ranks.stream()
                .mapToInt(rank -> number(places, above.getOrDefault(rank.host(), Set.of())))
                .toArray();
        List<byte[]> distances = new ArrayList<>();
        for (Set<Integer> one : places.keySet()) {
            ByteBuffer row = ByteBuffer.allocate(places.size());
            places.keySet()
                    .forEach(other -> row.put((byte) one.stream()
                            .filter(other::contains)
                            .mapToInt(index ->
                                    SAME_SWITCH + matrix.switches().get(index).level())
                            .min()
                            .orElse(UNKNOWN_DISTANCE)));
            distances.add(row.array());
        }
        return new LinkClasses(
                hostOf,
                placeOf,
                ranks.stream().mapToInt(Endpoint::core).toArray(),
                ranks.stream().mapToInt(Endpoint::numaNode).toArray(),
                ranks.stream().mapToInt(Endpoint::localRank).toArray(),
                distances);
    }

    public LinkClasses(Matrix matrix) {
        this(of(matrix));
    }

    private LinkClasses(LinkClasses other) {
        this(other.hostOf, other.placeOf, other.coreOf, other.numaNodeOf, other.railOf, other.distances);
    }

    /** A small number that stands for the class of a pair. */
    public int of(int src, int dst) {
        int core = coreOf[src] >= 0 && coreOf[src] == coreOf[dst] ? ONE_CORE : 0;
        if (hostOf[src] == hostOf[dst]) {
            return VARIANTS * (numaNodeOf[src] == numaNodeOf[dst] ? SAME_HOST : OTHER_NUMA_NODE) + core;
        }
        return VARIANTS * distances.get(placeOf[src])[placeOf[dst]]
                + core
                + (railOf[src] == railOf[dst] ? 0 : OTHER_RAIL);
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
