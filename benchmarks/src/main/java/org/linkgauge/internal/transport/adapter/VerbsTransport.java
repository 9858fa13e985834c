package org.linkgauge.internal.transport.adapter;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.linkgauge.internal.common.UsageException;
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
    private static final TransportOption PARTITION_KEY = new TransportOption(
            "partition-key",
            "0xKEY",
            "InfiniBand partition, as 0x8005. Default: the first of which the port is a full member.",
            VerbsTransport::partitionKey);

    public VerbsTransport() {
        super(
                new Adapter("verbs", "libibverbs-dev ibverbs-providers"),
                Devices.DEVICE,
                GID_INDEX,
                MTU,
                INLINE,
                PARTITION_KEY,
                TrafficClasses.SERVICE_LEVEL,
                TrafficClasses.CLASS);
    }

    /** The highest bit tells a port's membership, and is no part of the partition's number. */
    static String partitionKey(String text) {
        String key = text.strip().toLowerCase(Locale.ROOT);
        int partition = key.matches("0x[0-9a-f]{1,4}") ? Integer.parseInt(key.substring(2), 16) & 0x7fff : 0;
        if (partition == 0) {
            throw new UsageException(
                    "'" + text + "' is no partition key; give one in hexadecimal, such as 0x8005, and not an index");
        }
        return String.format(Locale.ROOT, "0x%04x", partition);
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
        return adapter.open(setup, options).withDmaBuf().refusingEarlyMessages();
    }
}
