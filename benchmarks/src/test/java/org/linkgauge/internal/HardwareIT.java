package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.platform.host.Cpu;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.RankRecord;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.SocketsTransport;
import org.linkgauge.internal.testing.Sysfs;
import org.linkgauge.internal.testing.TestNetwork;

/**
 * Real jobs on hosts whose sysfs is made up. Each has two sockets, the first with only this machine's first CPU, which a
 * rank otherwise takes last, and with the adapter. That of h2 has negotiated less than any machine moves.
 */
class HardwareIT {
    private static final List<Cpu> CPUS = Cpu.allowed();
    private static final int NEAR = CPUS.get(0).id();
    private static final int FAR = CPUS.get(CPUS.size() - 1).id();

    private static TestNetwork network;

    @TempDir
    Path folder;

    @BeforeAll
    static void startHosts(@TempDir Path files) throws IOException {
        network = new TestNetwork(files, 2);
        String others =
                CPUS.stream().skip(1).map(cpu -> Integer.toString(cpu.id())).collect(Collectors.joining(","));
        for (String host : List.of("h1", "h2")) {
            Sysfs sys = new Sysfs(files.resolve(host))
                    .nodes("0-1")
                    .node(0, Integer.toString(NEAR), "10 21")
                    .node(1, others, "21 10");
            sys.net("eth0", sys.card(4, 0), host.equals("h1") ? 25_000 : 1)
                    .write("class/net/eth0/mtu", host.equals("h1") ? "9000" : "1500");
            // Each host's sshd has mounts of its own, which end with it.
            network.shell(
                    TestNetwork.HEAD,
                    "ssh -F " + files.resolve("ssh_config") + " " + host
                            + " 'for part in class/net devices/system/node; do mount --bind " + sys.root()
                            + "/$part /sys/$part || exit; done'");
        }
    }

    @AfterAll
    static void stopHosts() {
        Optional.ofNullable(network).ifPresent(TestNetwork::close);
    }

    private Program.Ran linkgauge(Object... arguments) {
        return Program.run(
                folder,
                network.on(TestNetwork.HEAD),
                Program.command(Program.words(arguments), "--hosts h1,h2", network.sshOptions(folder)));
    }

    @Test
    void theFirstRankTakesTheCoreBesideItsAdapterAndTheOtherIsSaidToBeFar() {
        Program.Ran ran = linkgauge("run --out out --pattern unidirectional --size 256K", Program.BRIEF)
                .exited(0);

        assertThat(ran.result().jobs().get(0).ranks().get(0).cpu()).isEqualTo(NEAR);
        assertThat(ran.result().points().get(0).route().hardware().lineMbS()).isEqualTo(0.125);
        assertThat(ran.out())
                .contains("rank 1 on h2 runs on NUMA node 1, far from eth0 on node 0", "took another path")
                .doesNotContain("rank 0 on h1 runs");
        assertThat(folder.resolve("out/report.html")).content().contains("of line rate", "took another path");
    }

    @Test
    void aMatrixTakesTheCpuThatIsNamedAndDrainsTheHostWithTheSlowPort() {
        Program.Ran ran = linkgauge("matrix --out out --wait block --cpu " + FAR, Program.QUICK_JIT)
                .exited(1);

        assertThat(ran.result().jobs().get(0).ranks())
                .extracting(RankRecord::cpu)
                .containsExactly(FAR, FAR);
        assertThat(ran.result().findings()).extracting(Finding::kind).contains("slow-port");
        assertThat(ran.result().drain()).contains("h2");
        assertThat(ran.out())
                .contains("MTUs differ", "rank 0 on h1 (node 1, eth0 on node 0)", "exceeded the line rate");
    }

    @Test
    void aCpuThatARankMayNotUseIsRefusedWithThoseThatItMay() {
        assertThat(Program.linkgauge(folder, "run --out out --cpu " + NEAR + ",8191")
                        .exited(3)
                        .message())
                .contains("rank 1", "may not use CPU 8191, only " + Cpu.allowedList());
    }

    @Test
    void aThoroughDoctorChecksEveryOperationAndThePortsAndWritesNoSecret() {
        Needs.adapter("ucp");
        Program.Ran ran = linkgauge(
                        "doctor --thorough --transport ucp --max-size 16 --env UCX_TLS=tcp --env MINE=zq-mine",
                        "--env UCX_MADE_UP_KEY=zq-key --env JAVA_TOOL_OPTIONS=-Dplanted=zq-java")
                .exited(1);

        assertThat(folder.resolve("linkgauge-doctor.txt"))
                .content()
                .contains(ran.out().substring(ran.out().indexOf("\nChecked data")))
                .containsPattern("(?s)ucp +send .* right\nucp +write .* right\nucp +read .* right\n")
                .contains("Finding: eth0 of h2 negotiated 1 Mbit/s", "MTUs differ", "[h1, h2] UCX_TLS=tcp", "Picked up")
                .doesNotContain("zq-", "ssh_config");
    }

    /** Both faults begin above the largest size that is verified, so only the first messages meet them. */
    @ParameterizedTest
    @CsvSource({"corrupting,1,received wrong data", "throwing,3,'throwing opened, but failed'"})
    void aThoroughDoctorCountsAFaultInItsFirstMessages(String transport, int status, String words) throws IOException {
        Program.Ran ran = Program.linkgauge(
                folder,
                "doctor --thorough --max-size 4 --transport",
                transport,
                "--class-path",
                SocketsTransport.classPath(folder));

        assertThat(ran.exited(status).out().split("Checked data", 2)[1]).contains(words);
    }

    @Test
    void aThoroughDoctorFindsTheSizesThatATransportDamages() throws IOException {
        Program.linkgauge(
                        folder,
                        "doctor --thorough --out bug.txt --max-size 1K --transport corrupting --class-path",
                        SocketsTransport.classPath(folder))
                .exited(1);

        assertThat(folder.resolve("bug.txt"))
                .content()
                .contains("WRONG DATA", "from 1000 to 1025 bytes", "linkgauge verify --transport corrupting");
    }
}
