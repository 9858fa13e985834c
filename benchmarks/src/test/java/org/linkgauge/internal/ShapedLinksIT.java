package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.testing.Matrices;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.TestNetwork;

/**
 * The diagnosis on 8 hosts whose links are shaped to 100 Mbit/s. Each fault is tried once, or as often as the
 * environment variable LINKGAUGE_TRIALS says.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ShapedLinksIT {
    private static final int HOSTS = 8;
    private static final String QUICK = "--wait block --pattern unidirectional --size 256KiB --window 1 --warmup 0"
            + " --min-runtime 40ms --min-iterations 2 --jvm-arg=-XX:TieredStopAtLevel=1";

    private TestNetwork network;

    @TempDir
    Path folder;

    /** Each host has a second interface, eth1, on a network of its own. */
    @BeforeAll
    void makeHosts(@TempDir Path home) throws IOException {
        Needs.program("nft", "nftables");
        network = new TestNetwork(home, HOSTS);
        network.shell(TestNetwork.HEAD, "ip link add br1 type bridge; ip link set br1 up");
        for (int host = 1; host <= HOSTS; host++) {
            network.plug("h" + host, "eth1", "br1", "10.78.0." + host + "/24");
        }
    }

    @BeforeEach
    void repairAll() {
        for (int host = 1; host <= HOSTS; host++) {
            network.shell("h" + host, "nft flush ruleset; " + shaping("eth0", 100) + "; " + shaping("eth1", 100));
        }
    }

    @AfterAll
    void removeHosts() {
        if (network != null) {
            network.close();
        }
    }

    static IntStream trials() {
        return IntStream.rangeClosed(1, Integer.parseInt(System.getenv().getOrDefault("LINKGAUGE_TRIALS", "1")));
    }

    @ParameterizedTest
    @MethodSource("trials")
    void aHealthyClusterHasNoFindings(int trial) {
        Program.Ran ran = matrix(trial, "--hosts h[1-8]").exited(0);

        assertThat(ran.result().findings()).isEmpty();
        assertThat(cells(ran)).hasSize(56).allMatch(Cell::ok);
        assertThat(ran.out()).contains("No findings.");
    }

    @ParameterizedTest
    @MethodSource("trials")
    void namesAHostThatSendsAtHalfRate(int trial) {
        network.shell("h3", shaping("eth0", 50));

        Finding finding = only(matrix(trial, "--hosts h[1-8]"), "slow-rank", List.of(2), "h3");

        assertThat(finding.message())
                .startsWith("rank 2 on h3 is slow to everyone when it sends")
                .contains("when retested alone", "Port: eth0 of h3 at 10000 Mbit/s");
    }

    @ParameterizedTest
    @MethodSource("trials")
    void namesOnePairAtHalfRate(int trial) {
        network.shell("h1", shapingTowards(7));
        network.shell("h7", shapingTowards(1));

        Finding finding = only(matrix(trial, "--hosts h[1-8]"), "slow-link", List.of(0, 6), "h1", "h7");

        assertThat(finding.message()).startsWith("only h1–h7 is slow in both directions");
    }

    @ParameterizedTest
    @MethodSource("trials")
    void namesOneOfAHostsTwoInterfaces(int trial) {
        network.shell("h5", shaping("eth1", 50));

        Program.Ran ran = matrix(trial, "--hosts h[1-8] --interface eth0,eth1 --pairs same-rail");

        assertThat(only(ran, "slow-rank", List.of(9), "h5").message()).contains("when it sends", "Port: eth1 of h5");
        assertThat(cells(ran)).hasSize(2 * 56).allMatch(cell -> cell.src() % 2 == cell.dst() % 2);
    }

    @ParameterizedTest
    @MethodSource("trials")
    void namesAPairThatIsCutAndMeasuresAllOthers(int trial) {
        network.shell("h2", dropping("ip saddr 10.77.0.6"));

        Program.Ran ran = matrix(trial, "--hosts h[1-8] --timeout 10s");

        only(ran, "dead-link", List.of(1, 5), "h2", "h6");
        assertThat(cells(ran)).hasSize(56).filteredOn(Cell::ok).hasSize(54);
    }

    @Test
    void goesOnWithoutAHostThatNeverStartsAndARankWhoseAdapterIsDead() {
        network.shell("h1", dropping("iifname eth1 meta l4proto tcp").replace("drop", "reject with tcp reset"));
        network.shell("h2", dropping("tcp dport 22").replace("drop", "reject with tcp reset"));

        Program.Ran ran =
                matrix(1, "--hosts h[1-6] --interface eth1 --timeout 8s").exited(1);

        assertThat(ran.result().findings())
                .extracting(finding -> finding.kind() + " " + finding.hosts())
                .containsExactly("dead-rank [h1]", "dead-rank [h2]");
        assertThat(cells(ran)).filteredOn(Cell::ok).hasSize(12);
    }

    private Program.Ran matrix(int trial, String options) {
        return Program.run(
                folder,
                network.on(TestNetwork.HEAD),
                Program.command(
                        "matrix --out out --randomize-steps --seed",
                        trial,
                        QUICK,
                        options,
                        network.sshOptions(folder)));
    }

    private static Finding only(Program.Ran ran, String kind, List<Integer> ranks, String... hosts) {
        assertThat(ran.exited(1).result().findings())
                .as(ran.out())
                .extracting(finding -> List.of(finding.kind(), finding.ranks(), finding.hosts()))
                .containsExactly(List.of(kind, ranks, List.of(hosts)));
        return ran.result().findings().get(0);
    }

    private static List<Cell> cells(Program.Ran ran) {
        return Matrices.cells(ran, 0);
    }

    private static String shaping(String device, int megabits) {
        return "tc qdisc del dev " + device + " root 2>/dev/null || true; tc qdisc add dev " + device
                + " root tbf rate " + megabits + "mbit burst 16kb latency 200ms";
    }

    private static String shapingTowards(int host) {
        return "tc qdisc replace dev eth0 root handle 1: htb default 1;"
                + " tc class add dev eth0 parent 1: classid 1:1 htb rate 100mbit burst 16kb cburst 16kb quantum 1514;"
                + " tc class add dev eth0 parent 1: classid 1:2 htb rate 50mbit burst 16kb cburst 16kb quantum 1514;"
                + " tc filter add dev eth0 parent 1: protocol ip u32 match ip dst 10.77.0." + host + " flowid 1:2";
    }

    private static String dropping(String packets) {
        return "nft 'add table ip t; add chain ip t in { type filter hook input priority 0; }; add rule ip t in "
                + packets + " drop'";
    }
}
