package org.linkgauge.internal.platform.gpu;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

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

    private final NativeLibrary library;
    private final long[] device = new long[1];
    private final Map<String, String> facts = new TreeMap<>();

    private Nvml(NativeLibrary library) {
        this.library = library;
    }

    /** By UUID, since NVML's numbers take no notice of CUDA_VISIBLE_DEVICES. */
    static Map<String, String> facts(String uuid) {
        Nvml nvml;
        try {
            nvml = new Nvml(NativeLibrary.getInstance(FILE));
        } catch (UnsatisfiedLinkError e) {
            return Map.of("gpu_nvml", FILE + " is missing");
        }
        if (!nvml.call("nvmlInit_v2")) {
            return Map.of("gpu_nvml", "does not start");
        }
        if (nvml.call("nvmlDeviceGetHandleByUUID", uuid, nvml.device)) {
            nvml.readNames();
            nvml.readPcie();
            nvml.readNvLinks();
            nvml.readFabric();
        }
        nvml.call("nvmlShutdown");
        return nvml.facts;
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
        // NVSwitches within one host complete too, but belong to no cluster.
        if (over && status == SUCCESS && !Arrays.equals(cluster, new byte[cluster.length])) {
            facts.put("gpu_clique", Gpu.uuid(cluster) + "." + Integer.toUnsignedString(clique));
        }
    }

    private boolean call(String function, Object... arguments) {
        try {
            return library.getFunction(function).invokeInt(arguments) == SUCCESS;
        } catch (UnsatisfiedLinkError newerThanThisDriver) {
            return false;
        }
    }
}
