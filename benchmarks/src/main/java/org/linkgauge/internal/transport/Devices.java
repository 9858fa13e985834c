package org.linkgauge.internal.transport;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.NetworkInterface;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.host.Network;
import org.linkgauge.internal.platform.host.Port;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.result.PortInfo;

/** Chooses a rank's adapter from what {@code --interface} or {@code --device} says. */
public final class Devices {
    public static final TransportOption INTERFACE = TransportOption.text(
            "interface",
            "NAME",
            "Network interface: one, a list taken by local rank, or auto for the nearest to the rank's core.");
    public static final TransportOption DEVICE = TransportOption.text(
            "device", "NAME", "RDMA device, as mlx5_0 or mlx5_0:1: one, a list taken by local rank, or auto.");

    private Devices() {}

    /** The interface for a rank, if the option is given. */
    public static Optional<NetworkInterface> networkInterface(LinkSetup setup) {
        return setup.option(INTERFACE).map(asked -> {
            Map<String, NetworkInterface> present = new LinkedHashMap<>();
            Network.interfaces().forEach(device -> present.put(device.getName(), device));
            List<String> names = List.copyOf(present.keySet());
            List<String> outward =
                    names.stream().filter(name -> !name.equals("lo")).toList();
            List<String> automatic = setup.severalHosts() ? outward : List.of("lo");
            Map<String, PortInfo> ports = asked.equalsIgnoreCase("auto") ? Port.infos("/sys") : Map.of();
            String name = choose(
                    asked,
                    setup,
                    automatic,
                    device -> Port.find(ports, device).map(PortInfo::numaNode).orElse(-1));
            return requireNonNull(present.get(requirePresent("interface with an address", name, names)));
        });
    }

    /** The RDMA port for a rank, if the option is given. */
    public static Optional<RdmaPort> rdmaPort(LinkSetup setup) {
        return setup.option(DEVICE).map(asked -> rdmaPort(asked, setup));
    }

    public static RdmaPort rdmaPort(String asked, LinkSetup setup) {
        return rdmaPort(asked, setup, RdmaPort.under(RdmaPort.DEVICES));
    }

    /** A host with InfiniBand often has RoCE too, on its management network, so auto takes that only if it must. */
    public static RdmaPort rdmaPort(String asked, LinkSetup setup, List<RdmaPort> ports) {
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
        if (setup.options().containsKey(GpuOptions.MEMORY)) {
            automatic = nearest(
                    Path.of("/sys/bus/pci/devices", Gpu.current().busId()),
                    automatic,
                    port -> requireNonNull(present.get(port)).pciDevice());
        }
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

    public static String choose(
            String asked, LinkSetup setup, List<String> automatic, Function<String, Integer> nodeOf) {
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

    /** The devices nearest to a GPU, given their folders in sysfs. Data that must cross the root complex is far slower. */
    static List<String> nearest(Path gpu, List<String> devices, Function<String, Path> folderOf) {
        TreeMap<Integer, List<String>> byNearness = devices.stream()
                .collect(Collectors.groupingBy(
                        device -> nearness(gpu, folderOf.apply(device)), TreeMap::new, Collectors.toList()));
        return byNearness.isEmpty() ? devices : byNearness.lastEntry().getValue();
    }

    /** Grows with the PCI bridges that two devices share, and by less if they share a NUMA node. */
    private static int nearness(Path one, Path other) {
        try {
            Path shared = one.toRealPath();
            for (Path place = other.toRealPath(); !place.startsWith(shared); ) {
                shared = requireNonNull(shared.getParent());
            }
            return 2 * shared.getNameCount()
                    + (Proc.read(one + "/numa_node").equals(Proc.read(other + "/numa_node")) ? 1 : 0);
        } catch (IOException notOnPci) {
            return 0;
        }
    }

    private static String requirePresent(String what, String name, List<String> present) {
        if (!present.contains(name)) {
            throw new RunFailure("there is no " + what + " named '" + name + "'; this host has "
                    + (present.isEmpty() ? "none" : String.join(", ", present)));
        }
        return name;
    }
}
