package org.linkgauge.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.platform.host.Cpu;

class NcclVariablesTest {
    private static final Map<String, String> BOTH = Map.of("traffic-class", "104", "control-traffic-class", "184");

    @TempDir
    Path folder;

    @Test
    void controlTrafficHasItsOwnClassOnlyIfAsked() throws IOException {
        assertThat(on("Ethernet", Map.of()).forClasses(setup(BOTH)))
                .isEqualTo(Map.of(
                        "NCCL_IB_TC", "104", "NCCL_IB_FIFO_TC", "184", "NCCL_NET", "IB", "NCCL_MNNVL_ENABLE", "0"));
        assertThat(on("Ethernet", Map.of("NCCL_IB_FIFO_TC", "96")).forClasses(setup(Map.of("traffic-class", "104"))))
                .containsEntry("NCCL_IB_TC", "104")
                .doesNotContainKey("NCCL_IB_FIFO_TC");
        assertThat(on("InfiniBand", Map.of("NCCL_NET", "Socket")).forClasses(setup(Map.of())))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"NCCL_IB_FIFO_TC, 96", "NCCL_NET, Socket"})
    void aUsersOwnVariableIsNotOverwritten(String name, String value) {
        assertThatThrownBy(() -> on("Ethernet", Map.of(name, value)).forClasses(setup(BOTH)))
                .hasMessageContainingAll(name, "it is set to " + value);
    }

    @ParameterizedTest
    @ValueSource(strings = {"traffic-class", "control-traffic-class"})
    void infinibandTakesAServiceLevelAndNoClass(String option) throws IOException {
        NcclVariables variables = on("InfiniBand", Map.of());

        assertThatThrownBy(() -> variables.forClasses(setup(Map.of(option, "8"))))
                .hasMessageContainingAll("InfiniBand port mlx5_10:1", "--service-level");
        assertThat(variables.forClasses(setup(Map.of("service-level", "3")))).containsEntry("NCCL_IB_SL", "3");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "mlx5_1; true",
                "=mlx5_1; false",
                "^mlx5_10; false",
                "^=mlx5_1; true",
                "mlx5_1:1,mlx5_2; true",
                "mlx5:2; false"
            })
    void onlyThePortsThatNcclMayTakeCount(String choice, boolean refused) throws IOException {
        Files.writeString(folder.resolve("nccl.conf"), "#NCCL_IB_HCA=none\nNCCL_IB_HCA=" + choice + "\n");
        NcclVariables variables = on("InfiniBand", Map.of());

        if (refused) {
            assertThatThrownBy(() -> variables.forClasses(setup(BOTH))).hasMessageContaining("only on RoCE");
        } else {
            assertThat(variables.forClasses(setup(BOTH))).containsEntry("NCCL_IB_FIFO_TC", "184");
        }
    }

    @ParameterizedTest
    @CsvSource({"184, 2.21.5, 2.22.3", "184, 2.9.9, 3.0.1", "0, 2.23.4, 2.24.3"})
    void anNcclThatWouldIgnoreTheClassIsRefused(String value, String old, String recent) {
        LinkSetup setup = setup(Map.of("control-traffic-class", value));

        NcclVariables.requireControlClass(setup, "NCCL " + recent);
        assertThatThrownBy(() -> NcclVariables.requireControlClass(setup, "NCCL " + old))
                .hasMessageContaining(old + " would ignore");
    }

    /** A host with a RoCE port, and one of the given kind. */
    private NcclVariables on(String layer, Map<String, String> environment) throws IOException {
        for (String device : List.of("mlx5_1", "mlx5_10")) {
            Path port = Files.createDirectories(folder.resolve("devices/" + device + "/ports/1"));
            Files.writeString(port.resolve("state"), "4: ACTIVE\n");
            Files.writeString(port.resolve("link_layer"), device.equals("mlx5_1") ? "Ethernet" : layer);
        }
        return new NcclVariables(
                environment, List.of(folder + "/nccl.conf"), RdmaPort.under(folder.resolve("devices")));
    }

    private static LinkSetup setup(Map<String, String> options) {
        return new LinkSetup(0, 2, 0, new Cpu(0, 0, 1), "127.0.0.1", true, "", 1000, options);
    }
}
