package org.linkgauge.internal.transport.adapter;

import java.net.NetworkInterface;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.platform.host.Network;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.transport.Devices;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.TrafficClasses;
import org.linkgauge.internal.transport.TransportOption;

/** libfabric's tagged messages on reliable datagram endpoints. Its own variables, such as FI_PROVIDER, apply as usual. */
public final class OfiTransport extends NativeTransport {
    private static final TransportOption PROVIDER = TransportOption.text(
            "provider", "NAME", "libfabric provider, as cxi, efa, opx, verbs, shm or tcp. Default: libfabric's first.");
    private static final Path SLINGSHOT = Path.of("/sys/class/cxi");

    public OfiTransport() {
        super(new Adapter("ofi", "libfabric-dev"), PROVIDER, Devices.DEVICE, Devices.INTERFACE, TrafficClasses.CLASS);
    }

    @Override
    public Link open(LinkSetup setup) {
        return adapter.open(setup, domains(setup, SLINGSHOT));
    }

    /** What the adapter needs to choose among libfabric's offers. {@code slingshot} lists Slingshot's devices. */
    static Map<String, String> domains(LinkSetup setup, Path slingshot) {
        Map<String, String> options = new HashMap<>();
        setup.option(Devices.DEVICE)
                .map(asked -> domain(asked, setup, slingshot))
                .or(() -> Devices.networkInterface(setup).map(NetworkInterface::getName))
                .ifPresentOrElse(
                        domain -> options.put("domain", domain),
                        () -> nearest(setup, slingshot).ifPresent(domain -> options.put("near-domain", domain)));
        Network.owner(Network.parse(setup.address())).ifPresent(name -> options.put("usual-domain", name));
        if (setup.severalHosts()) {
            options.put("several-hosts", "yes");
        }
        return options;
    }

    private static Optional<String> nearest(LinkSetup setup, Path slingshot) {
        try {
            return Optional.of(domain("auto", setup, slingshot));
        } catch (RunFailure noActiveAdapter) {
            return Optional.empty();
        }
    }

    /** Slingshot's devices are no RDMA devices to the kernel, so a name goes unchecked, and auto looks there first. */
    private static String domain(String asked, LinkSetup setup, Path slingshot) {
        List<String> ofCxi =
                setup.option(PROVIDER).orElse("cxi").equals("cxi") ? Proc.list(slingshot.toString()) : List.of();
        if (asked.equalsIgnoreCase("auto") && ofCxi.isEmpty()) {
            return Devices.rdmaPort(asked, setup).device();
        }
        return Devices.choose(
                asked,
                setup,
                ofCxi,
                name -> Proc.read(slingshot + "/" + name + "/device/numa_node")
                        .map(Integer::valueOf)
                        .orElse(-1));
    }
}
