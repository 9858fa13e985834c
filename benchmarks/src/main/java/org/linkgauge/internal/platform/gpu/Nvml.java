package org.linkgauge.internal.platform.gpu;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What NVIDIA's management library tells of a GPU. A fact that it cannot give is left out. */
final class Nvml {
    private static final String FILE = "libnvidia-ml.so.1";
    private static final int SUCCESS = 0;
    private static final int TEXT_BYTES = 96;

    /** Beyond NVML_NVLINK_MAX_LINKS of any header so far. A link that does not exist is refused. */
    private static final int MOST_LINKS = 64;

    /** nvmlGpuFabricInfo_v2_t is a version word, the older nvmlGpuFabricInfo_t, and a health mask. */
    private static final int FABRIC_V2_BYTES = 36;

    private static final List<String> FABRIC_STATES =
            List.of("not supported", "not started", "in progress", "completed");

    /** The faults in the health mask, each in two bits that are 1 if it is present. */
    private static final List<String> HEALTH_FAULTS = List.of(
            "degraded bandwidth", "a route in recovery", "an unhealthy route", "recovery from an access time-out");

    /** The fields NVLINK_THROUGHPUT_DATA_RX, and NVLINK_COUNT_RCV_BYTES, which is for NVLink 5. */
    private static final int RECEIVED_KIB = 139;

    private static final int RECEIVED_BYTES = 204;
    private static final int ALL_LINKS = -1;

    /** Of an nvmlFieldValue_t. */
    private static final int FIELD_BYTES = 40;

    private final @Nullable NativeLibrary library = load();
    private final long[] device = new long[1];
    private final Map<String, String> facts = new TreeMap<>();
    private final boolean started;
    private final boolean found;
    private int links;

    /** By its place on the bus: NVML's numbers take no notice of CUDA_VISIBLE_DEVICES, and a MIG instance has its own UUID. */
    Nvml(String busId) {
        started = call("nvmlInit_v2");
        found = started && call("nvmlDeviceGetHandleByPciBusId_v2", busId, device);
        if (found) {
            readNames();
            readPcie();
            readNvLinks();
            readFabric();
            readIdleGpus();
        } else {
            facts.put(
                    "gpu_nvml",
                    library == null ? FILE + " is missing" : started ? "does not know this GPU" : "does not start");
        }
    }

    Map<String, String> facts() {
        return facts;
    }

    OptionalLong receivedBytes() {
        if (!found || links == 0) {
            return OptionalLong.empty();
        }
        OptionalLong kib = sum(RECEIVED_KIB, ALL_LINKS);
        return kib.isPresent()
                ? OptionalLong.of(kib.getAsLong() << 10)
                : sum(RECEIVED_BYTES, IntStream.range(0, links).toArray());
    }

    void close() {
        if (started) {
            call("nvmlShutdown");
        }
    }

    private static @Nullable NativeLibrary load() {
        try {
            return NativeLibrary.getInstance(FILE);
        } catch (UnsatisfiedLinkError missing) {
            return null;
        }
    }

    /** Of a counter over those links that have it. A field ends with the result of reading it, and its value. */
    private OptionalLong sum(int field, int... scopes) {
        ByteBuffer fields = ByteBuffer.allocate(scopes.length * FIELD_BYTES).order(ByteOrder.nativeOrder());
        for (int i = 0; i < scopes.length; i++) {
            fields.putInt(i * FIELD_BYTES, field).putInt(i * FIELD_BYTES + Integer.BYTES, scopes[i]);
        }
        int read = call("nvmlDeviceGetFieldValues", device[0], scopes.length, fields.array()) ? scopes.length : 0;
        return IntStream.rangeClosed(1, read)
                .map(count -> count * FIELD_BYTES - Long.BYTES)
                .filter(value -> fields.getInt(value - Integer.BYTES) == SUCCESS)
                .mapToLong(fields::getLong)
                .reduce(Long::sum);
    }

    /** By the numbers of nvidia-smi. Another rank of the job may be about to take one of them. */
    private void readIdleGpus() {
        int[] own = new int[1];
        int[] count = new int[1];
        if (call("nvmlDeviceGetIndex", device[0], own) && call("nvmlDeviceGetCount_v2", count)) {
            facts.put("gpu_host_index", Integer.toString(own[0]));
            facts.put(
                    "gpu_idle",
                    IntStream.range(0, count[0])
                            .filter(index -> index != own[0] && isIdle(index))
                            .mapToObj(Integer::toString)
                            .collect(Collectors.joining(",")));
        }
    }

    /** A list of no processes has room only for those of an idle GPU. */
    private boolean isIdle(int index) {
        long[] other = new long[1];
        return call("nvmlDeviceGetHandleByIndex_v2", index, other)
                && call("nvmlDeviceGetComputeRunningProcesses_v3", other[0], new int[1], 0L);
    }

    private void readNames() {
        byte[] text = new byte[TEXT_BYTES];
        if (call("nvmlDeviceGetName", device[0], text, text.length)) {
            facts.put("gpu_model", Native.toString(text));
        }
        if (call("nvmlSystemGetDriverVersion", text, text.length)) {
            facts.put("gpu_driver", Native.toString(text));
        }
    }

    private void readPcie() {
        Map.of("gpu_pcie", "nvmlDeviceGetCurrPcieLink", "gpu_pcie_max", "nvmlDeviceGetMaxPcieLink")
                .forEach((fact, function) -> {
                    int[] generation = new int[1];
                    int[] width = new int[1];
                    if (call(function + "Generation", device[0], generation)
                            && call(function + "Width", device[0], width)) {
                        facts.put(fact, "gen " + generation[0] + " x" + width[0]);
                    }
                });
    }

    private void readNvLinks() {
        int present = 0;
        int active = 0;
        int[] state = new int[1];
        for (int link = 0; link < MOST_LINKS; link++) {
            if (call("nvmlDeviceGetNvLinkState", device[0], link, state)) {
                present++;
                links = link + 1;
                active += state[0] != 0 ? 1 : 0;
            }
        }
        facts.put("gpu_nvlink", present == 0 ? "none" : active + " of " + present + " links up");
    }

    private void readFabric() {
        byte[] bytes = new byte[FABRIC_V2_BYTES];
        ByteBuffer info = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).putInt(FABRIC_V2_BYTES | 2 << 24);
        if (!call("nvmlDeviceGetGpuFabricInfoV", device[0], bytes)) {
            info.rewind();
            if (!call("nvmlDeviceGetGpuFabricInfo", device[0], bytes)) {
                return;
            }
        }
        byte[] cluster = new byte[16];
        int status = info.get(cluster).getInt();
        int clique = info.getInt();
        int state = Byte.toUnsignedInt(info.get());
        boolean over = state == FABRIC_STATES.size() - 1;
        facts.put(
                "gpu_fabric",
                over && status != SUCCESS
                        ? "failed with NVML error " + status
                        : state < FABRIC_STATES.size() ? FABRIC_STATES.get(state) : "state " + state);
        if (over) {
            readHealth(info.getInt(FABRIC_V2_BYTES - Integer.BYTES));
        }
        // NVSwitches within one host complete too, but belong to no cluster.
        if (over && status == SUCCESS && !Arrays.equals(cluster, new byte[cluster.length])) {
            facts.put("gpu_clique", Gpu.uuid(cluster) + "." + Integer.toUnsignedString(clique));
        }
    }

    /** The older call leaves the mask 0, which says nothing. Above the faults lie four bits for the configuration. */
    private void readHealth(int mask) {
        List<String> faults = new ArrayList<>();
        for (int i = 0; i < HEALTH_FAULTS.size(); i++) {
            if (((mask >> (2 * i)) & 3) == 1) {
                faults.add(HEALTH_FAULTS.get(i));
            }
        }
        if (((mask >> 8) & 0xf) > 1) {
            faults.add("an incorrect configuration");
        }
        if (mask != 0) {
            facts.put("gpu_fabric_health", faults.isEmpty() ? "healthy" : String.join(", ", faults));
        }
    }

    private boolean call(String function, Object... arguments) {
        try {
            return library != null && library.getFunction(function).invokeInt(arguments) == SUCCESS;
        } catch (UnsatisfiedLinkError newerThanThisDriver) {
            return false;
        }
    }
}
