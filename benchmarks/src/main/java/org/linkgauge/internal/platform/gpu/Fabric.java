package org.linkgauge.internal.platform.gpu;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.platform.host.Proc;

/** Memory with a fabric handle, for NVLink between hosts. JCuda has no such handles, so these calls go through JNA. */
public final class Fabric {
    private static final String CHANNELS = "/dev/nvidia-caps-imex-channels";
    private static final int ALLOCATION_PINNED = 1;
    private static final int HANDLE_FABRIC = 8;
    private static final int ON_DEVICE = 1;
    private static final int ON_HOST_NODE = 3;
    private static final int POOL_PROPERTIES_WORDS = 22;
    private static final int READ_WRITE = 3;
    private static final int RECOMMENDED = 1;

    private Fabric() {}

    /** The IMEX channels that this process may use. Without one the driver refuses fabric memory. */
    public static List<String> channels() {
        return Proc.list(CHANNELS).stream()
                .filter(name -> Files.isReadable(Path.of(CHANNELS, name)))
                .toList();
    }

    static GpuMemory allocate(Gpu gpu, long leastBytes) {
        GpuMemory.requireFeature(gpu, Gpu.Attribute.FABRIC_HANDLES, "fabric memory, which is for multi-node NVLink");
        return allocate(gpu, leastBytes, properties(gpu));
    }

    /** Memory of the host that the GPUs of other hosts can write to, if this machine has such. The host may touch it. */
    public static Optional<GpuMemory> onHost(Gpu gpu, long leastBytes) {
        if (gpu.attribute(Gpu.Attribute.HOST_FABRIC_HANDLES) == 0) {
            return Optional.empty();
        }
        int node = Math.max(0, gpu.attribute(Gpu.Attribute.HOST_NODE));
        GpuMemory memory;
        try {
            memory = allocate(
                    gpu, leastBytes, new int[] {ALLOCATION_PINNED, HANDLE_FABRIC, ON_HOST_NODE, node, 0, 0, 0, 0});
        } catch (RunFailure refused) {
            return Optional.empty();
        }
        int[] access = {ON_HOST_NODE, node, READ_WRITE};
        call("cuMemSetAccess", memory.address(), memory.bytes(), access, 1L);
        return Optional.of(memory.zeroed(gpu));
    }

    /** A stream-ordered pool whose memory has fabric handles. A CUmemPoolProps begins as a CUmemAllocationProp does. */
    static long createPool(Gpu gpu) {
        GpuMemory.requireFeature(gpu, Gpu.Attribute.FABRIC_HANDLES, "fabric memory, which is for multi-node NVLink");
        int[] properties = Arrays.copyOf(
                new int[] {ALLOCATION_PINNED, HANDLE_FABRIC, ON_DEVICE, gpu.device}, POOL_PROPERTIES_WORDS);
        long[] pool = new long[1];
        requireGranted(
                "make a pool of fabric memory (cuMemPoolCreate", Libcuda.call("cuMemPoolCreate", pool, properties));
        return pool[0];
    }

    private static void requireGranted(String attempt, int result) {
        if (result != Driver.SUCCESS) {
            throw new RunFailure("cannot " + attempt + ": " + Libcuda.name(result) + "); it needs a channel in "
                    + CHANNELS + ", and nvidia-imex running");
        }
    }

    private static GpuMemory allocate(Gpu gpu, long leastBytes, int[] properties) {
        long[] page = new long[1];
        call("cuMemGetAllocationGranularity", page, properties, RECOMMENDED);
        long bytes = GpuMemory.requireFree(gpu, leastBytes, page[0]);
        long[] allocation = new long[1];
        requireGranted(
                "allocate " + bytes + " bytes of fabric memory (cuMemCreate",
                Libcuda.call("cuMemCreate", allocation, bytes, properties, 0L));
        return map(gpu, allocation[0], bytes);
    }

    static GpuMemory open(Gpu gpu, byte[] handle, long bytes) {
        long[] allocation = new long[1];
        int result = Libcuda.call("cuMemImportFromShareableHandle", allocation, handle, HANDLE_FABRIC);
        if (result != Driver.SUCCESS) {
            throw new RunFailure("cannot map the peer's fabric memory (cuMemImportFromShareableHandle: "
                    + Libcuda.name(result) + "); both GPUs must be in one clique, use one IMEX channel, and be in"
                    + " one domain of nvidia-imex (nvidia-imex-ctl -N)");
        }
        return map(gpu, allocation[0], bytes);
    }

    /** A CUmemAllocationProp, as eight little-endian words. The seventh has gpuDirectRDMACapable in its second byte. */
    private static int[] properties(Gpu gpu) {
        int rdma = gpu.attribute(Gpu.Attribute.RDMA_WITH_VIRTUAL_MEMORY) != 0 ? 1 << Byte.SIZE : 0;
        return new int[] {ALLOCATION_PINNED, HANDLE_FABRIC, ON_DEVICE, gpu.device, 0, 0, rdma, 0};
    }

    private static GpuMemory map(Gpu gpu, long allocation, long bytes) {
        long[] at = new long[1];
        call("cuMemAddressReserve", at, bytes, 0L, 0L, 0L);
        call("cuMemMap", at[0], bytes, 0L, allocation, 0L);
        int[] access = {ON_DEVICE, gpu.device, READ_WRITE};
        call("cuMemSetAccess", at[0], bytes, access, 1L);
        Supplier<byte[]> exporter = () -> {
            byte[] handle = new byte[Driver.HANDLE_BYTES];
            call("cuMemExportToShareableHandle", handle, allocation, HANDLE_FABRIC, 0L);
            return handle;
        };
        return new GpuMemory(at[0], bytes, exporter, () -> {
            call("cuMemUnmap", at[0], bytes);
            call("cuMemRelease", allocation);
            call("cuMemAddressFree", at[0], bytes);
        });
    }

    private static void call(String function, Object... arguments) {
        Libcuda.check(function, Libcuda.call(function, arguments));
    }
}
