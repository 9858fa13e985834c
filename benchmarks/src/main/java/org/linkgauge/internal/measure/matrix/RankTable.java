package org.linkgauge.internal.measure.matrix;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.job.rank.HostCommands;
import org.linkgauge.internal.platform.host.Port;
import org.linkgauge.internal.result.Endpoint;

/** The ranks of a matrix, with what has become known of each: its core, its port, and whether it was lost. */
final class RankTable {
    /** Management traffic stays below this. */
    private static final long TRAFFIC_BYTES = 1 << 19;

    private final List<Endpoint> ranks;
    private final Map<Integer, String> devices = new HashMap<>();
    private final Set<Integer> describedBetweenHosts = new HashSet<>();
    private final Map<Integer, Map<String, Port>> firstSeen = new HashMap<>();
    private final Map<Integer, Map<String, Port>> lastSeen = new HashMap<>();
    private int lost;

    RankTable(List<Endpoint> ranks) {
        this.ranks = new ArrayList<>(ranks);
    }

    List<Endpoint> all() {
        return ranks.stream().map(this::withPort).toList();
    }

    List<Endpoint> alive() {
        return ranks.stream().filter(rank -> rank.lost() == null).toList();
    }

    int size() {
        return ranks.size();
    }

    int lost() {
        return lost;
    }

    Endpoint get(int rank) {
        return ranks.get(rank);
    }

    boolean has(Pair pair) {
        return get(pair.src()).lost() == null && get(pair.dst()).lost() == null;
    }

    void lose(int rank, String why) {
        ranks.set(rank, get(rank).withLoss(why));
        lost++;
    }

    void pinned(int rank, int numaNode, int core) {
        ranks.set(rank, get(rank).pinned(numaNode, core));
    }

    /** A pair within a host says little of a rank's adapter, so the first between hosts counts. */
    void described(int rank, Pair pair, @Nullable String device) {
        if (betweenHosts(pair) ? describedBetweenHosts.add(rank) : !devices.containsKey(rank)) {
            devices.put(rank, Objects.requireNonNullElse(device, ""));
        }
    }

    boolean betweenHosts(Pair pair) {
        return !get(pair.src()).host().equals(get(pair.dst()).host());
    }

    void saw(int rank, HostCommands.Ports ports) {
        if (firstSeen.putIfAbsent(rank, ports.byName()) != null) {
            lastSeen.put(rank, ports.byName());
        }
    }

    private Endpoint withPort(Endpoint rank) {
        Map<String, Port> before = firstSeen.getOrDefault(rank.rank(), Map.of());
        Map<String, Port> after = lastSeen.getOrDefault(rank.rank(), Map.of());
        String told = devices.getOrDefault(rank.rank(), "");
        String device = told.isEmpty() ? busyRdmaPorts(before, after) : told;
        if (device.isEmpty()) {
            return rank;
        }
        String[] names = device.split("\\+", -1);
        Set<String> rates = new LinkedHashSet<>();
        // A run that is resumed goes on counting.
        Map<String, Long> growth = new TreeMap<>(Objects.requireNonNullElse(rank.errorGrowth(), Map.of()));
        Map<String, String> facts = new TreeMap<>();
        boolean counted = rank.errorGrowth() != null;
        for (String given : names) {
            String name =
                    Port.find(before, given).map(port -> port.info().name()).orElse(given);
            Port first = before.get(name);
            Port last = after.get(name);
            Optional<Port> latest = Optional.ofNullable(last != null ? last : first);
            latest.map(Port::rate).ifPresent(rates::add);
            latest.ifPresent(port -> facts.putAll(port.facts()));
            if (first != null && last != null) {
                counted = true;
                last.errorsSince(first)
                        .forEach((counter, count) ->
                                growth.merge(names.length > 1 ? name + " " + counter : counter, count, Long::sum));
            }
        }
        return rank.withPort(
                        device, rates.isEmpty() ? null : String.join(" and ", rates), facts, counted ? growth : null)
                .withPorts(Port.named(after.isEmpty() ? before : after, device));
    }

    /** MPI names no device, but the ports that moved data did its work. */
    private static String busyRdmaPorts(Map<String, Port> before, Map<String, Port> after) {
        return after.entrySet().stream()
                .filter(port -> port.getValue().movedBytes()
                                - before.getOrDefault(port.getKey(), port.getValue())
                                        .movedBytes()
                        > TRAFFIC_BYTES)
                .map(Map.Entry::getKey)
                .collect(Collectors.joining("+"));
    }
}
