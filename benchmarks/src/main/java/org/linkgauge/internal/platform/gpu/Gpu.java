package org.linkgauge.internal.platform.gpu;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.platform.host.Proc;

/**
 * The GPU of this process, and its primary context, which MPI, UCX and NCCL then find current. It is opened before the
 * transport and closed after it.
 */
public final class Gpu implements AutoCloseable {

    private static @Nullable Gpu current;

    final Driver driver;
    final int device;
    private final int ordinal;
    private final int visible;
    private final long context;
    private final GpuStream chores;
    private final Nvml nvml;
    private long fabricPool;

    /** The values of CUdevice_attribute that we ask for. */
    enum Attribute {
        PCI_BUS_ID(33),
        PCI_DEVICE_ID(34),
        PCI_DOMAIN_ID(50),
        MANAGED_MEMORY(83),
        RDMA_WITH_VIRTUAL_MEMORY(110),
        MEMORY_POOLS(115),
        DMA_BUF(124),
        FABRIC_HANDLES(128),
        HOST_NODE(134),
        HOST_FABRIC_HANDLES(143);

        private final int code;

        Attribute(int code) {
            this.code = code;
        }
    }

    private Gpu(@Nullable Integer asked, int localRank) {
        driver = Libcuda.bind();
        visible = countDevices(driver);
        ordinal = choose(asked, localRank, visible);
        int[] chosen = new int[1];
        Libcuda.check("cuDeviceGet", driver.cuDeviceGet(chosen, ordinal));
        device = chosen[0];
        long[] retained = new long[1];
        int result = driver.cuDevicePrimaryCtxRetain(retained, device);
        if (result != Driver.SUCCESS) {
            throw new RunFailure("cannot use GPU " + ordinal + " (" + Libcuda.name(result)
                    + "); another process may hold it in exclusive mode, or have all its memory");
        }
        context = retained[0];
        enter();
        chores = new GpuStream(driver);
        nvml = new Nvml(busId());
    }

    /** Takes the GPU asked for, or else one by the local rank. Both count within CUDA_VISIBLE_DEVICES. */
    public static Gpu open(@Nullable Integer asked, int localRank) {
        Gpu opened = new Gpu(asked, localRank);
        current = opened;
        return opened;
    }

    public static Gpu current() {
        return requireNonNull(current, "no GPU is open");
    }

    /** A rank that Slurm has given one GPU sees it as number 0, whatever its local rank. */
    static int choose(@Nullable Integer asked, int localRank, int visible) {
        if (asked != null && asked >= visible) {
            throw new RunFailure("there is no GPU " + asked + ": this rank sees " + visible + ", numbered from 0"
                    + visibility() + "; change --gpu");
        }
        return asked != null ? asked : localRank % visible;
    }

    /** Makes the context current on the calling thread. */
    public void enter() {
        Libcuda.check("cuCtxSetCurrent", driver.cuCtxSetCurrent(context));
    }

    public int ordinal() {
        return ordinal;
    }

    /** As nvidia-smi writes it. Unlike the number, it is the same in every process. */
    public String uuid() {
        byte[] bytes = new byte[16];
        Libcuda.check("cuDeviceGetUuid", driver.cuDeviceGetUuid(bytes, device));
        return "GPU-" + uuid(bytes);
    }

    static String uuid(byte[] bytes) {
        ByteBuffer halves = ByteBuffer.wrap(bytes);
        return new UUID(halves.getLong(), halves.getLong()).toString();
    }

    /** Its address on the PCI bus, as sysfs writes it. */
    public String busId() {
        return String.format(
                Locale.ROOT,
                "%04x:%02x:%02x.0",
                attribute(Attribute.PCI_DOMAIN_ID),
                attribute(Attribute.PCI_BUS_ID),
                attribute(Attribute.PCI_DEVICE_ID));
    }

    /** The newest CUDA that the driver can run, as "13.0". */
    public String cudaVersion() {
        int[] version = new int[1];
        Libcuda.check("cuDriverGetVersion", driver.cuDriverGetVersion(version));
        return version[0] / 1000 + "." + version[0] % 1000 / 10;
    }

    public long freeBytes() {
        long[] free = new long[1];
        Libcuda.check("cuMemGetInfo", driver.cuMemGetInfo_v2(free, new long[1]));
        return free[0];
    }

    /** Its provenance. */
    public Map<String, String> facts() {
        Map<String, String> facts = new TreeMap<>(nvml.facts());
        facts.put("gpu_index", Integer.toString(ordinal));
        facts.put("gpu_visible", Integer.toString(visible));
        facts.put("gpu_uuid", uuid());
        facts.put("gpu_bus_id", busId());
        facts.put("gpu_cuda", cudaVersion());
        facts.put("gpu_binding", driver.binding());
        Proc.read("/sys/bus/pci/devices/" + busId() + "/numa_node").ifPresent(node -> facts.put("gpu_numa_node", node));
        return facts;
    }

    /** A count of the bytes that have reached it over NVLink, for any process, if NVML has one. */
    public OptionalLong nvLinkBytes() {
        return nvml.receivedBytes();
    }

    /** A stream of its own for the caller, who closes it. */
    public GpuStream newStream() {
        return new GpuStream(driver);
    }

    /** Copies between any two kinds of memory, and returns when the data is there. */
    public void copyNow(long to, long from, long bytes) {
        chores.copy(to, from, bytes);
        chores.finish();
    }

    /** Locks pages of the host, so that the GPU can reach them by itself. */
    public void pin(long address, long bytes) {
        int result = driver.cuMemHostRegister_v2(address, bytes, 0);
        if (result != Driver.SUCCESS) {
            throw new RunFailure("cannot pin " + bytes + " bytes (" + Libcuda.name(result)
                    + "); check the free memory, and the locked-memory limit (ulimit -l)");
        }
    }

    public void unpin(long address) {
        Libcuda.check("cuMemHostUnregister", driver.cuMemHostUnregister(address));
    }

    /** Gives up our share of the context, and resets nothing. */
    @Override
    public void close() {
        current = null;
        nvml.close();
        if (fabricPool != 0) {
            Libcuda.check("cuMemPoolDestroy", Libcuda.call("cuMemPoolDestroy", fabricPool));
        }
        chores.close();
        Libcuda.check("cuDevicePrimaryCtxRelease", driver.cuDevicePrimaryCtxRelease_v2(device));
    }

    long fabricPool() {
        if (fabricPool == 0) {
            fabricPool = Fabric.createPool(this);
        }
        return fabricPool;
    }

    GpuStream chores() {
        return chores;
    }

    /** A driver refuses an attribute that is newer than itself, and then lacks the feature too. */
    int attribute(Attribute attribute) {
        int[] value = new int[1];
        return driver.cuDeviceGetAttribute(value, attribute.code, device) == Driver.SUCCESS ? value[0] : 0;
    }

    private static int countDevices(Driver driver) {
        int[] count = new int[1];
        int result = driver.cuInit(0);
        result = result == Driver.SUCCESS ? driver.cuDeviceGetCount(count) : result;
        if (result != Driver.SUCCESS && result != Driver.ERROR_NO_DEVICE) {
            throw new RunFailure("a GPU is needed, and NVIDIA's driver does not start (" + Libcuda.name(result)
                    + "); see whether nvidia-smi works on that host");
        }
        if (count[0] == 0) {
            throw new RunFailure("a GPU is needed, and this rank sees none" + visibility()
                    + "; under Slurm, ask for some with --gpus-per-node");
        }
        return count[0];
    }

    private static String visibility() {
        String devices = System.getenv("CUDA_VISIBLE_DEVICES");
        return devices == null ? "" : " (CUDA_VISIBLE_DEVICES is '" + devices + "')";
    }
}
