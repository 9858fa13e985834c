package org.linkgauge.internal.transport.adapter;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.transport.ChoosesInterfaces;
import org.linkgauge.internal.transport.GpuOptions;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.TransportOption;

/** MPI, through the adapter that was built for the ABI of the MPI in use. */
public final class MpiTransport implements Transport, ChoosesInterfaces {
    public static final TransportOption THREAD_LEVEL = TransportOption.choice(
            "mpi-thread-level",
            "Default: single on Open MPI 4, which takes locks at any other, and else funneled.",
            "single",
            "funneled",
            "serialized",
            "multiple");

    @Override
    public String name() {
        return "mpi";
    }

    @Override
    public List<TransportOption> options() {
        return List.of(THREAD_LEVEL);
    }

    @Override
    public boolean needsMpiLauncher() {
        return true;
    }

    @Override
    public boolean oneSided() {
        return true;
    }

    @Override
    public boolean hasCollectives() {
        return true;
    }

    @Override
    public void requireInstalled(Map<String, String> options) {
        adapter(Mpi.find(options.get(Mpi.OPTION))).requireBuilt();
    }

    @Override
    public Optional<String> avoiding(
            List<String> interfaces, String other, Map<String, String> options, Predicate<String> isSet) {
        String ucx = "--env UCX_NET_DEVICES=" + other;
        if (Mpi.find(options.get(Mpi.OPTION)).abi() == Mpi.Abi.OPENMPI) {
            return Stream.of("OMPI_MCA_btl_tcp_if_exclude", "OMPI_MCA_btl_tcp_if_include")
                            .anyMatch(isSet)
                    ? Optional.empty()
                    : Optional.of("--env OMPI_MCA_btl_tcp_if_exclude=lo," + String.join(",", interfaces)
                            + ", or on UCX with " + ucx);
        }
        return Stream.of("UCX_NET_DEVICES", "FI_TCP_IFACE").anyMatch(isSet)
                ? Optional.empty()
                : Optional.of(ucx + ", or on libfabric with --env FI_TCP_IFACE=" + other);
    }

    @Override
    public Link open(LinkSetup setup) {
        Mpi mpi = Mpi.find(setup.options().get(Mpi.OPTION));
        Path cray = mpi.crayPrefix();
        Map<String, String> options = cray == null
                ? Map.of()
                : new CrayMpich(cray).prepare(setup.options().containsKey(GpuOptions.MEMORY), System.getenv());
        return adapter(mpi)
                .open(mpi.libraries(), setup, options, description -> carrier(description, System.getenv()))
                .withFacts()
                .withArena();
    }

    private static Adapter adapter(Mpi mpi) {
        return new Adapter(Names.of(mpi.abi()), mpi.abi().packages());
    }

    /** The protocol is the window of a one-sided transfer, and then Open MPI's components or MPICH's device. */
    static Carrier carrier(String description, Map<String, String> environment) {
        String library = description
                .lines()
                .findFirst()
                .orElse("")
                .replaceFirst(",.*|^MPI VERSION\\s*:", "")
                .replaceFirst(" Version:\\s*| v(?=\\d)| version ", " ");
        String protocol = Stream.of(
                        values(description, "Window"),
                        values(description, "Component"),
                        values(description, "MPICH Device").map(device -> chosen(device, environment)))
                .flatMap(names -> names)
                .collect(Collectors.joining("+"));
        return new Carrier(library.strip(), protocol.isEmpty() ? null : protocol, null);
    }

    private static Stream<String> values(String description, String name) {
        return description
                .lines()
                .filter(line -> line.startsWith(name + ":"))
                .map(line -> line.substring(name.length() + 1).strip());
    }

    /** A build with several network modules, as {@code ch4:ucx ofi}, takes the first unless a variable names another. */
    private static String chosen(String device, Map<String, String> environment) {
        String[] words = device.split("[:, ]", -1);
        if (words.length < 3 || !words[0].equals("ch4")) {
            return device;
        }
        return "ch4:"
                + Stream.of("MPIR_CVAR_", "MPIR_PARAM_", "MPICH_")
                        .flatMap(prefix -> Stream.ofNullable(environment.get(prefix + "CH4_NETMOD")))
                        .findFirst()
                        .filter(name -> !name.isEmpty())
                        .orElse(words[1])
                        .toLowerCase(Locale.ROOT);
    }
}
