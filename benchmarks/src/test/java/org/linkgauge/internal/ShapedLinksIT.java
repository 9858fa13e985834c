package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.platform.host.Cpu;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.testing.Browser;
import org.linkgauge.internal.testing.Matrices;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.TestNetwork;

/**
 * The diagnosis on 8 hosts whose links are shaped to 100 Mbit/s or less. Each fault is tried once, or as often as the
 * environment variable LINKGAUGE_TRIALS says.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Isolated
class ShapedLinksIT {
    private static final int HOSTS = 8;
    private static final String STREAM =
            "--wait block --pattern unidirectional --size 256KiB --window 1 --min-runtime 40ms --min-iterations 2";

    /**
     * For faults that only halve the rate. A shaper loses whatever a pause of the machine lasts beyond its bucket, which
     * holds 1.3 ms at 100 Mbit/s, and 8 ms at this rate.
     */
    private static final int LOW_MEGABITS = 16;

    private static final String LOW_STREAM = STREAM.replace("256KiB", "128KiB");

    /** The shaping does not bound a ping-pong. Where its stalls are the subject, its speed is not judged. */
    private static final String STALLS = "--pattern pingpong " + Program.ANY_SPEED;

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
            network.shell(
                    "h" + host,
                    "nft flush ruleset; ip route change 10.77.0.0/24 dev eth0; " + shaping("eth0", 100) + "; "
                            + shaping("eth1", 100));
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
        assertThat(ran.out())
                .contains("No findings.\nPASS: no findings. Covered all 56 directed pairs of 8 ranks on 8 hosts");
    }

    @ParameterizedTest
    @MethodSource("trials")
    void namesOnePairAtHalfRate(int trial) {
        lowerAll("eth0");
        network.shell("h1", shapingTowards(7));
        network.shell("h7", shapingTowards(1));

        Finding finding = only(matrix(trial, "--hosts h[1-8] " + LOW_STREAM), "slow-link", List.of(0, 6), "h1", "h7");

        assertThat(finding.message()).startsWith("only h1–h7 is slow in both directions");
    }

    @ParameterizedTest
    @MethodSource("trials")
    void namesOneOfAHostsTwoInterfaces(int trial) {
        lowerAll("eth0");
        lowerAll("eth1");
        network.shell("h5", shaping("eth1", LOW_MEGABITS / 2));

        Program.Ran ran = matrix(trial, "--hosts h[1-6] --interface eth0,eth1 --pairs same-rail " + LOW_STREAM);

        assertThat(only(ran, "slow-rank", List.of(9), "h5").message())
                .contains(
                        "is slow to everyone when it sends", "when retested alone", "Port: eth1 of h5 at 10000 Mbit/s");
        assertThat(cells(ran)).hasSize(2 * 30).allMatch(cell -> cell.src() % 2 == cell.dst() % 2);
    }

    @ParameterizedTest
    @MethodSource("trials")
    void aHealthyClusterHasNoFindingsWhileItsCoresAreBusy(int trial) {
        List<Program> others = Cpu.allowed().stream()
                .map(cpu -> Program.start(folder, "taskset -c", cpu.id(), "sha256sum /dev/zero"))
                .toList();
        try {
            matrix(trial, "--hosts h[1-4] --pattern pingpong,unidirectional --size 8,64KiB --window 1")
                    .exited(0);
        } finally {
            others.forEach(Program::close);
        }
    }

    @ParameterizedTest
    @MethodSource("trials")
    void namesALinkThatLosesOnePacketInTwenty(int trial) {
        // TCP's usual time-out of 200 ms would make the retests take most of a minute.
        List.of("h2", "h4").forEach(host -> network.shell(host, "ip route change 10.77.0.0/24 dev eth0 rto_min 30ms"));
        network.shell("h2", dropping("ip saddr 10.77.0.4 numgen random mod 100 < 5"));

        Program.Ran ran = matrix(trial, "--hosts h[1-4] --min-runtime 10ms " + STALLS);

        assertThat((int) only(ran, "lossy-link", List.of(1, 3), "h2", "h4")
                        .evidence()
                        .get("retransmissions"))
                .isPositive();
        assertThat(ran.result().drain()).isEmpty();
        assertThat(ran.out().lines()).last().asString().startsWith("FAIL: 1 finding");
    }

    @ParameterizedTest
    @MethodSource("trials")
    void aSoakOverUcxNamesALinkThatLosesOnePacketIn500(int trial) {
        Needs.adapter("ucp");
        network.shell("h1", dropping("ip saddr 10.77.0.3 numgen random mod 500 < 1"));

        Program.Ran ran = matrix(
                trial,
                "--hosts h[1-4] --soak 3s --tolerance-stall 100ms --transport ucp --interface eth0 --env UCX_TLS=tcp "
                        + STALLS);

        assertThat(ran.exited(1).result().findings()).singleElement().satisfies(finding -> {
            assertThat(finding.kind()).isIn("lossy-link", "intermittent-link");
            assertThat(finding.hosts()).containsExactly("h1", "h3");
        });
    }

    @ParameterizedTest
    @MethodSource("trials")
    void aSoakNamesALinkThatFlapsUnderTheTreeAndWhen(int trial) {
        namesTheFlappingLinkToH3(trial, 1);
    }

    @ParameterizedTest
    @MethodSource("trials")
    void aSoakNamesALinkThatFlapsBesideTheTreeAndWhen(int trial) {
        namesTheFlappingLinkToH3(trial, 2);
    }

    /** The tree's connections all lead to h1. */
    private void namesTheFlappingLinkToH3(int trial, int host) {
        String flapping = "while :; do " + dropping("ip saddr 10.77.0." + host)
                + "; sleep 0.3; nft flush ruleset; sleep 0.8; done";
        try (Program fault = network.daemon("h3", List.of("sh", "-c", flapping))) {
            Program.Ran ran = matrix(trial, "--hosts h[1-4] --min-runtime 60ms --soak 7s --timeout 5s " + STALLS);

            assertThat(fault.handle().isAlive()).isTrue();
            assertThat(only(ran, "intermittent-link", List.of(host - 1, 2), "h" + host, "h3")
                            .message())
                    .containsPattern("\\(at 20\\d\\d-");
        }
    }

    @ParameterizedTest
    @MethodSource("trials")
    void behindABottleneckItClearsEachPairByItselfAndNamesTheOneThatIsHeldBack(int trial) {
        lowerAll("eth0");
        String ports = "for port in h1-eth0 h2-eth0 h3-eth0 h4-eth0; do ";
        network.shell(
                TestNetwork.HEAD,
                "ip link add neck up type ifb; " + shaping("neck", LOW_MEGABITS) + "; " + ports
                        + "tc qdisc add dev $port ingress; tc filter add dev $port ingress u32 match u32 0 0 action mirred egress redirect dev neck; done");
        network.shell("h1", shapingTowards(4));
        try {
            Program.Ran ran = matrix(trial, "--hosts h[1-4] --expect-bandwidth 11Mbit/s " + LOW_STREAM);

            only(ran, "below-expectation", List.of(0, 3), "h1", "h4");
            assertThat(ran.result().matrix().retests())
                    .hasSizeGreaterThanOrEqualTo(
                            (int) ran.result().review().limits().get(0).missed())
                    .hasSizeGreaterThan(6);
        } finally {
            network.shell(TestNetwork.HEAD, ports + "tc qdisc del dev $port ingress; done; ip link del neck");
        }
    }

    @ParameterizedTest
    @MethodSource("trials")
    void namesOneSlowHostOfThree(int trial) {
        network.shell("h2", shaping("eth0", 10));
        network.shell(TestNetwork.HEAD, shaping("h2-eth0", 10));
        try {
            Program.Ran ran =
                    matrix(trial, "--hosts h[1-3] --wait block --pattern unidirectional --size 64KiB --window 1");

            only(ran, "slow-rank", List.of(1), "h2");
            assertThat(ran.out()).contains("too few hosts for a majority", "FAIL: 1 finding; drain h2.");
        } finally {
            network.shell(TestNetwork.HEAD, "tc qdisc del dev h2-eth0 root");
        }
    }

    @ParameterizedTest
    @MethodSource("trials")
    void findsTheSizeThatASwitchPortWithASmallMtuLoses(int trial) {
        IntConsumer setMtu = bytes -> List.of("h1", "h2").forEach(host -> {
            network.shell(host, "ip link set eth1 mtu " + bytes);
            network.shell(TestNetwork.HEAD, "ip link set " + host + "-eth1 mtu " + (host.equals("h2") ? 1500 : bytes));
        });
        setMtu.accept(9000);
        try {
            Program.Ran ran = matrix(trial, "--hosts h[1-2] --interface eth1 --size 8,4KiB --timeout 3s " + STALLS);

            assertThat(only(ran, "large-messages-lost", List.of(0, 1), "h1", "h2")
                            .message())
                    .contains("1448 bytes get through, and 1449 bytes do not", "MTU");
        } finally {
            setMtu.accept(1500);
        }
    }

    @Test
    void aSlowHostAmongSixIsTheDrainListTheFirstFindingAndAStepInItsHistory() throws IOException {
        Path nights = Files.createDirectory(folder.resolve("nights"));
        String health = "--hosts h[1-6] --profile health --pattern unidirectional --size 256KiB --wait block";
        matrix(1, health).exited(0);
        Files.move(folder.resolve("out"), nights.resolve("monday"));
        network.shell("h4", shaping("eth0", 30));
        assertThat(Json.MAPPER
                        .readTree(matrix(1, health + " --format json").exited(1).out())
                        .path("verdict")
                        .asText())
                .isEqualTo("fail");
        Files.move(folder.resolve("out"), nights.resolve("tuesday"));

        assertThat(Program.linkgauge(folder, "export --format drain nights/tuesday")
                        .exited(0)
                        .out())
                .isEqualTo("h4");
        Program.linkgauge(folder, "report nights").exited(0);
        try (Browser browser = new Browser()) {
            browser.open(folder.resolve("report.html"));
            assertThat(browser.texts(".remark").get(0)).contains("rank 3 on h4 is slow");
            assertThat(browser.texts(".remark.warning"))
                    .singleElement()
                    .asString()
                    .startsWith("h4 got worse at nights/tuesday");
        }
    }

    /** Each pair has a link of its own. */
    @Test
    void concurrentPairsAreSummed() {
        Program.Ran ran = Program.run(
                folder,
                network.on(TestNetwork.HEAD),
                Program.command(
                        "run --hosts h[1-4] --concurrent-pairs 1,2 --forks 1 --out out",
                        Program.QUICK_JIT,
                        STREAM,
                        network.sshOptions(folder)));

        List<Point> points = ran.exited(0).result().points();
        assertThat(points)
                .extracting(point -> point.key().pairs() + " from "
                        + point.route().srcHost() + " to " + point.route().dstHost())
                .containsExactly("1 from h1 to h3", "2 from h1 to h3");
        assertThat(points.get(1).measured().bandwidthMbS())
                .isCloseTo(2 * 1e3 * (256 << 10) / points.get(1).measured().latencyMeanNs(), withinPercentage(0.01));
    }

    /** The control connections of the pair cross the cut too. */
    @ParameterizedTest
    @ValueSource(strings = {"tcp", "ucp --env UCX_TLS=tcp", "ofi --provider tcp"})
    void namesACutLinkWithoutANewJob(String transport) {
        if (!transport.equals("tcp")) {
            Needs.adapter(transport.substring(0, 3));
        }
        network.shell("h1", dropping("ip saddr 10.77.0.3"));
        network.shell("h3", dropping("ip saddr 10.77.0.1"));
        Program.Ran ran = matrix(
                1, "--hosts h[1-4] --interface eth0 --size 8 --timeout 3s --transport " + transport + " " + STALLS);
        only(ran, "dead-link", List.of(0, 2), "h1", "h3");
        assertThat(ran.result().jobs()).hasSize(1);
        assertThat(cells(ran)).filteredOn(Cell::ok).hasSize(10);
    }

    @Test
    void goesOnWithoutAHostThatNeverStarts() {
        network.shell("h2", dropping("tcp dport 22").replace("drop", "reject with tcp reset"));

        Program.Ran ran = matrix(1, "--hosts h[1-4]");

        only(ran, "dead-rank", List.of(1), "h2");
        assertThat(ran.result().drain()).containsExactly("h2");
        assertThat(cells(ran)).filteredOn(Cell::ok).hasSize(6);
    }

    private void lowerAll(String device) {
        IntStream.rangeClosed(1, HOSTS).forEach(host -> network.shell("h" + host, shaping(device, LOW_MEGABITS)));
    }

    private Program.Ran matrix(int trial, String options) {
        return Program.run(
                folder,
                network.on(TestNetwork.HEAD),
                Program.command(
                        "matrix --out out --randomize-steps --seed",
                        trial,
                        "--warmup 0",
                        Program.QUICK_JIT,
                        options.contains("--pattern") ? "" : STREAM,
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
                + " tc class add dev eth0 parent 1: classid 1:1 htb rate " + LOW_MEGABITS
                + "mbit burst 16kb cburst 16kb quantum 1514;"
                + " tc class add dev eth0 parent 1: classid 1:2 htb rate " + LOW_MEGABITS / 2
                + "mbit burst 16kb cburst 16kb quantum 1514;"
                + " tc filter add dev eth0 parent 1: protocol ip u32 match ip dst 10.77.0." + host + " flowid 1:2";
    }

    private static String dropping(String packets) {
        return "nft 'add table ip t; add chain ip t in { type filter hook input priority 0; }; add rule ip t in "
                + packets + " drop'";
    }
}
