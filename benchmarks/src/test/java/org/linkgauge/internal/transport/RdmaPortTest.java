package org.linkgauge.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.platform.host.Cpu;

/** The choice of port and GID, on files laid out as the kernel's sysfs has them. */
class RdmaPortTest {
    private static final String LINK_LOCAL = "fe80:0000:0000:0000:8cd0:78ff:fefd:bcd3";
    private static final String IPV4 = "0000:0000:0000:0000:0000:ffff:c000:0201";

    @TempDir
    Path devices;

    @Test
    void autoTakesAnActiveInfinibandPortNearTheCore() throws IOException {
        port("mlx5_0", "Ethernet", "4: ACTIVE", "5: LinkUp", 1);
        port("mlx5_1", "InfiniBand", "1: DOWN", "2: Polling", 1);
        port("mlx5_2", "InfiniBand", "4: ACTIVE", "5: LinkUp", 0);
        port("mlx5_3", "InfiniBand", "4: ACTIVE", "5: LinkUp", 1);

        assertThat(choose("auto")).hasToString("mlx5_3:1");
        assertThat(choose("mlx5_0")).hasToString("mlx5_0:1");
        assertThatThrownBy(() -> choose("mlx5_0:2")).hasMessageContaining("this host has mlx5_0:1, mlx5_1:1");
    }

    @ParameterizedTest
    @CsvSource({
        "InfiniBand, 1: DOWN, 2: Polling, is down; check its cable and the switch",
        "InfiniBand, 2: INIT, 5: LinkUp, no subnet manager",
        "Ethernet, 1: DOWN, 3: Disabled, that its network interface is up"
    })
    void aPortThatCarriesNothingIsExplained(String layer, String state, String physical, String expected)
            throws IOException {
        port("mlx5_0", layer, state, physical, 0);

        assertThatThrownBy(() -> choose("auto")).hasMessageContainingAll("mlx5_0:1", expected);
        assertThatThrownBy(() -> choose("mlx5_0")).hasMessageContaining(expected);
    }

    @Test
    void theDefaultGidIsRoceV2WithARoutableAddress() throws IOException {
        RdmaPort port = port("mlx5_0", "Ethernet", "4: ACTIVE", "5: LinkUp", 0);
        write(port, "gids/4", "0000:0000:0000:0000:0000:0000:0000:0000");
        assertThatThrownBy(port::bestGid).hasMessageContaining("has no GID");

        gid(port, 0, LINK_LOCAL, "IB/RoCE v1");
        gid(port, 1, LINK_LOCAL, "RoCE v2");
        assertThat(port.bestGid()).isEqualTo("1");
        gid(port, 2, "0000:0000:0000:0000:0000:ffff:a9fe:0101", "RoCE v2");
        gid(port, 3, "2001:0db8:0000:0000:0000:0000:0000:0001", "RoCE v2");
        assertThat(port.bestGid()).isEqualTo("3");
        gid(port, 8, IPV4, "IB/RoCE v1");
        gid(port, 9, IPV4, "RoCE v2");
        gid(port, 10, IPV4, "RoCE v2");
        assertThat(port.bestGid()).isEqualTo("9");
        assertThatThrownBy(() -> port.requireGid("4")).hasMessageContaining("no GID at index 4");
    }

    private RdmaPort choose(String asked) {
        LinkSetup setup = new LinkSetup(0, 2, 0, new Cpu(0, 0, 1), "127.0.0.1", false, "", 1000, Map.of());
        return Devices.rdmaPort(asked, setup, RdmaPort.under(devices));
    }

    private RdmaPort port(String device, String layer, String state, String physical, int node) throws IOException {
        RdmaPort port = new RdmaPort(devices.resolve(device + "/ports/1"));
        write(port, "link_layer", layer);
        write(port, "state", state);
        write(port, "phys_state", physical);
        write(port, "../../device/numa_node", Integer.toString(node));
        return port;
    }

    private static void gid(RdmaPort port, int index, String gid, String type) throws IOException {
        write(port, "gids/" + index, gid);
        write(port, "gid_attrs/types/" + index, type);
    }

    private static void write(RdmaPort port, String name, String text) throws IOException {
        Path file = port.folder().resolve(name).normalize();
        Files.createDirectories(file.getParent());
        Files.writeString(file, text + "\n");
    }
}
