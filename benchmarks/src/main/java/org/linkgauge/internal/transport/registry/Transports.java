package org.linkgauge.internal.transport.registry;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.TransportOption;
import org.linkgauge.internal.transport.adapter.MpiTransport;
import org.linkgauge.internal.transport.adapter.NcclTransport;
import org.linkgauge.internal.transport.adapter.OfiTransport;
import org.linkgauge.internal.transport.adapter.PortalsTransport;
import org.linkgauge.internal.transport.adapter.Psm2Transport;
import org.linkgauge.internal.transport.adapter.UcpTransport;
import org.linkgauge.internal.transport.adapter.VerbsTransport;
import org.linkgauge.internal.transport.cuda.CudaTransport;
import org.linkgauge.internal.transport.tcp.TcpTransport;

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
        return operations.stream().allMatch(Operation.SEND::equals) ? Map.of() : Map.of(Transport.ONE_SIDED, "yes");
    }

    /** Why a transport cannot do an operation, if it cannot. */
    public static Optional<String> lack(Transport transport, Operation operation) {
        return operation == Operation.SEND || transport.oneSided()
                ? Optional.empty()
                : Optional.of(transport.name() + " has no one-sided transfers; --operation " + Names.of(operation)
                        + " is for " + String.join(", ", oneSided()));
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
