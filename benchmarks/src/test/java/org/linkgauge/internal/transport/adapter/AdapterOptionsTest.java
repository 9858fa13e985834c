package org.linkgauge.internal.transport.adapter;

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
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.platform.host.Cpu;
import org.linkgauge.internal.transport.LinkSetup;

/** What the ofi and verbs transports make of their options. */
class AdapterOptionsTest {
    @TempDir
    Path slingshot;

    @Test
    void ranksShareTheSlingshotAdaptersNearTheirCore() throws IOException {
        for (int number : List.of(0, 1, 2, 3)) {
            Path device = Files.createDirectories(slingshot.resolve("cxi" + number + "/device"));
            Files.writeString(device.resolve("numa_node"), number / 2 + "\n");
        }

        assertThat(domains(0, Map.of("device", "auto"))).containsEntry("domain", "cxi2");
        assertThat(domains(1, Map.of("device", "auto", "provider", "cxi"))).containsEntry("domain", "cxi3");
        assertThat(domains(1, Map.of("device", "cxi1,cxi0"))).containsEntry("domain", "cxi0");
        assertThat(domains(0, Map.of())).containsEntry("near-domain", "cxi2").doesNotContainKey("domain");
        assertThat(domains(0, Map.of("provider", "tcp"))).doesNotContainValue("cxi2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0x8005", "0x5", " 0X0005 "})
    void aPartitionKeyNamesItsPartitionWhateverTheMembership(String key) {
        assertThat(VerbsTransport.partitionKey(key)).isEqualTo("0x0005");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "8005", "0x8000", "0x18005", "0x", ""})
    void anythingElseIsNoPartitionKey(String key) {
        assertThatThrownBy(() -> VerbsTransport.partitionKey(key))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("such as 0x8005");
    }

    private Map<String, String> domains(int localRank, Map<String, String> options) {
        return OfiTransport.domains(
                new LinkSetup(0, 2, localRank, new Cpu(0, 0, 1), "127.0.0.1", true, "", 1000, options), slingshot);
    }
}
