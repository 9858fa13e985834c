package org.linkgauge.internal.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.linkgauge.internal.platform.host.Port;
import org.linkgauge.internal.result.PortInfo;

/** A made-up sysfs, with the kernel's links and its way to write each value. */
public record Sysfs(Path root) {
    public static final String HDR = "200 Gb/sec (4X HDR)";

    /** Two sockets of four cores: CPUs 0-3 and 4-7, whose second threads are 8-11 and 12-15. */
    public static Sysfs twoSockets(Path root) {
        Sysfs sys = new Sysfs(root).nodes("0-1").node(0, "0-3,8-11", "10 21").node(1, "4-7,12-15", "21 10");
        for (int cpu = 0; cpu < 16; cpu++) {
            sys.write("devices/system/cpu/cpu" + cpu + "/topology/thread_siblings_list", cpu % 8 + "," + (cpu % 8 + 8));
        }
        return sys;
    }

    public Sysfs nodes(String online) {
        return write("devices/system/node/online", online);
    }

    public Sysfs node(int number, String cpus, String distances) {
        return write("devices/system/node/node" + number + "/cpulist", cpus)
                .write("devices/system/node/node" + number + "/distance", distances);
    }

    /** A ConnectX-6 with its full link, behind a bridge. Returns its folder. */
    public String card(int bus, int node) {
        String address = "0000:%02x:00.0".formatted(bus);
        String bridge = "devices/pci0000:%02x/0000:%02x:01.0".formatted(bus - 1, bus - 1);
        String card = bridge + "/" + address;
        for (String device : List.of(bridge, card)) {
            write(device + "/numa_node", Integer.toString(node));
            write(device + "/max_link_speed", "16.0 GT/s PCIe").write(device + "/max_link_width", "16");
            pcie(device, "16.0 GT/s PCIe", 16);
        }
        write(card + "/vendor", "0x15b3").write(card + "/device", "0x101b").link("bus/pci/devices/" + address, card);
        return card;
    }

    public Sysfs pcie(String card, String speed, int lanes) {
        return write(card + "/current_link_speed", speed).write(card + "/current_link_width", Integer.toString(lanes));
    }

    /** An active RDMA device with one port. */
    public Sysfs rdma(String name, String card, String linkLayer, String rate) {
        String device = card + "/infiniband/" + name;
        return write(device + "/fw_ver", "20.39.1002")
                .write(device + "/ports/1/link_layer", linkLayer)
                .write(device + "/ports/1/state", "4: ACTIVE")
                .write(device + "/ports/1/phys_state", "5: LinkUp")
                .write(device + "/ports/1/rate", rate)
                .link(device + "/device", card)
                .link("class/infiniband/" + name, device);
    }

    public Sysfs infiniband(String name, int bus, int node) {
        return rdma(name, card(bus, node), "InfiniBand", HDR);
    }

    /** An interface that is up. {@code card} is null for one that is made in software. */
    public Sysfs net(String name, String card, int megabits) {
        String folder = (card == null ? "devices/virtual" : card) + "/net/" + name;
        write(folder + "/speed", Integer.toString(megabits))
                .write(folder + "/mtu", "1500")
                .write(folder + "/operstate", "up")
                .link("class/net/" + name, folder);
        return card == null ? this : link(folder + "/device", card);
    }

    public Sysfs write(String file, String text) {
        try {
            Files.createDirectories(root.resolve(file).getParent().toAbsolutePath());
            Files.writeString(root.resolve(file), text + "\n");
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Sysfs link(String name, String target) {
        try {
            Files.createDirectories(root.resolve(name).getParent());
            Files.createSymbolicLink(root.resolve(name), root.resolve(target));
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Map<String, PortInfo> ports() {
        return Port.infos(root.toString());
    }
}
