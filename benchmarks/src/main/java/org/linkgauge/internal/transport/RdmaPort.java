package org.linkgauge.internal.transport;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.platform.host.Proc;

/** A port of an RDMA device, by its folder in sysfs: {@code DEVICE/ports/NUMBER}. */
public record RdmaPort(Path folder) {
    static final Path DEVICES = Path.of("/sys/class/infiniband");

    private static final String IPV4 = "0000:0000:0000:0000:0000:ffff:";
    private static final String UNSET = ":0000:0000:0000:0000";

    static List<RdmaPort> under(Path devices) {
        return Proc.list(devices.toString()).stream()
                .map(device -> devices.resolve(device).resolve("ports"))
                .flatMap(ports -> Proc.list(ports.toString()).stream().map(ports::resolve))
                .map(RdmaPort::new)
                .toList();
    }

    public String device() {
        return folder.getName(folder.getNameCount() - 3).toString();
    }

    public String number() {
        return folder.getName(folder.getNameCount() - 1).toString();
    }

    public boolean isEthernet() {
        return read("link_layer").equals("Ethernet");
    }

    int numaNode() {
        String node = read("../../device/numa_node");
        return node.isEmpty() ? -1 : Integer.parseInt(node);
    }

    Path pciDevice() {
        return folder.resolve("../../device");
    }

    /** Why it carries no traffic, if it does not. */
    Optional<String> fault() {
        String state = read("state").replaceFirst("\\d+: ", "");
        String physical = read("phys_state").replaceFirst("\\d+: ", "");
        if (state.equals("ACTIVE")) {
            return Optional.empty();
        }
        String cause = isEthernet()
                ? "is down; check its cable, and that its network interface is up"
                : physical.equals("LinkUp")
                        ? "has a link, but no subnet manager has activated it; start one, such as opensm"
                        : "is down; check its cable and the switch's port";
        return Optional.of(
                "the port " + this + " " + cause + " (state " + state + ", physical state " + physical + ")");
    }

    /** Routers pass only RoCE v2, and no link-local address. Of the rest, sites mostly route IPv4. */
    public String bestGid() {
        return gids().stream()
                .min(Comparator.comparing((String index) ->
                                !read("gid_attrs/types/" + index).endsWith("v2"))
                        .thenComparing(index -> read("gids/" + index).matches("fe80:.*|" + IPV4 + "a9fe:.*"))
                        .thenComparing(index -> !read("gids/" + index).startsWith(IPV4))
                        .thenComparingInt(Integer::parseInt))
                .orElseThrow(() ->
                        new RunFailure("the port " + this + " has no GID; give its network interface an IP address"));
    }

    public void requireGid(String index) {
        List<String> gids = gids();
        if (!gids.contains(index)) {
            throw new RunFailure("the port " + this + " has no GID at index " + index + "; it has them at "
                    + String.join(", ", gids));
        }
    }

    @Override
    public String toString() {
        return device() + ":" + number();
    }

    private List<String> gids() {
        return Proc.list(folder + "/gids").stream()
                .filter(index -> !read("gids/" + index).matches("|.*" + UNSET))
                .toList();
    }

    private String read(String file) {
        return Proc.read(folder + "/" + file).orElse("");
    }
}
