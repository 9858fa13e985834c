package org.linkgauge.internal.platform.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.result.PortInfo;
import org.linkgauge.internal.testing.Sysfs;

class PortReaderTest {
    private Sysfs sys;
    private String card;

    @BeforeEach
    void machine(@TempDir Path root) {
        sys = Sysfs.twoSockets(root);
        card = sys.card(0x81, 1);
    }

    @ParameterizedTest
    @CsvSource({
        "2.5 Gb/sec (1X SDR), 250",
        "10 Gb/sec (4X), 1000",
        "40 Gb/sec (4X QDR), 4000",
        "40 Gb/sec (4X FDR10), 5000",
        "56 Gb/sec (4X FDR), 6818",
        "100 Gb/sec (4X EDR), 12500",
        "400 Gb/sec (4X NDR), 50000"
    })
    void theLineRateOfInfinibandIsWhatItsEncodingLeaves(String rate, double mbS) {
        assertThat(sys.rdma("mlx5_0", card, "InfiniBand", rate)
                        .ports()
                        .get("mlx5_0:1")
                        .lineMbS())
                .isCloseTo(mbS, within(1.0));
    }

    @Test
    void roceHasTheRateAndMtuOfItsInterface() {
        sys.rdma("bnxt_re0", card, "Ethernet", "100 Gb/sec (4X EDR)");
        assertThat(sys.ports().get("bnxt_re0:1").lineMbS()).isNull();

        sys.net("eth2", card, 200_000).write("class/infiniband/bnxt_re0/ports/1/gid_attrs/ndevs/0", "eth2");
        assertThat(sys.ports().get("bnxt_re0:1"))
                .extracting(PortInfo::lineMbS, PortInfo::mtu)
                .containsExactly(25_000.0, "1500");
    }

    @Test
    void noVirtualDeviceHasALineRate() {
        String function = sys.card(0x11, 0);
        String vmware = sys.card(0x21, 0);
        String amazon = sys.card(0x31, 0);
        String virtio = sys.card(0x41, 1) + "/virtio2";
        sys.pcie(function, "Unknown", 0)
                .write(vmware + "/vendor", "0x15ad")
                .write(amazon + "/vendor", "0x1d0f")
                .write(virtio + "/vendor", "0x1af4")
                .net("veth0", null, 10_000)
                .net("vf0", function, 100_000)
                .net("ens192", vmware, 10_000)
                .net("eth0", virtio, 10_000)
                .rdma("efa_0", amazon, "Unknown", "100 Gb/sec (4X EDR)")
                .net("eth1", card, 25_000)
                .net("br0", null, 25_000)
                .write("class/net/br0/uevent", "DEVTYPE=bridge")
                .link("class/net/br0/lower_eth1", "class/net/eth1")
                .rdma("rxe0", card, "Ethernet", "25 Gb/sec (1X EDR)")
                .write("class/infiniband/rxe0/node_desc", "rxe")
                .write("class/infiniband/rxe0/ports/1/gid_attrs/ndevs/0", "eth1");

        assertThat(sys.ports().values())
                .hasSize(8)
                .filteredOn(port -> port.lineMbS() != null)
                .extracting(PortInfo::name)
                .containsExactly("eth1");
        assertThat(sys.ports().get("eth0").numaNode()).isOne();
    }

    @Test
    void aPcieLinkFallsShortByItsWidthByItsSpeedOrByABridgeAboveIt() {
        sys.rdma("mlx5_0", card, "InfiniBand", Sysfs.HDR);
        assertThat(sys.ports().get("mlx5_0:1").pcieShortfall()).isEmpty();

        sys.pcie(card + "/..", "16.0 GT/s PCIe", 4);
        assertThat(sys.ports().get("mlx5_0:1").pcieShortfall().orElseThrow())
                .startsWith("a PCIe link of 16.0 GT/s x4 where it can do 16.0 GT/s x16");

        sys.pcie(card + "/..", "8 GT/s", 16).pcie(card, "8 GT/s", 16);
        assertThat(sys.ports().get("mlx5_0:1").pcieShortfall().orElseThrow())
                .contains("8.0 GT/s x16 where", "under 15754 MB/s, and the line rate is 25000");
    }
}
