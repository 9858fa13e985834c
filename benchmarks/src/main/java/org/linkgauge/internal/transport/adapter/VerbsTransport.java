package org.linkgauge.internal.transport.adapter;

import java.util.HashMap;
import java.util.Map;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.transport.Devices;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.RdmaPort;
import org.linkgauge.internal.transport.TrafficClasses;
import org.linkgauge.internal.transport.TransportOption;

/** Reliable connections on InfiniBand and RoCE. */
public final class VerbsTransport extends NativeTransport {
    private static final TransportOption GID_INDEX = TransportOption.number(
            "gid-index",
            "The port's address to send from. Default on RoCE: version 2, and IPv4 if there is one.",
            0,
            255);
    private static final TransportOption MTU = TransportOption.choice(
            "mtu", "Bytes in a packet. Default: the most that both ports allow.", "256", "512", "1024", "2048", "4096");
    private static final TransportOption INLINE = TransportOption.number(
            "inline", "Longest message to send inline. Default: 220 bytes, or less if the device has less.", 0, 65_536);

    public VerbsTransport() {
        super(
                new Adapter("verbs", "libibverbs-dev ibverbs-providers"),
                Devices.DEVICE,
                GID_INDEX,
                MTU,
                INLINE,
                TrafficClasses.SERVICE_LEVEL,
                TrafficClasses.CLASS);
    }

    @Override
    public Link open(LinkSetup setup) {
        RdmaPort port = Devices.rdmaPort(setup).orElseGet(() -> Devices.rdmaPort("auto", setup));
        Map<String, String> options = new HashMap<>(Map.of("device", port.device(), "device-port", port.number()));
        TrafficClasses.number(setup).ifPresent(value -> options.put(TrafficClasses.CLASS.name(), value.toString()));
        setup.option(GID_INDEX).ifPresent(port::requireGid);
        if (setup.option(GID_INDEX).isEmpty() && port.isEthernet()) {
            options.put(GID_INDEX.name(), port.bestGid());
        }
        return adapter.open(setup, options).withDmaBuf();
    }
}
