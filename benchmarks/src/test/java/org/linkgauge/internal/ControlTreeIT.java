package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.testing.Matrices;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.TestNetwork;

/** A matrix whose control connections between ranks fail. Its four ranks form a chain, in which h4 is the child of h3. */
class ControlTreeIT {
    private static final String TABLE =
            "add table inet cut; add chain inet cut in { type filter hook input priority 0; }; ";

    private static TestNetwork network;

    @TempDir
    Path folder;

    @BeforeAll
    static void open(@TempDir Path home) throws IOException {
        Needs.program("nft", "nftables");
        network = new TestNetwork(home, 4);
    }

    @AfterAll
    static void close() {
        Optional.ofNullable(network).ifPresent(TestNetwork::close);
    }

    @AfterEach
    void mend() {
        List.of("h1", "h2", "h3", "h4").forEach(host -> network.shell(host, "nft flush ruleset"));
    }

    private Program matrix(String options) {
        return Program.start(
                folder,
                network.on(TestNetwork.HEAD),
                "env JDK_JAVA_OPTIONS=-Dlinkgauge.fanOut=1",
                Program.command(
                        "matrix --out out --hosts h[1-4] --pattern pingpong --wait block --warmup 0 --timeout 15s",
                        Program.ANY_SPEED,
                        options,
                        network.sshOptions(folder)));
    }

    @Test
    void worksBehindAFirewallThatOpensOnlyTheControlPort() {
        for (String host : List.of("h1", "h2", "h3", "h4")) {
            network.shell(
                    host,
                    "nft '" + TABLE + "add rule inet cut in tcp dport { 22, 7700, 7800 } accept;"
                            + " add rule inet cut in tcp flags syn / syn,ack counter drop'");
        }
        try (Program run = matrix("--control-port 7700 --port 7800")) {
            Program.Ran ran = run.await().exited(0);

            assertThat(Matrices.cells(ran, 0)).hasSize(12).allMatch(Cell::ok);
            assertThat(network.shell("h3", "nft list ruleset"))
                    .as("h4 tried to reach its parent")
                    .containsPattern("packets [1-9]");
        }
    }

    /** The outage outlasts the rank's patience with its parent and its first call to the launcher, but not the time-out. */
    @Test
    void aRankWhoseHostIsCutOffForAWhileIsNotLost() {
        try (Program run = matrix("--min-runtime 300ms")) {
            Program.awaitThat(
                    "a step is saved",
                    () -> folder.resolve("out/pairs/000000.bin").toFile().length() > 0);
            network.shell(
                    "h4", "nft '" + TABLE + "add rule inet cut in ip protocol tcp drop'; sleep 7; nft flush ruleset");

            assertThat(run.await().result().matrix().ranks()).allMatch(rank -> rank.lost() == null);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCutBetweenParentAndChildIsADeadLinkAndCostsNoRank(boolean underWay) {
        Runnable cut = () -> network.shell("h3", "nft '" + TABLE + "add rule inet cut in ip saddr 10.77.0.4 drop'");
        if (!underWay) {
            cut.run();
        }
        try (Program run = matrix("--min-runtime " + (underWay ? "700ms" : "20ms"))) {
            if (underWay) {
                Program.awaitThat(
                        "a step is saved",
                        () -> folder.resolve("out/pairs/000000.bin").toFile().length() > 0);
                cut.run();
            }
            Program.Ran ran = run.await().exited(1);

            assertThat(ran.result().findings())
                    .extracting(finding -> finding.kind() + finding.hosts())
                    .containsExactly("dead-link[h3, h4]");
            assertThat(Matrices.cells(ran, 0)).filteredOn(Cell::ok).hasSize(10);
            assertThat(ran.result().jobs()).hasSize(1);
            Program.assertNothingLeft(folder);
        }
    }
}
