package org.linkgauge.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NearestAdapterTest {
    @TempDir
    Path sys;

    @Test
    void theAdapterBehindTheGpusSwitchWinsAndThenOneOnItsNode() throws IOException {
        Path gpu = device("pci1/switch/port0/gpu", 0);
        Map<String, Path> folders = Map.of(
                "behind", device("pci1/switch/port1/nic", 0),
                "sameNode", device("pci2/nic", 0),
                "far", device("pci3/nic", 1),
                "software", sys.resolve("none"));

        assertThat(Devices.nearest(gpu, List.of("far", "sameNode", "behind", "software"), folders::get))
                .containsExactly("behind");
        assertThat(Devices.nearest(gpu, List.of("far", "sameNode", "software"), folders::get))
                .containsExactly("sameNode");
        assertThat(Devices.nearest(gpu, List.of("software"), folders::get)).containsExactly("software");
    }

    private Path device(String place, int node) throws IOException {
        Path folder = Files.createDirectories(sys.resolve(place));
        Files.writeString(folder.resolve("numa_node"), node + "\n");
        return Files.createSymbolicLink(sys.resolve(place.replace('/', '-')), folder);
    }
}
