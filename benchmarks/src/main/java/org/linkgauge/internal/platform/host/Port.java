package org.linkgauge.internal.platform.host;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A network interface or an RDMA port, as the kernel tells of it at one moment.
 *
 * @param rate what it negotiated
 * @param facts its {@code mtu}, {@code firmware} and {@code pcie} link, where it has them
 * @param errors its error counters that are not 0
 * @param received of an RDMA port, a count that grows with the data that arrives; otherwise 0
 */
public record Port(@Nullable String rate, Map<String, String> facts, Map<String, Long> errors, long received) {
    private static final List<String> ERROR_WORDS = List.of(
            "err", "drop", "discard", "link_downed", "timeout", "out_of_seq", "retrans", "out_of_buffer", "collisions");

    /** The ports under a sysfs, by names such as {@code eth0} and {@code mlx5_0:1}. */
    public static Map<String, Port> all(String sys) {
        Map<String, Port> ports = new TreeMap<>();
        for (String name : Proc.list(sys + "/class/net")) {
            String folder = sys + "/class/net/" + name;
            long megabits = number(folder + "/speed");
            ports.put(
                    name,
                    new Port(
                            megabits > 0 ? megabits + " Mbit/s" : null,
                            facts(folder),
                            errors(folder, "statistics"),
                            0));
        }
        rdmaFolders(sys)
                .forEach((name, folder) -> ports.put(
                        name,
                        new Port(
                                Proc.read(folder + "/rate").orElse(null),
                                facts(folder + "/../.."),
                                errors(folder, "counters", "hw_counters"),
                                number(folder + "/counters/port_rcv_data"))));
        return ports;
    }

    static Map<String, String> rdmaFolders(String sys) {
        Map<String, String> folders = new TreeMap<>();
        for (String device : Proc.list(sys + "/class/infiniband")) {
            String ports = sys + "/class/infiniband/" + device + "/ports";
            Proc.list(ports).forEach(number -> folders.put(device + ":" + number, ports + "/" + number));
        }
        return folders;
    }

    private static Map<String, String> facts(String device) {
        Map<String, String> facts = new TreeMap<>();
        Proc.read(device + "/mtu").ifPresent(mtu -> facts.put("mtu", mtu));
        Proc.read(device + "/fw_ver").ifPresent(version -> facts.put("firmware", version));
        Proc.read(device + "/device/current_link_speed")
                .ifPresent(speed -> facts.put(
                        "pcie", speed.replace(" PCIe", "") + " x" + number(device + "/device/current_link_width")));
        return facts;
    }

    /** By how much the error counters grew, for those that did. */
    public Map<String, Long> errorsSince(Port earlier) {
        Map<String, Long> growth = new TreeMap<>(errors);
        growth.replaceAll((name, count) -> count - earlier.errors.getOrDefault(name, 0L));
        growth.values().removeIf(count -> count <= 0);
        return growth;
    }

    private static Map<String, Long> errors(String port, String... folders) {
        Map<String, Long> errors = new TreeMap<>();
        for (String folder : folders) {
            Proc.list(port + "/" + folder).stream()
                    .filter(name -> ERROR_WORDS.stream().anyMatch(name::contains))
                    .forEach(name -> errors.put(name, number(port + "/" + folder + "/" + name)));
        }
        errors.putIfAbsent("link_downed", number(port + "/carrier_down_count"));
        errors.values().removeIf(count -> count == 0);
        return errors;
    }

    /** A port that is down refuses to tell its speed, and some counters read "N/A". */
    static long number(String file) {
        return Proc.read(file)
                .filter(text -> text.matches("\\d{1,18}"))
                .map(Long::parseLong)
                .orElse(0L);
    }
}
