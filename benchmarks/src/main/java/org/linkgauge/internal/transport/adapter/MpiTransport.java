package org.linkgauge.internal.transport.adapter;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.TransportOption;

/** MPI, through the adapter that was built for the ABI of the MPI in use. */
public final class MpiTransport implements Transport {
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
    public Link open(LinkSetup setup) {
        Mpi mpi = Mpi.find(setup.options().get(Mpi.OPTION));
        return adapter(mpi)
                .open(
                        mpi.libraries(),
                        setup,
                        Map.of(),
                        version -> carrier(version, Proc.read("/proc/self/maps").orElse("")))
                .withFacts();
    }

    private static Adapter adapter(Mpi mpi) {
        return new Adapter(Names.of(mpi.abi()), mpi.abi().packages());
    }

    /** MPI has no call that names its path. MPICH's version names its device, and Open MPI unloads unused plug-ins. */
    static Carrier carrier(String version, String memoryMap) {
        String library = version.lines()
                .findFirst()
                .orElse("")
                .replaceFirst(",.*", "")
                .replaceFirst(" Version:\\s*| v(?=\\d)", " ");
        String protocol = version.lines()
                .filter(line -> line.startsWith("MPICH Device:"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElseGet(() -> memoryMap
                        .lines()
                        .filter(line -> line.contains("/mca_pml_") || line.contains("/mca_mtl_"))
                        .map(line -> line.substring(line.lastIndexOf("/mca_") + "/mca_pml_".length())
                                .replace(".so", ""))
                        .filter(name -> !name.equals("monitoring") && !name.equals("v"))
                        .distinct()
                        .sorted()
                        .collect(Collectors.joining("+")));
        return new Carrier(library.strip(), protocol.isEmpty() ? null : protocol, null);
    }
}
