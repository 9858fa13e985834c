package org.linkgauge.internal.platform.host;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The versions of the kernel modules, adapter firmware and GPU driver: what an update changes below the libraries. */
final class Drivers {
    private static final List<String> MODULES =
            List.of("ib_core", "nvidia_peermem", "gdrdrv", "xpmem", "knem", "rdma_rxe", "siw");

    private Drivers() {}

    /** {@code sys} is where sysfs is mounted. */
    static Map<String, String> facts(String sys) {
        Map<String, String> facts = new TreeMap<>();
        Set<String> modules = new TreeSet<>(MODULES);
        for (String kind : List.of("infiniband", "net")) {
            for (String device : Proc.list(sys + "/class/" + kind)) {
                String folder = sys + "/class/" + kind + "/" + device;
                Proc.link(folder + "/device/driver/module")
                        .ifPresent(module ->
                                modules.add(String.valueOf(Path.of(module).getFileName())));
                Proc.read(folder + "/fw_ver")
                        .filter(version -> !version.isEmpty())
                        .ifPresent(version -> facts.put("firmware_" + device, version));
            }
        }
        // A module of the kernel's own tree has no version, but the checksum of its source still tells builds apart.
        for (String module : modules) {
            String folder = sys + "/module/" + module;
            Proc.read(folder + "/version")
                    .or(() -> Proc.read(folder + "/srcversion"))
                    .ifPresent(version -> facts.put("module_" + module, version));
        }
        Proc.read(sys + "/module/nvidia/version").ifPresent(version -> facts.put("gpu_driver", version));
        return facts;
    }
}
