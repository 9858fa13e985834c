package org.linkgauge.internal.transport;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.platform.host.Port;
import org.linkgauge.internal.result.PortInfo;

/**
 * Foresees on which NUMA node a rank's adapter will be, before the rank is pinned and its library opened.
 *
 * @param ports those of its host, by name
 * @param interfaces the names of those that have an address
 * @param usualInterface the one over which the rank reached the launcher
 * @param environment the rank's variables
 */
public record HomeNode(
        Map<String, PortInfo> ports,
        List<String> interfaces,
        @Nullable String usualInterface,
        Map<String, String> environment) {

    /**
     * Returns -1 if the rank needs no adapter, or its node is unknown. Where the choice is left open, a host's ranks are
     * spread over the adapters, and each then finds the one beside its core, as do the libraries.
     */
    public int of(Transport transport, LinkSetup setup) {
        List<PortInfo> candidates = asked(transport, setup, Devices.DEVICE, fabric())
                .or(() -> asked(
                        transport, setup, Devices.INTERFACE, setup.severalHosts() ? named(interfaces) : List.of()))
                .orElseGet(() -> unasked(transport, setup));
        List<Integer> nodes = candidates.stream()
                .map(PortInfo::numaNode)
                .filter(node -> node >= 0)
                .sorted()
                .toList();
        return nodes.isEmpty() ? -1 : nodes.get(setup.localRank() % nodes.size());
    }

    private Optional<List<PortInfo>> asked(
            Transport transport, LinkSetup setup, TransportOption option, List<PortInfo> automatic) {
        return setup.option(option)
                .filter(unused -> transport.options().contains(option))
                .map(text -> text.equalsIgnoreCase("auto")
                        ? automatic
                        : named(List.of(Devices.choose(text, setup, List.of(), name -> -1))));
    }

    /** Within a host, only verbs goes through an adapter. */
    private List<PortInfo> unasked(Transport transport, LinkSetup setup) {
        if (!setup.severalHosts() && !transport.name().equals("verbs")) {
            return List.of();
        }
        boolean sockets =
                transport.name().equals("tcp") || transport.foreignCode().isPresent();
        List<PortInfo> ofUcx = transport.name().matches("ucp|mpi")
                ? named(List.of(environment.getOrDefault("UCX_NET_DEVICES", "").split(",", -1)))
                : List.of();
        List<PortInfo> fabric = ofUcx.isEmpty() ? fabric() : ofUcx;
        return sockets || fabric.isEmpty()
                ? named(Stream.ofNullable(usualInterface).toList())
                : fabric;
    }

    /** The active RDMA ports of the best kind. */
    private List<PortInfo> fabric() {
        List<PortInfo> active = ports.values().stream()
                .filter(port -> port.up() && port.kind() != PortInfo.Kind.INTERFACE)
                .sorted(Comparator.comparing(PortInfo::kind))
                .toList();
        return active.stream()
                .filter(port -> port.kind() == active.get(0).kind())
                .toList();
    }

    private List<PortInfo> named(Collection<String> names) {
        return names.stream().flatMap(name -> Port.find(ports, name).stream()).toList();
    }
}
