package org.linkgauge.internal.platform.host;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.PortInfo;

/**
 * A network interface, an RDMA port or a Slingshot adapter, as the kernel tells of it at one moment.
 *
 * @param errors its error counters that are not 0
 * @param movedBytes of an RDMA port, what it has sent and received; otherwise 0
 */
public record Port(PortInfo info, Map<String, Long> errors, long movedBytes) {
    /** RDMA ports count their data in words. */
    private static final int WORD_BYTES = 4;

    private static final List<String> ERROR_WORDS = List.of(
            "err", "drop", "discard", "link_downed", "timeout", "out_of_seq", "retrans", "out_of_buffer", "collisions");

    /** The ports under a sysfs, by names such as {@code eth0} and {@code mlx5_0:1}. */
    public static Map<String, Port> all(String sys) {
        Map<String, String> rdma = rdmaFolders(sys);
        Map<String, Port> ports = new TreeMap<>();
        infos(sys).forEach((name, info) -> {
            String folder = rdma.get(name);
            ports.put(
                    name,
                    folder == null
                            ? new Port(info, errors(sys + "/class/net/" + name, "statistics"), 0)
                            : new Port(
                                    info,
                                    errors(folder, "counters", "hw_counters"),
                                    WORD_BYTES
                                            * (number(folder + "/counters/port_rcv_data")
                                                    + number(folder + "/counters/port_xmit_data"))));
        });
        return ports;
    }

    /** The same without their counters, which some adapters are slow to tell. */
    public static Map<String, PortInfo> infos(String sys) {
        PortReader reader = new PortReader(sys);
        Map<String, PortInfo> infos = new TreeMap<>();
        Proc.list(sys + "/class/net").forEach(name -> infos.put(name, reader.ofInterface(name)));
        Proc.list(sys + "/class/cxi").forEach(name -> infos.put(name, reader.ofSlingshot(name)));
        rdmaFolders(sys).forEach((name, folder) -> infos.put(name, reader.ofRdma(name, folder)));
        return infos;
    }

    /** Libraries leave out the number of a first port, and libfabric may append the kind of its endpoint. */
    public static <T> Optional<T> find(Map<String, T> ports, String name) {
        return Stream.of(name, name + ":1", name.replaceFirst("-(rdm|dgrm|dgram|xrc)$", ":1"))
                .flatMap(known -> Stream.ofNullable(ports.get(known)))
                .findFirst();
    }

    /** The ports among some devices, such as {@code mlx5_0:1+mlx5_1:1+cuda}. */
    public static List<PortInfo> named(Map<String, Port> ports, String devices) {
        return Stream.of(devices.split("\\+", -1))
                .flatMap(name -> find(ports, name).stream())
                .map(Port::info)
                .distinct()
                .toList();
    }

    static Map<String, String> rdmaFolders(String sys) {
        Map<String, String> folders = new TreeMap<>();
        for (String device : Proc.list(sys + "/class/infiniband")) {
            String ports = sys + "/class/infiniband/" + device + "/ports";
            Proc.list(ports).forEach(number -> folders.put(device + ":" + number, ports + "/" + number));
        }
        return folders;
    }

    /** What it negotiated. */
    public @Nullable String rate() {
        return info.rate();
    }

    /** Its {@code mtu}, {@code firmware} and {@code pcie} link, where it has them. */
    public Map<String, String> facts() {
        Map<String, String> facts = new TreeMap<>();
        Optional.ofNullable(info.mtu()).ifPresent(mtu -> facts.put("mtu", mtu));
        Optional.ofNullable(info.firmware()).ifPresent(version -> facts.put("firmware", version));
        Optional.ofNullable(info.pcie()).ifPresent(link -> facts.put("pcie", link.toString()));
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
