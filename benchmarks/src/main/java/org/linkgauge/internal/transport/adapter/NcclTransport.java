package org.linkgauge.internal.transport.adapter;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.platform.host.Libc;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.transport.GpuOptions;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.NcclVariables;
import org.linkgauge.internal.transport.TrafficClasses;

/** NCCL's sends, receives and collectives, on one communicator of all ranks. Its own variables apply as usual. */
public final class NcclTransport extends NativeTransport {
    /** Unless the user has a profiler, the adapter is one, and so hears which algorithm NCCL chooses. */
    private static final String PROFILER = "NCCL_PROFILER_PLUGIN";

    public NcclTransport() {
        super(
                new Adapter("nccl", "libnccl-dev and cuda-cudart-dev (from NVIDIA; or set CUDA_HOME and NCCL_HOME)"),
                TrafficClasses.CLASS,
                TrafficClasses.CONTROL_CLASS,
                TrafficClasses.SERVICE_LEVEL);
    }

    @Override
    public boolean oneSided() {
        return false;
    }

    @Override
    public boolean needsEveryAddress() {
        return true;
    }

    /** Its one stream runs them in turn. */
    @Override
    public boolean overlapsExchanges() {
        return false;
    }

    @Override
    public boolean needsGpu() {
        return true;
    }

    @Override
    public boolean hasCollectives() {
        return true;
    }

    @Override
    public Optional<String> lackOf(PatternInfo collective) {
        return collective.traffic() == PatternInfo.Traffic.BARRIER
                ? Optional.of("NCCL has no barrier; it is for mpi")
                : Optional.empty();
    }

    @Override
    public Link open(LinkSetup setup) {
        NcclVariables variables = NcclVariables.ofThisProcess();
        variables.forClasses(setup).forEach((name, value) -> Libc.setenv(name, value, 1));
        if (variables.get(PROFILER).isEmpty()) {
            Libc.setenv(PROFILER, Installation.nativeLibrary(name()).toString(), 1);
        }
        Link link = adapter.open(List.of("libnccl.so.2"), setup, Map.of(), NcclTransport::carrier)
                .onlyOnGpu()
                .withFacts();
        NcclVariables.requireControlClass(setup, link.carrier(0).library());
        return link;
    }

    /** The adapter writes the library, a fact, and for a collective the algorithm and protocol if it has heard them. */
    private static Carrier carrier(String description) {
        List<String> lines = description.lines().toList();
        return new Carrier(lines.get(0), lines.size() > 2 ? lines.get(2) : null, GpuOptions.device());
    }
}
