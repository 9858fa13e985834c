package org.linkgauge.internal.platform.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DriversTest {
    @Test
    void recordsFirmwareAndTheModulesBehindEachAdapter(@TempDir Path sys) throws IOException {
        Map<String, String> files = Map.of(
                "class/infiniband/mlx5_0/fw_ver", "28.39.1002\n",
                "module/mlx5_core/version", "24.10-1.1.4\n",
                "module/ib_core/srcversion", "A1B2\n",
                "module/ext4/srcversion", "C3D4\n",
                "module/nvidia/version", "580.65.06\n");
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.createDirectories(sys.resolve(file.getKey()).getParent());
            Files.writeString(sys.resolve(file.getKey()), file.getValue());
        }
        Path driver = Files.createDirectories(sys.resolve("class/infiniband/mlx5_0/device/driver"));
        Files.createSymbolicLink(driver.resolve("module"), Path.of("../../../../module/mlx5_core"));

        assertThat(Drivers.facts(sys.toString()))
                .containsOnly(
                        entry("firmware_mlx5_0", "28.39.1002"),
                        entry("module_mlx5_core", "24.10-1.1.4"),
                        entry("module_ib_core", "A1B2"),
                        entry("gpu_driver", "580.65.06"));
    }
}
