package org.linkgauge.internal.transport;

import static java.util.Objects.requireNonNull;

import java.net.NetworkInterface;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.host.Network;
import org.linkgauge.internal.host.Proc;

/** Chooses a rank's adapter from what {@code --interface} or {@code --device} says. */
final class Devices {
    static final TransportOption INTERFACE = TransportOption.text(
            "interface",
            "NAME",
            "Network interface: one, a list taken by local rank, or auto for the nearest to the rank's core.");
    static final TransportOption DEVICE = TransportOption.text(
            "device", "NAME", "RDMA device, as mlx5_0 or mlx5_0:1: one, a list taken by local rank, or auto.");

    private Devices() {}

    /** The interface for a rank, if the option is given. */
    static Optional<NetworkInterface> networkInterface(LinkSetup setup) {
        return setup.option(INTERFACE).map(asked -> {
            Map<String, NetworkInterface> present = new LinkedHashMap<>();
            Network.interfaces().forEach(device -> present.put(device.getName(), device));
            List<String> names = List.copyOf(present.keySet());
            List<String> outward =
                    names.stream().filter(name -> !name.equals("lo")).toList();
            List<String> automatic = setup.severalHosts() ? outward : List.of("lo");
            String name = choose(asked, setup, automatic, Devices::numaNode);
            return requireNonNull(present.get(requirePresent("interface with an address", name, names)));
        });
    }

    /** The RDMA port for a rank, if the option is given. */
    static Optional<RdmaPort> rdmaPort(LinkSetup setup) {
        return setup.option(DEVICE).map(asked -> rdmaPort(asked, setup));
    }

    static RdmaPort rdmaPort(String asked, LinkSetup setup) {
        return rdmaPort(asked, setup, RdmaPort.under(RdmaPort.DEVICES));
    }

    /** A host with InfiniBand often has RoCE too, on its management network, so auto takes that only if it must. */
    static RdmaPort rdmaPort(String asked, LinkSetup setup, List<RdmaPort> ports) {
        if (ports.isEmpty()) {
            throw new RunFailure("this host has no RDMA device: " + RdmaPort.DEVICES + " lists none");
        }
        Map<String, RdmaPort> present = new LinkedHashMap<>();
        ports.forEach(port -> present.put(port.toString(), port));
        List<RdmaPort> active =
                ports.stream().filter(port -> port.fault().isEmpty()).toList();
        boolean onlyEthernet = active.stream().allMatch(RdmaPort::isEthernet);
        List<String> automatic = (active.isEmpty() ? ports : active)
                .stream()
                        .filter(port -> onlyEthernet || !port.isEthernet())
                        .map(RdmaPort::toString)
                        .toList();
        String name = choose(
                asked,
                setup,
                automatic,
                port -> requireNonNull(present.get(port)).numaNode());
        RdmaPort chosen = requireNonNull(present.get(
                requirePresent("RDMA device", name.contains(":") ? name : name + ":1", List.copyOf(present.keySet()))));
        chosen.fault().ifPresent(fault -> {
            throw new RunFailure(fault);
        });
        return chosen;
    }

    static String choose(String asked, LinkSetup setup, List<String> automatic, Function<String, Integer> nodeOf) {
        List<String> names =
                Arrays.stream(asked.split(",", -1)).map(String::strip).toList();
        if (asked.equalsIgnoreCase("auto")) {
            List<String> near = automatic.stream()
                    .filter(name -> nodeOf.apply(name) == setup.cpu().node())
                    .toList();
            names = near.isEmpty() ? automatic : near;
        }
        if (names.isEmpty()) {
            throw new RunFailure("there is no active device for 'auto' to choose");
        }
        return names.get(setup.localRank() % names.size());
    }

    private static String requirePresent(String what, String name, List<String> present) {
        if (!present.contains(name)) {
            throw new RunFailure("there is no " + what + " named '" + name + "'; this host has "
                    + (present.isEmpty() ? "none" : String.join(", ", present)));
        }
        return name;
    }

    private static int numaNode(String device) {
        return Integer.parseInt(
                Proc.read("/sys/class/net/" + device + "/device/numa_node").orElse("-1"));
    }
}
