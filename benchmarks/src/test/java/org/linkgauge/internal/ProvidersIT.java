package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.testing.Exercise;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** The ofi adapter against {@code providers.c}, a strict double of the providers whose hardware we lack. */
class ProvidersIT {
    private static final String VNI = "SLINGSHOT_VNIS=1025";
    private static final String EVERYTHING = "one-sided yes several-hosts yes deepest 1100 longest 300007";
    private static final String LITTLE = "one-sided yes brief yes";

    @TempDir
    static Path built;

    @TempDir
    Path folder;

    @BeforeAll
    static void build() throws IOException {
        Needs.adapter("ofi");
        Exercise.build(
                built, "cc", "ofi", "-lfabric -Wl,--wrap=fi_version,--wrap=fi_getinfo,--wrap=fi_fabric", "providers.c");
        Files.writeString(built.resolve("leaks"), AdapterIT.LEAKING_LIBRARIES);
    }

    @Test
    void slingshotConfirmsWritesByAMessageAndSaysSo() {
        assertThat(passes("slingshot", "2.5", VNI, EVERYTHING + " near-domain cxi1 usual-domain hsn0"))
                .contains("cxi, writes confirmed by a message\ncxi1\n");
    }

    @Test
    void slingshotUsesCompletionDataWhereThatIsEnabledAndKeepsItsClassWithGpuMemory() {
        assertThat(passes(
                        "slingshot",
                        "2.5",
                        VNI + " FI_CXI_ENABLE_WRITEDATA=1",
                        LITTLE + " gpu-memory device traffic-class low-latency"))
                .contains("\ncxi\ncxi0\n", "low latency, with GPU memory");
    }

    @Test
    void slingshotWithoutAVniIsExplained() {
        assertThat(exercise("slingshot", "1.22", "", LITTLE).exited(1).err())
                .contains("no Slingshot VNI on cxi0", "srun or PALS and not over ssh");
    }

    @Test
    void efaUsesTheDevicesRdmaAndKeepsItsPeers() {
        assertThat(passes("aws", "2.1", "", EVERYTHING + " domain rdmap0s6"))
                .contains("\nefa\nrdmap0s6-rdm\n", "device RDMA is on")
                .doesNotContain("a peer is removed");
    }

    @Test
    void omniPathWritesWithoutInjectingOnTheAdapterThatWasNamed() {
        assertThat(passes("omni-path", "2.5", "", EVERYTHING + " domain hfi1_1"))
                .contains("\nopx\nhfi1_1\n", "the adapter is 1");
    }

    @Test
    void anOlderOmniPathConfirmsWritesByAMessageAndNamesNoAdapterThatItMayNotUse() {
        assertThat(passes("omni-path", "1.22", "", LITTLE))
                .contains("opx, writes confirmed by a message\n\n", "the adapter is the nearest");
    }

    @ParameterizedTest
    @CsvSource({
        "nvidia, '', 'verbs;ofi_rxm', true",
        "nvidia, provider psm3, psm3, false",
        "nvidia-without-ip, '', psm3, false",
        "intel, '', psm3, false"
    })
    void psm3GivesWayToVerbsOnTheAdaptersOfOthers(String host, String options, String provider, boolean connected) {
        String out = passes(host, "1.17", "", "brief yes " + options);

        assertThat(out).contains("libfabric 1.17\n" + provider + "\n");
        assertThat(out.contains("a peer is removed")).isEqualTo(connected);
    }

    private String passes(String host, String version, String variables, String options) {
        String out = exercise(host, version, variables, options).exited(0).out();
        assertThat(out).matches(Exercise.PASSED);
        return out;
    }

    private Program.Ran exercise(String host, String version, String variables, String options) {
        return Program.run(
                built,
                "env LSAN_OPTIONS=suppressions=leaks IPATH_NO_BACKTRACE=1",
                "DOUBLE_HOST=" + host + " DOUBLE_VERSION=" + version,
                variables,
                built.resolve("exercise"),
                folder.resolve("board"),
                options);
    }
}
