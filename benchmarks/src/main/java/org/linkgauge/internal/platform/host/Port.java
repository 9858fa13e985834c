package org.linkgauge.internal.platform.host;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A network interface or an RDMA port, as the kernel tells of it at one moment.
 *
 * @param rate what it negotiated
 * @param errors its error counters that are not 0
 * @param received of an RDMA port, a count that grows with the data that arrives; otherwise 0
 */
public record Port(@Nullable String rate, Map<String, Long> errors, long received) {
    private static final List<String> ERROR_WORDS = List.of(
            "err", "drop", "discard", "link_downed", "timeout", "out_of_sequence", "out_of_buffer", "collisions");

    /** The ports under a sysfs, by names such as {@code eth0} and {@code mlx5_0:1}. */
    public static Map<String, Port> all(String sys) {
        Map<String, Port> ports = new TreeMap<>();
        for (String name : Proc.list(sys + "/class/net")) {
            String folder = sys + "/class/net/" + name;
            long megabits = number(folder + "/speed");
            ports.put(name, new Port(megabits > 0 ? megabits + " Mbit/s" : null, errors(folder, "statistics"), 0));
        }
        for (String device : Proc.list(sys + "/class/infiniband")) {
            for (String number : Proc.list(sys + "/class/infiniband/" + device + "/ports")) {
                String folder = sys + "/class/infiniband/" + device + "/ports/" + number;
                ports.put(
                        device + ":" + number,
                        new Port(
                                Proc.read(folder + "/rate").orElse(null),
                                errors(folder, "counters", "hw_counters"),
                                number(folder + "/counters/port_rcv_data")));
            }
        }
        return ports;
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
        errors.values().removeIf(count -> count == 0);
        return errors;
    }

    /** A port that is down refuses to tell its speed, and some counters read "N/A". */
    private static long number(String file) {
        return Proc.read(file)
                .filter(text -> text.matches("\\d{1,18}"))
                .map(Long::parseLong)
                .orElse(0L);
    }
}
