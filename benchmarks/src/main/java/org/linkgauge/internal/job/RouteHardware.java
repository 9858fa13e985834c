package org.linkgauge.internal.job;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.platform.host.Port;
import org.linkgauge.internal.result.Hardware;
import org.linkgauge.internal.result.PortInfo;
import org.linkgauge.internal.result.Route;

/** Finds the ports that carried a point, and from them its line rate and what holds it down. */
final class RouteHardware {
    /** Management traffic stays below this. */
    private static final long LEAST_BYTES = 1 << 18;

    private final Placement placement;
    private final IntFunction<Map<String, Port>> read;
    private final IntFunction<String> names;
    private final Map<Integer, Map<String, Port>> lastRead = new HashMap<>();

    /** {@code read} asks an idle rank for its host's ports, and {@code names} gives its name for messages. */
    RouteHardware(Placement placement, IntFunction<Map<String, Port>> read, IntFunction<String> names) {
        this.placement = placement;
        this.read = read;
        this.names = names;
    }

    /** Before a point. Within a host, ports matter only by where they are. */
    void watch(int src, int dst) {
        for (int rank : List.of(src, dst)) {
            if (placement.betweenHosts(src, dst) || placement.hasDistances(rank)) {
                lastRead.computeIfAbsent(rank, read::apply);
            }
        }
    }

    /** After a point that moved at least that many bytes between the two. */
    Route complete(Route route, int src, int dst, long payloadBytes) {
        List<PortInfo> from = ports(src, route.srcDevice(), payloadBytes);
        List<PortInfo> to = ports(dst, route.dstDevice(), payloadBytes);
        Double line = placement.betweenHosts(src, dst) ? Hardware.lineMbS(from, to) : null;
        List<String> notes = Stream.concat(notes(src, from).stream(), notes(dst, to).stream())
                .toList();
        return new Route(
                route.srcHost(),
                route.dstHost(),
                device(route.srcDevice(), from),
                device(route.dstDevice(), to),
                route.library(),
                route.protocol(),
                line == null && notes.isEmpty() ? null : new Hardware(line, notes),
                route.nvlinkShare());
    }

    private static @Nullable String device(@Nullable String told, List<PortInfo> ports) {
        return told != null || ports.isEmpty()
                ? told
                : ports.stream().map(PortInfo::name).collect(Collectors.joining("+"));
    }

    /** MPI names no device, but RDMA ports count what they move. */
    private List<PortInfo> ports(int rank, @Nullable String device, long payloadBytes) {
        Map<String, Port> before = lastRead.getOrDefault(rank, Map.of());
        if (device != null) {
            return Port.named(before, device);
        }
        if (before.values().stream().allMatch(port -> port.info().kind() == PortInfo.Kind.INTERFACE)) {
            return List.of();
        }
        Map<String, Port> after = read.apply(rank);
        lastRead.put(rank, after);
        Map<String, Long> moved = new HashMap<>();
        after.forEach((name, port) -> moved.put(
                name, port.movedBytes() - before.getOrDefault(name, port).movedBytes()));
        long sum = moved.values().stream().mapToLong(Long::longValue).sum();
        // A rail takes a good part of the data, and a port that serves a file system meanwhile seldom does.
        return sum < Math.max(LEAST_BYTES, payloadBytes / 2)
                ? List.of()
                : after.values().stream()
                        .map(Port::info)
                        .filter(port -> moved.getOrDefault(port.name(), 0L) > sum / 10)
                        .toList();
    }

    private List<String> notes(int rank, List<PortInfo> ports) {
        int node = placement.cpu(rank).node();
        String runs = names.apply(rank) + " runs on NUMA node " + node + ", far from ";
        List<String> notes = new ArrayList<>();
        placement.farGpu(rank).ifPresent(gpu -> notes.add(runs + gpu + ", " + Hardware.MOVE_NEARER));
        if (Hardware.far(node, ports)) {
            notes.add(runs + ports.get(0).name() + " on node " + ports.get(0).numaNode() + ", " + Hardware.MOVE_NEARER);
        }
        ports.forEach(port -> port.pcieShortfall()
                .ifPresent(link -> notes.add(port.name() + " of " + names.apply(rank) + " has " + link)));
        return notes;
    }
}
