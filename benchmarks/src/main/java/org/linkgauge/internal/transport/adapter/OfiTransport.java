package org.linkgauge.internal.transport.adapter;

import java.net.NetworkInterface;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.platform.host.Network;
import org.linkgauge.internal.transport.Devices;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.TrafficClasses;
import org.linkgauge.internal.transport.TransportOption;

/** libfabric's tagged messages on reliable datagram endpoints. Its own variables, such as FI_PROVIDER, apply as usual. */
public final class OfiTransport extends NativeTransport {
    private static final TransportOption PROVIDER = TransportOption.text(
            "provider", "NAME", "libfabric provider, as cxi, efa, opx, verbs, shm or tcp. Default: libfabric's first.");

    public OfiTransport() {
        super(new Adapter("ofi", "libfabric-dev"), PROVIDER, Devices.DEVICE, Devices.INTERFACE, TrafficClasses.CLASS);
    }

    @Override
    public Link open(LinkSetup setup) {
        Map<String, String> options = new HashMap<>();
        setup.option(Devices.DEVICE)
                .map(asked -> domain(asked, setup))
                .or(() -> Devices.networkInterface(setup).map(NetworkInterface::getName))
                .ifPresent(domain -> options.put("domain", domain));
        Network.owner(Network.parse(setup.address())).ifPresent(name -> options.put("usual-domain", name));
        if (setup.severalHosts()) {
            options.put("several-hosts", "yes");
        }
        return adapter.open(setup, options);
    }

    /** Not every device of libfabric's is an RDMA device to the kernel (Slingshot's are not), so a name goes unchecked. */
    private static String domain(String asked, LinkSetup setup) {
        return asked.equalsIgnoreCase("auto")
                ? Devices.rdmaPort(asked, setup).device()
                : Devices.choose(asked, setup, List.of(), name -> -1);
    }
}
