package org.linkgauge.internal.transport.adapter;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.platform.host.Libc;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.transport.GpuOptions;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.TrafficClasses;

/** NCCL's sends, receives and collectives, on one communicator of all ranks. Its own variables apply as usual. */
public final class NcclTransport extends NativeTransport {
    public NcclTransport() {
        super(
                new Adapter("nccl", "libnccl-dev and cuda-cudart-dev (from NVIDIA; or set CUDA_HOME and NCCL_HOME)"),
                TrafficClasses.CLASS,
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
        setClasses(setup);
        return adapter.open(
                        List.of("libnccl.so.2"), setup, Map.of(), name -> new Carrier(name, null, GpuOptions.device()))
                .onlyOnGpu();
    }

    /** Only NCCL's InfiniBand network has classes, so it is demanded: NCCL then fails rather than take another. */
    private static void setClasses(LinkSetup setup) {
        Map<String, String> variables = new HashMap<>();
        TrafficClasses.number(setup)
                .map(String::valueOf)
                .ifPresent(value -> variables.putAll(Map.of("NCCL_IB_TC", value, "NCCL_IB_FIFO_TC", value)));
        setup.option(TrafficClasses.SERVICE_LEVEL).ifPresent(value -> variables.put("NCCL_IB_SL", value));
        if (!variables.isEmpty()) {
            if (!setup.severalHosts()) {
                throw new RunFailure(
                        "within one host NCCL uses no network, so it cannot set a traffic class or service level; add hosts");
            }
            variables.putAll(Map.of("NCCL_NET", "IB", "NCCL_MNNVL_ENABLE", "0"));
            variables.forEach((name, value) -> Libc.setenv(name, value, 1));
        }
    }
}
