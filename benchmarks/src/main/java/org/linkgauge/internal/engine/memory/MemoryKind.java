package org.linkgauge.internal.engine.memory;

import java.util.List;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.host.Host;

/** Where a buffer lives. All but {@link #HOST} need the rank's GPU to be open. */
public enum MemoryKind {
    HOST,
    /** Pages of the host that are locked and known to CUDA. */
    PINNED,
    /** Migrates between host and GPU on demand. */
    MANAGED,
    DEVICE,
    /** Device memory from the stream-ordered pool. */
    ASYNC,
    /** Device memory that other hosts can map over NVLink. */
    FABRIC,
    /** Device memory from a stream-ordered pool with fabric handles. */
    ASYNC_FABRIC;

    public static MemoryKind parse(String name) {
        return Names.choose("memory kind", name, List.of(values()), Names::of);
    }

    /** Whether only a library that knows CUDA may be given it. */
    public boolean onGpu() {
        return this != HOST && this != PINNED;
    }

    /** Allocates a buffer of zeros. Pages of the host are near the calling thread's core. */
    public Buffer allocate(long bytes) {
        return onGpu() ? new GpuBuffer(this, bytes) : new HostBuffer(this, bytes);
    }

    /** How much of this memory all ranks of the machine, or of this rank's GPU, can have together. */
    public long availableBytes() {
        return onGpu() ? Gpu.current().freeBytes() : Host.availableBytes();
    }
}
