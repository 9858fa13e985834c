package org.linkgauge.internal.transport;

import java.util.List;
import org.linkgauge.internal.common.Names;

/** Every transport, by name. */
public final class Transports {
    public static final List<Transport> ALL = List.of(new TcpTransport(), new MpiTransport(), new UcpTransport());

    private Transports() {}

    public static Transport named(String name) {
        return Names.choose("transport", name, ALL, Transport::name);
    }

    /** The options of all transports. Several may share one. */
    public static List<TransportOption> options() {
        return ALL.stream()
                .flatMap(transport -> transport.options().stream())
                .distinct()
                .toList();
    }

    /** The names of the transports that take an option. */
    public static List<String> taking(TransportOption option) {
        return ALL.stream()
                .filter(transport -> transport.options().contains(option))
                .map(Transport::name)
                .toList();
    }
}
