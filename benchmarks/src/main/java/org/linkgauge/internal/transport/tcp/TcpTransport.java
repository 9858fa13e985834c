package org.linkgauge.internal.transport.tcp;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.platform.host.Network;
import org.linkgauge.internal.transport.Devices;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.TrafficClasses;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.TransportOption;

/** TCP through the JDK's own sockets. It needs no native code. */
public final class TcpTransport implements Transport {
    static final TransportOption WAIT =
            TransportOption.choice("wait", "Whether a rank polls its socket (the default) or sleeps.", "spin", "block");
    public static final TransportOption IP =
            TransportOption.choice("ip", "IP version. Default: that of the control channel, or IPv4.", "4", "6");
    static final TransportOption PORT = TransportOption.number(
            "port", "Data port of a host's first rank; the others follow it. Default: any free one.", 1, 65_535);

    @Override
    public String name() {
        return "tcp";
    }

    @Override
    public List<TransportOption> options() {
        return List.of(Devices.INTERFACE, WAIT, IP, PORT, TrafficClasses.CLASS);
    }

    @Override
    public Link open(LinkSetup setup) {
        InetAddress address = address(setup);
        int port = setup.option(PORT)
                .map(first -> Integer.parseInt(first) + setup.localRank())
                .orElse(0);
        return new TcpLink(
                new TcpConnector(setup, address, port),
                setup.option(WAIT).orElse("spin").equals("block"));
    }

    /** The address of this rank that its options choose. */
    public static InetAddress address(LinkSetup setup) {
        InetAddress address = chosen(setup);
        if (setup.severalHosts() && address.isLoopbackAddress()) {
            throw new RunFailure("its address would be " + Network.literal(address)
                    + ", a loopback address that other hosts cannot reach; name another interface with --interface");
        }
        return address;
    }

    private static InetAddress chosen(LinkSetup setup) {
        InetAddress reachable = Network.parse(setup.address());
        Optional<String> version = setup.option(IP);
        Predicate<InetAddress> suits =
                address -> version.map(versionOf(address)::equals).orElse(true);
        Optional<NetworkInterface> chosen = Devices.networkInterface(setup);
        if (chosen.isEmpty() && suits.test(reachable)) {
            return reachable;
        }
        String name = chosen.map(NetworkInterface::getName)
                .or(() -> Network.owner(reachable))
                .orElse("");
        return Network.interfaces().stream()
                .filter(device -> device.getName().equals(name))
                .flatMap(device -> Network.addresses(device).stream())
                .filter(suits)
                .findFirst()
                .orElseThrow(() -> new RunFailure("the interface " + name + " has no IP"
                        + version.map(v -> "v" + v).orElse("")
                        + " address that a peer could use; change --interface or --ip"));
    }

    static String versionOf(InetAddress address) {
        return address instanceof Inet4Address ? "4" : "6";
    }
}
