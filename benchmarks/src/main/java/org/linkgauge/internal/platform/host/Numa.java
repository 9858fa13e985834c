package org.linkgauge.internal.platform.host;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The NUMA nodes under a sysfs. */
public record Numa(String sys) {
    public static final Numa HERE = new Numa("/sys");

    /** Firmware gives 10 within a node, 11 or 12 between those of one socket, and this or more between sockets. */
    private static final int OTHER_SOCKET = 20;

    /** The CPUs of each node that has some. */
    public Map<Integer, List<Integer>> cpus() {
        Map<Integer, List<Integer>> cpus = new TreeMap<>();
        online().forEach(node -> cpus.put(node, Cpu.parseList(read("node" + node + "/cpulist"))));
        cpus.values().removeIf(List::isEmpty);
        return cpus;
    }

    /** How far each node with CPUs is from a device's node; empty if that is unknown. */
    public Map<Integer, Integer> distancesFrom(int node) {
        List<Integer> online = online();
        String[] row = read("node" + node + "/distance").split(" ", -1);
        Map<Integer, Integer> distances = new TreeMap<>();
        if (online.contains(node) && row.length == online.size() && !row[0].isEmpty()) {
            cpus().keySet().forEach(other -> distances.put(other, Integer.valueOf(row[online.indexOf(other)])));
        }
        return distances;
    }

    /** The nodes on a device's socket; or the nearest, if the device's own has only memory. */
    public static List<Integer> near(Map<Integer, Integer> distances) {
        return distances.entrySet().stream()
                .filter(node ->
                        node.getValue() < OTHER_SOCKET || node.getValue().equals(Collections.min(distances.values())))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The node of a device on the PCI bus, or -1. */
    public int nodeOfPci(String address) {
        return nodeOf(sys + "/bus/pci/devices/" + address);
    }

    /** A virtio device has its node in the PCI device above it. */
    static int nodeOf(String device) {
        return Proc.read(device + "/numa_node")
                .or(() -> Proc.read(device + "/../numa_node"))
                .filter(text -> text.matches("\\d{1,9}"))
                .map(Integer::valueOf)
                .orElse(-1);
    }

    private List<Integer> online() {
        return Cpu.parseList(read("online"));
    }

    private String read(String file) {
        return Proc.read(sys + "/devices/system/node/" + file).orElse("");
    }
}
