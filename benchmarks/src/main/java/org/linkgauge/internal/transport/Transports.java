package org.linkgauge.internal.transport;

import java.util.List;
import java.util.Map;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.link.Operation;

/** Every transport, by name. */
public final class Transports {
    public static final List<Transport> ALL = List.of(
            new TcpTransport(),
            new MpiTransport(),
            new UcpTransport(),
            new VerbsTransport(),
            new Psm2Transport(),
            new OfiTransport(),
            new PortalsTransport(),
            new CudaTransport(),
            new NcclTransport());

    /** Among a job's options if it will write or read. Libraries want to know as they open, and may then cost more. */
    static final String ONE_SIDED = "one-sided";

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

    /** The options that a job needs for its operations. */
    public static Map<String, String> optionsFor(List<Operation> operations) {
        return operations.stream().allMatch(Operation.SEND::equals) ? Map.of() : Map.of(ONE_SIDED, "yes");
    }

    /** The names of the transports that can write and read. */
    public static List<String> oneSided() {
        return ALL.stream().filter(Transport::oneSided).map(Transport::name).toList();
    }

    /** The names of the transports that take an option. */
    public static List<String> taking(TransportOption option) {
        return ALL.stream()
                .filter(transport -> transport.options().contains(option))
                .map(Transport::name)
                .toList();
    }
}
