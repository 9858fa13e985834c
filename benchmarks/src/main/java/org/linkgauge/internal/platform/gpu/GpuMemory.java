package org.linkgauge.internal.platform.gpu;

import static java.util.Objects.requireNonNull;

import java.util.OptionalInt;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;

/** An allocation on this rank's GPU, or a peer's that is mapped here. The host must not touch it. */
public final class GpuMemory implements AutoCloseable {
    /** The GPU's page. The driver packs smaller allocations together, and a handle would then expose their neighbours. */
    private static final long PAGE_BYTES = 2 << 20;

    private static final int ATTACH_GLOBAL = 1;
    private static final int LAZY_PEER_ACCESS = 1;
    private static final int DMA_BUF_DESCRIPTOR = 1;

    private final long address;
    private final long bytes;
    private final @Nullable Supplier<byte[]> exporter;
    private final Runnable freeing;

    GpuMemory(long address, long bytes, @Nullable Supplier<byte[]> exporter, Runnable freeing) {
        this.address = address;
        this.bytes = bytes;
        this.exporter = exporter;
        this.freeing = freeing;
    }

    /** Plain device memory, which other processes of the host can map. */
    public static GpuMemory device(Gpu gpu, long leastBytes) {
        long bytes = requireFree(gpu, leastBytes, PAGE_BYTES);
        long[] at = new long[1];
        requireAllocated("cuMemAlloc", bytes, gpu.driver.cuMemAlloc_v2(at, bytes));
        Supplier<byte[]> exporter = () -> {
            byte[] handle = new byte[Driver.HANDLE_BYTES];
            Libcuda.check("cuIpcGetMemHandle", gpu.driver.cuIpcGetMemHandle(handle, at[0]));
            return handle;
        };
        return new GpuMemory(at[0], bytes, exporter, () -> free(gpu, at[0])).zeroed(gpu);
    }

    /** Memory that migrates. The GPU touches it first, so it starts out there. */
    public static GpuMemory managed(Gpu gpu, long leastBytes) {
        requireFeature(gpu, Gpu.Attribute.MANAGED_MEMORY, "managed memory");
        long bytes = requireFree(gpu, leastBytes, PAGE_BYTES);
        long[] at = new long[1];
        requireAllocated("cuMemAllocManaged", bytes, gpu.driver.cuMemAllocManaged(at, bytes, ATTACH_GLOBAL));
        return new GpuMemory(at[0], bytes, null, () -> free(gpu, at[0])).zeroed(gpu);
    }

    /** Memory of the GPU's default stream-ordered pool. */
    public static GpuMemory pooled(Gpu gpu, long leastBytes) {
        requireFeature(gpu, Gpu.Attribute.MEMORY_POOLS, "stream-ordered memory pools");
        long bytes = requireFree(gpu, leastBytes, PAGE_BYTES);
        long[] at = new long[1];
        requireAllocated("cuMemAllocAsync", bytes, gpu.driver.cuMemAllocAsync(at, bytes, gpu.chores().handle));
        return ofPool(gpu, at[0], bytes);
    }

    /** The same from a pool with fabric handles, without which no other host can map it. */
    public static GpuMemory pooledOnFabric(Gpu gpu, long leastBytes) {
        requireFeature(gpu, Gpu.Attribute.MEMORY_POOLS, "stream-ordered memory pools");
        long pool = gpu.fabricPool();
        long bytes = requireFree(gpu, leastBytes, PAGE_BYTES);
        long[] at = new long[1];
        requireAllocated(
                "cuMemAllocFromPoolAsync",
                bytes,
                Libcuda.call("cuMemAllocFromPoolAsync", at, bytes, pool, gpu.chores().handle));
        return ofPool(gpu, at[0], bytes);
    }

    private static GpuMemory ofPool(Gpu gpu, long address, long bytes) {
        Runnable freeing = () -> {
            Libcuda.check("cuMemFreeAsync", gpu.driver.cuMemFreeAsync(address, gpu.chores().handle));
            gpu.chores().finish();
        };
        return new GpuMemory(address, bytes, null, freeing).zeroed(gpu);
    }

    /** Memory that any process in the GPU's NVLink clique can map. */
    public static GpuMemory fabric(Gpu gpu, long leastBytes) {
        return Fabric.allocate(gpu, leastBytes).zeroed(gpu);
    }

    /** Maps what a peer's {@link #handle} names. It must be closed before the peer frees that. */
    public static GpuMemory ofPeer(Gpu gpu, boolean fabric, byte[] handle, long bytes) {
        if (fabric) {
            return Fabric.open(gpu, handle, bytes);
        }
        long[] at = new long[1];
        int result = gpu.driver.cuIpcOpenMemHandle(at, handle, LAZY_PEER_ACCESS);
        if (result != Driver.SUCCESS) {
            throw new RunFailure("cannot map the peer's GPU memory (cuIpcOpenMemHandle: " + Libcuda.name(result)
                    + "); the two GPUs need peer access (nvidia-smi topo -p2p w), and each rank must be allowed to"
                    + " see both (under Slurm, --gpus-per-node and not --gpus-per-task)");
        }
        return new GpuMemory(
                at[0], bytes, null, () -> Libcuda.check("cuIpcCloseMemHandle", gpu.driver.cuIpcCloseMemHandle(at[0])));
    }

    public long address() {
        return address;
    }

    /** What was asked for, rounded up to whole pages. */
    public long bytes() {
        return bytes;
    }

    /** Of device and fabric memory: the 64 bytes by which a peer maps it. */
    public byte[] handle() {
        return requireNonNull(exporter, "this memory has no handle").get();
    }

    /** A new dma-buf of all of it, for an RDMA adapter, if the driver can make one. The caller closes the descriptor. */
    public OptionalInt exportDmaBuf() {
        int[] descriptor = new int[1];
        return Gpu.current().attribute(Gpu.Attribute.DMA_BUF) != 0
                        && Libcuda.call(
                                        "cuMemGetHandleForAddressRange",
                                        descriptor,
                                        address,
                                        bytes,
                                        DMA_BUF_DESCRIPTOR,
                                        0L)
                                == Driver.SUCCESS
                ? OptionalInt.of(descriptor[0])
                : OptionalInt.empty();
    }

    @Override
    public void close() {
        freeing.run();
    }

    static void requireFeature(Gpu gpu, Gpu.Attribute attribute, String feature) {
        if (gpu.attribute(attribute) == 0) {
            throw new RunFailure("GPU " + gpu.ordinal() + " or its driver has no " + feature);
        }
    }

    /** Returns the size in whole pages. Managed memory would be granted beyond what is free, and then page all the time. */
    static long requireFree(Gpu gpu, long leastBytes, long pageBytes) {
        long bytes = (Math.max(1, leastBytes) + pageBytes - 1) / pageBytes * pageBytes;
        long free = gpu.freeBytes();
        if (bytes > free) {
            throw new RunFailure(
                    "it needs " + bytes + " bytes more on GPU " + gpu.ordinal() + ", where " + free + " are free");
        }
        return bytes;
    }

    private static void requireAllocated(String call, long bytes, int result) {
        Libcuda.check("cannot allocate " + bytes + " bytes on the GPU; " + call, result);
    }

    private static void free(Gpu gpu, long address) {
        Libcuda.check("cuMemFree", gpu.driver.cuMemFree_v2(address));
    }

    GpuMemory zeroed(Gpu gpu) {
        Libcuda.check("cuMemsetD8Async", gpu.driver.cuMemsetD8Async(address, (byte) 0, bytes, gpu.chores().handle));
        gpu.chores().finish();
        return this;
    }
}
