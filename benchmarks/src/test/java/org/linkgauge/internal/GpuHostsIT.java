package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.testing.GpuDouble;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.TestNetwork;

/** NVLink between two hosts in network namespaces, against the doubles. */
class GpuHostsIT {
    private static TestNetwork network;

    @TempDir
    Path folder;

    @BeforeAll
    static void startHosts(@TempDir Path keys) throws IOException {
        network = new TestNetwork(keys, 2);
    }

    @AfterAll
    static void stopHosts() {
        Optional.ofNullable(network).ifPresent(TestNetwork::close);
    }

    @Test
    void cudaUsesFabricHandlesAndStagesDeviceMemoryThroughThem() {
        Program.Ran ran = run(
                "open",
                "run --out out --strict",
                Program.BRIEF,
                "--memory fabric,device --pattern pingpong,bidirectional --window 3 --size 0,600001");

        assertThat(ran.exited(0).result().points())
                .hasSize(8)
                .allSatisfy(ConformanceIT::assertSound)
                .extracting(point -> point.key().srcMemory() + " " + point.key().path() + " "
                        + point.route().protocol())
                .containsOnly("fabric direct fabric handles", "device staged fabric handles");
    }

    @Test
    void noticesThatMustLieOnTheGpuAreNamedInTheRoute() {
        Program.Ran ran = run("gpu-only", "run --out out --memory fabric --size 8", Program.BRIEF);

        assertThat(ran.exited(0).result().points().get(0).route().protocol()).endsWith("notices polled by copies");
    }

    @ParameterizedTest
    @CsvSource({"none, needs multi-node NVLink", "closed, nvidia-imex", "split, one clique"})
    void withoutThemItSaysWhatIsMissing(String fabric, String expected) {
        List<String> before = mailboxes();

        assertThat(run(fabric, "run --out out --size 8").exited(3).message()).contains(expected);
        assertThat(mailboxes()).isSubsetOf(before);
    }

    @Test
    void doctorExaminesEachHost() {
        assertThat(run("open", "doctor").exited(0).out())
                .containsPattern("cuda +working .* over fabric handles")
                .containsPattern("0 +h1 .*\\n +1 +h2 ")
                .containsPattern("UCX_CUDA_IPC_ENABLE_MNNVL +not set +UCX tries it")
                .containsPattern("fabric import +ok");
    }

    @Test
    void theControlClassProfileMeasuresALoadedRunWithAndWithoutIt() {
        Program.Ran ran = start(
                "DOUBLE_CALLS=1",
                "ab --profile control-class --out out --load 0 --warmup 0 --min-runtime 5ms --budget 1s",
                Program.QUICK_JIT);

        assertThat(ran.status()).as(ran.err()).isIn(0, 1);
        assertThat(folder.resolve("out/a/ranks.log"))
                .content()
                .contains("data in 104 and control in 104")
                .doesNotContain("control in 184");
        assertThat(folder.resolve("out/b/ranks.log"))
                .content()
                .contains("data in 104 and control in 184")
                .doesNotContain("control in 104");
    }

    private static List<String> mailboxes() {
        return Proc.list("/dev/shm").stream()
                .filter(name -> name.startsWith("linkgauge-"))
                .toList();
    }

    private Program.Ran run(String fabric, Object... arguments) {
        return start("DOUBLE_FABRIC=" + fabric, Program.words(arguments), "--transport cuda");
    }

    private Program.Ran start(String state, Object... arguments) {
        List<String> variables = GpuDouble.environment(state).stream()
                .skip(1)
                .map(setting -> "--env=" + setting)
                .toList();
        return GpuDouble.wellUsed(Program.run(
                folder,
                network.on(TestNetwork.HEAD),
                Program.command(Program.words(arguments), "--hosts h1,h2", variables, network.sshOptions(folder))));
    }
}
