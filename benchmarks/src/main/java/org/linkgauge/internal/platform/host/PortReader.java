package org.linkgauge.internal.platform.host;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.PortInfo;
import org.linkgauge.internal.result.PortInfo.Card;
import org.linkgauge.internal.result.PortInfo.Kind;
import org.linkgauge.internal.result.PortInfo.Pcie;

/** Reads from a sysfs what ports are: their rates, their cards, and where those are plugged in. */
final class PortReader {
    /**
     * Cards that show a PCIe link and a rate, and have made both up: those of virtio, VMware, Amazon, Google and
     * Microsoft, and the two of Intel's that hypervisors emulate.
     */
    private static final Pattern EMULATED = Pattern.compile("(1af4|15ad|1d0f|1ae0|1414):.*|8086:(10d3|10c9)");

    private static final Pattern NUMBER_FIRST = Pattern.compile("(\\d+(?:\\.\\d+)?) G.*");

    private final String sys;
    private final Map<Integer, List<Integer>> nearNodes = new HashMap<>();

    PortReader(String sys) {
        this.sys = sys;
    }

    PortInfo ofInterface(String name) {
        String folder = sys + "/class/net/" + name;
        long megabits = Port.number(folder + "/speed");
        Card card = cardOfInterface(folder);
        return new PortInfo(
                name,
                Kind.INTERFACE,
                read(folder + "/operstate").matches("up|unknown"),
                megabits > 0 ? megabits + " Mbit/s" : null,
                megabits > 0 && physical(card) ? megabits / 8.0 : null,
                Proc.read(folder + "/mtu").orElse(null),
                null,
                card);
    }

    /** RoCE's own rate is the Ethernet speed rounded to one of InfiniBand's, so its interface's counts. */
    PortInfo ofRdma(String name, String folder) {
        String device = folder + "/../..";
        boolean software = read(device + "/node_desc").matches("rxe|Software iWARP.*");
        Card card = software ? null : card(device + "/device", read(device + "/board_id"));
        String rate = Proc.read(folder + "/rate").orElse(null);
        boolean ethernet = read(folder + "/link_layer").equals("Ethernet");
        Optional<PortInfo> below = Proc.read(folder + "/gid_attrs/ndevs/0")
                .filter(unused -> ethernet)
                .map(this::ofInterface);
        Double line = ethernet ? below.map(PortInfo::lineMbS).orElse(null) : dataRate(rate);
        return new PortInfo(
                name,
                ethernet ? Kind.ETHERNET_RDMA : Kind.FABRIC,
                read(folder + "/state").endsWith("ACTIVE"),
                below.map(PortInfo::rate).orElse(rate),
                physical(card) ? line : null,
                below.map(PortInfo::mtu).orElse(null),
                Proc.read(device + "/fw_ver").filter(text -> !text.isEmpty()).orElse(null),
                card);
    }

    /** A Slingshot adapter is no RDMA device to the kernel, and its interface tells its rate. */
    PortInfo ofSlingshot(String name) {
        String device = sys + "/class/cxi/" + name + "/device";
        Optional<PortInfo> below =
                Proc.list(device + "/net").stream().findFirst().map(this::ofInterface);
        return new PortInfo(
                name,
                Kind.FABRIC,
                below.map(PortInfo::up).orElse(true),
                below.map(PortInfo::rate).orElse(null),
                below.map(PortInfo::lineMbS).orElse(null),
                below.map(PortInfo::mtu).orElse(null),
                null,
                card(device, ""));
    }

    /** Up to FDR, the kernel gives the rate of the signal, with its encoding. */
    private static @Nullable Double dataRate(@Nullable String rate) {
        Matcher gigabits = NUMBER_FIRST.matcher(String.valueOf(rate));
        if (rate == null || !gigabits.matches()) {
            return null;
        }
        double coding = rate.matches(".*X( [SDQ]DR)?\\)") ? 0.8 : rate.endsWith(" FDR)") ? 14.0625 / 14 * 64 / 66 : 1;
        return 125 * coding * Double.parseDouble(gigabits.group(1));
    }

    /** A virtual function has no PCIe link of its own, and gets an unknown part of its port's rate. */
    private static boolean physical(@Nullable Card card) {
        return card != null && card.pcie() != null;
    }

    /** A bond or a VLAN has the rate of what is below it, and is where its first card is. A bridge has neither. */
    private @Nullable Card cardOfInterface(String folder) {
        if (read(folder + "/uevent").lines().noneMatch(line -> line.matches("DEVTYPE=(bond|vlan)"))) {
            return card(folder + "/device", "");
        }
        return Proc.list(folder).stream()
                .filter(name -> name.startsWith("lower_"))
                .findFirst()
                .map(lower -> cardOfInterface(folder + "/" + lower))
                .orElse(null);
    }

    private @Nullable Card card(String link, String board) {
        Path device;
        try {
            device = Path.of(link).toRealPath();
        } catch (IOException none) {
            return null;
        }
        String model = (read(device + "/vendor") + ":" + read(device + "/device")).replace("0x", "");
        boolean emulated = EMULATED.matcher(model).matches();
        int node = Numa.nodeOf(device.toString());
        return new Card(
                String.valueOf(device.getFileName()),
                (model + " " + board).strip(),
                node,
                nearNodes.computeIfAbsent(node, unused -> Numa.near(new Numa(sys).distancesFrom(node))),
                emulated ? null : narrowestLink(device),
                emulated ? null : pcie(device, "max"));
    }

    /** A card behind a PCIe switch has its full link even if the switch's own has lost lanes. */
    private static @Nullable Pcie narrowestLink(Path device) {
        Pcie narrowest = pcie(device, "current");
        for (Path bridge = device.getParent(); narrowest != null && bridge != null; bridge = bridge.getParent()) {
            Pcie now = pcie(bridge, "current");
            Pcie most = pcie(bridge, "max");
            if (now != null && most != null && now.mbS() < Math.min(most.mbS(), narrowest.mbS())) {
                narrowest = now;
            }
        }
        return narrowest;
    }

    /** Without a link, the speed reads "Unknown", and the width 0 or 255. */
    private static @Nullable Pcie pcie(Path device, String which) {
        Matcher speed = NUMBER_FIRST.matcher(read(device + "/" + which + "_link_speed"));
        long lanes = speed.matches() ? Port.number(device + "/" + which + "_link_width") : 0;
        return lanes > 0 && lanes <= 32 ? new Pcie(Double.parseDouble(speed.group(1)), (int) lanes) : null;
    }

    private static String read(String file) {
        return Proc.read(file).orElse("");
    }
}
