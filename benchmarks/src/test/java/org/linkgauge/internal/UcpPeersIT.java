package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** The ucp adapter as a rank of a large matrix uses it, on Debian's UCX and on conda-forge's. */
class UcpPeersIT {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void tellsUcxTheJobsSizeLeavesNoEndpointsAndReportsADeadPeer(boolean newer) {
        Needs.adapter("ucp");
        List<String> libraries =
                newer ? List.of("LD_LIBRARY_PATH=" + Needs.newer("mpich").resolve("lib")) : List.of();
        Program.run(
                        folder,
                        "cc -std=c11 -Wall -Wextra -Werror -o peers -I",
                        Program.ROOT.resolve("native"),
                        System.getenv().getOrDefault("CPPFLAGS", ""),
                        Program.ROOT.resolve("benchmarks/src/test/c/ucp-peers.c"),
                        Program.ROOT.resolve("native/ucp.c"),
                        System.getenv().getOrDefault("LDFLAGS", ""),
                        "-lucp -lucs")
                .exited(0);

        String out = Program.run(
                        folder, "env UCX_TLS=tcp UCX_LOG_LEVEL=debug UCX_LOG_FILE=ucx-%p.log", libraries, "./peers")
                .exited(0)
                .out();

        assertThat(out).containsPattern("left open: \\d\n").contains("UCX lost its connection to the peer");
        Program.run(folder, "grep -rq --include=*.log", List.of("estimated number of endpoints is 4096"))
                .exited(0);
    }
}
