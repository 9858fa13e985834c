package org.linkgauge.internal.transport.cuda;

import java.util.List;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.TransportOption;

/** Copies from GPU to GPU: by CUDA IPC on one host, and by fabric handles between hosts. It needs only the driver. */
public final class CudaTransport implements Transport {
    @Override
    public String name() {
        return "cuda";
    }

    @Override
    public List<TransportOption> options() {
        return List.of();
    }

    @Override
    public boolean needsGpu() {
        return true;
    }

    @Override
    public Link open(LinkSetup setup) {
        if (setup.severalHosts()) {
            try {
                MemoryKind.FABRIC.allocate(0).close();
            } catch (RunFailure e) {
                throw new RunFailure(
                        "cuda between hosts needs multi-node NVLink, but " + e.getMessage()
                                + "; on another network use nccl, mpi or ucp",
                        e);
            }
        }
        return new CudaLink(setup.severalHosts());
    }
}
