package org.linkgauge.internal.transport.registry;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.UsageException;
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
import org.linkgauge.internal.transport.plugin.PluginTransport;
import org.linkgauge.internal.transport.tcp.TcpTransport;
import org.linkgauge.spi.TransportProvider;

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

    /** By name. They stay for the life of the process, as their classes do. */
    private static final Map<String, Transport> OF_USERS = new ConcurrentSkipListMap<>();

    private static final Set<String> SEARCHED = ConcurrentHashMap.newKeySet();

    private Transports() {}

    /** Makes the transports on a class path known by name. Returns it in a form that is valid in any working directory. */
    public static String load(String classPath) {
        List<Path> entries = Stream.of(classPath.split("[:,]"))
                .filter(entry -> !entry.isEmpty())
                .map(entry -> Path.of(entry).toAbsolutePath().normalize())
                .toList();
        String absolute = entries.stream().map(Path::toString).collect(Collectors.joining(":"));
        if (!SEARCHED.contains(absolute)) {
            List<Transport> found = PluginTransport.find(entries);
            if (found.isEmpty() && !entries.isEmpty()) {
                throw new UsageException(absolute + " holds no transport; a jar names its own in META-INF/services/"
                        + TransportProvider.class.getName());
            }
            Set<String> names = ALL.stream().map(Transport::name).collect(Collectors.toCollection(HashSet::new));
            for (Transport transport : found) {
                if (!names.add(transport.name())) {
                    throw new UsageException(
                            transport.foreignCode().orElseThrow() + " has the name of another; rename it");
                }
                OF_USERS.put(transport.name(), transport);
            }
            SEARCHED.add(absolute);
        }
        return absolute;
    }

    public static Transport named(String name) {
        if (!OF_USERS.containsKey(name)
                && ALL.stream().noneMatch(transport -> transport.name().equals(name))) {
            load("");
        }
        return Names.choose("transport", name, known(), Transport::name);
    }

    /** The built-in transports, and the users' that were loaded. */
    public static List<Transport> known() {
        return Stream.concat(ALL.stream(), OF_USERS.values().stream()).toList();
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
