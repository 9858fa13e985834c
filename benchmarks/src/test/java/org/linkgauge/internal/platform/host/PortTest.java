package org.linkgauge.internal.platform.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PortTest {
    @Test
    void tellsTheRateOfAnRdmaPortAndWhichErrorsGrew(@TempDir Path sys) throws IOException {
        Path counters = Files.createDirectories(sys.resolve("class/infiniband/mlx5_0/ports/1/counters"));
        Files.writeString(counters.resolveSibling("rate"), "25 Gb/sec (1X EDR)\n");
        Files.writeString(counters.resolve("symbol_error"), "3\n");
        Files.writeString(counters.resolve("link_downed"), "2\n");
        Files.writeString(counters.resolve("port_rcv_errors"), "N/A (no PMA)\n");
        Port before = Port.all(sys.toString()).get("mlx5_0:1");
        Files.writeString(counters.resolve("symbol_error"), "45\n");
        Files.writeString(counters.resolve("port_xmit_data"), "99999\n");

        Port after = Port.all(sys.toString()).get("mlx5_0:1");

        assertThat(after.rate()).isEqualTo("25 Gb/sec (1X EDR)");
        assertThat(after.errorsSince(before)).containsExactly(entry("symbol_error", 42L));
    }
}
