package org.linkgauge.internal.transport;

import java.util.List;
import java.util.Map;
import org.linkgauge.internal.link.Carrier;
import org.linkgauge.internal.link.Link;

/** NCCL's sends, receives and collectives, on one communicator of all ranks. Its own variables apply as usual. */
final class NcclTransport extends NativeTransport {
    NcclTransport() {
        super(new Adapter("nccl", "libnccl-dev and cuda-cudart-dev (from NVIDIA; or set CUDA_HOME and NCCL_HOME)"));
    }

    @Override
    public boolean oneSided() {
        return false;
    }

    @Override
    public boolean needsEveryAddress() {
        return true;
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
    public Link open(LinkSetup setup) {
        return adapter.open(
                        List.of("libnccl.so.2"), setup, Map.of(), name -> new Carrier(name, null, GpuOptions.device()))
                .onlyOnGpu();
    }
}
