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

    @Test
    void sumsTheRetriesOfEveryRdmaPortAndTellsItsFirmwareAndPcieLink(@TempDir Path sys) throws IOException {
        Path device = sys.resolve("class/infiniband/mlx5_0");
        Path counters = Files.createDirectories(device.resolve("ports/1/hw_counters"));
        Files.writeString(counters.resolve("packet_seq_err"), "3\n");
        Files.writeString(counters.resolve("local_ack_timeout_err"), "4\n");
        Retransmissions retransmissions =
                new Retransmissions(sys.toString(), TcpTraffic.Sockets.allBut((local, remote) -> false));
        Files.writeString(counters.resolve("packet_seq_err"), "8\n");
        Files.writeString(counters.resolve("local_ack_timeout_err"), "6\n");
        Files.writeString(counters.resolve("rx_write_requests"), "1000\n");
        Files.writeString(device.resolve("fw_ver"), "28.39.1002\n");
        Files.writeString(
                Files.createDirectory(device.resolve("device")).resolve("current_link_speed"), "16.0 GT/s PCIe\n");
        Files.writeString(device.resolve("device/current_link_width"), "8\n");

        assertThat(retransmissions.take()).isEqualTo(7);
        assertThat(retransmissions.take()).isZero();
        assertThat(Port.all(sys.toString()).get("mlx5_0:1").facts())
                .containsOnly(entry("firmware", "28.39.1002"), entry("pcie", "16.0 GT/s x8"));
    }
}
