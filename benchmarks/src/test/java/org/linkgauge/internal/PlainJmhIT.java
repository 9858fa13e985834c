package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.TestNetwork;
import org.openjdk.jmh.runner.CompilerHints;

/** {@code java -jar benchmarks.jar}, as any JMH user runs it. */
class PlainJmhIT {
    private static final List<String> JMH = List.of(Program.JAVA, "-jar", Program.JAR);

    @TempDir
    Path folder;

    private JsonNode jmh(String arguments) throws IOException {
        Program.Ran ran = Program.run(folder, JMH, arguments, "-f 1 -foe true -rf json -rff stock.json")
                .exited(0);
        assertThat(ran.out()).contains("# Fork: 1 of 1", "carried by").doesNotContain("WARNING");
        Program.assertNothingLeft(folder);
        return Json.MAPPER.readTree(folder.resolve("stock.json").toFile());
    }

    @ParameterizedTest
    @ValueSource(strings = {"tcp", "ucp"})
    void allocatesNothingPerMessage(String transport) throws IOException {
        Stream.of("ucp").filter(transport::equals).forEach(Needs::adapter);
        JsonNode secondary = jmh("PingPong -p size=8 -p transport=" + transport + " -prof gc -wi 2 -w 300ms -i 1 -r 1s")
                .get(0)
                .get("secondaryMetrics");

        // The smallest object has 16 bytes; what is left is JMH's own, once in an iteration.
        assertThat(secondary.get("gc.alloc.rate.norm").get("score").asDouble()).isLessThan(4);
    }

    @Test
    void ourJmhJsonHasTheLayoutOfJmhsOwn() throws IOException {
        JsonNode stock =
                jmh("Unidirectional -p size=8 -p window=4 -wi 0 -i 3 -r 20ms").get(0);
        Program.linkgauge(folder, "run --pattern unidirectional --size 8 --window 4 --out out", Program.BRIEF)
                .exited(0);
        ObjectNode ours = (ObjectNode)
                Json.MAPPER.readTree(folder.resolve("out/jmh.json").toFile()).get(0);
        ours.remove("disturbances");
        ((ObjectNode) stock.get("params")).remove(List.of("peer", "options"));

        for (String path : List.of("", "/primaryMetric", "/primaryMetric/scorePercentiles")) {
            assertThat(ours.at(path).propertyStream().map(Map.Entry::getKey))
                    .containsExactlyElementsOf(stock.at(path)
                            .propertyStream()
                            .map(Map.Entry::getKey)
                            .toList());
        }
        for (String path : List.of("/benchmark", "/mode", "/params", "/primaryMetric/scoreUnit")) {
            assertThat(ours.at(path)).isEqualTo(stock.at(path));
        }
    }

    @Test
    void theScoreIsPerMessageWhateverTheWindow() throws IOException {
        Program.Ran ran = Program.run(
                        folder,
                        JMH,
                        "Unidirectional -p size=8 -p window=16 -f 1 -wi 1 -w 200ms -i 1 -r 1s -tu us -rf json -rff stock.json")
                .exited(0);
        double score = Json.MAPPER
                .readTree(folder.resolve("stock.json").toFile())
                .at("/0/primaryMetric/score")
                .asDouble();
        String row = ran.out()
                .lines()
                .filter(line -> line.strip().startsWith("8 B"))
                .findFirst()
                .orElseThrow();

        // Both are of the same exchanges, by JMH's clock and by ours.
        assertThat(score).isCloseTo(Double.parseDouble(row.strip().split("\\s+", 4)[2]), withinPercentage(10));
    }

    @Test
    void aPeerOnAShapedLinkGivesThatRateInJmhsOwnJsonAndCompareReadsIt(@TempDir Path keys) throws IOException {
        Needs.adapter("ucp");
        Needs.mpi("openmpi");
        try (TestNetwork network = new TestNetwork(keys, 2)) {
            network.shape("h1", 200);
            List<String> peer = List.of(
                    "-p", "peer=h2", "-p", "ssh=" + network.sshOptions(folder).get(1));
            String brief = "-f 1 -foe true -wi 1 -w 100ms -i 1 -r 300ms -rf json -rff";
            Program.Ran ran = Program.run(
                            folder,
                            network.on("h1"),
                            JMH,
                            peer,
                            brief,
                            "stock.json Unidirectional -p size=128K -p window=8 -p transport=tcp,ucp,mpi -p env=UCX_TLS=tcp -p hosts=h2")
                    .exited(0);
            Program.Ran loaded = Program.run(
                            folder,
                            network.on("h1"),
                            JMH,
                            peer,
                            brief,
                            "loaded.json Loaded -p size=8 -p load=max -p wait=block -p bulk-size=64K")
                    .exited(0);

            assertThat(loaded.out() + loaded.err()).containsPattern("The load moved ([5-9]|1\\d|2[0-5])\\.\\d MB/s");
            assertThat(ran.err()).contains("unknown parameter 'hosts'", "'peer'");
            assertThat(ran.out()).contains("rank 1 on h2", ":latency:p0.50", ":messageRate", "up to us");
        }

        // 200 Mbit/s carry 23.9 MB/s of payload, where loopback carries thousands.
        assertThat(Json.MAPPER.readTree(folder.resolve("stock.json").toFile()))
                .hasSize(3)
                .allSatisfy(trial -> assertThat(
                                trial.at("/secondaryMetrics/bandwidth/score").asDouble())
                        .isBetween(5.0, 25.0));
        assertThat(Program.linkgauge(folder, "compare stock.json stock.json")
                        .exited(0)
                        .out())
                .contains("mpi unidirectional", "p50 ratio");
        // A probe waits in the shaper's queue behind the load. The median need not, as many probes fit into one gap.
        assertThat(Json.MAPPER
                        .readTree(folder.resolve("loaded.json").toFile())
                        .at("/0/secondaryMetrics/latency:p1.00/score")
                        .asDouble())
                .isGreaterThan(500_000);
        Program.assertNothingLeft(folder);
    }

    @ParameterizedTest
    @CsvSource({
        "PingPong -p size=8 -p wait=block,--wait is for tcp",
        "PingPong -p size=abc,'abc'",
        "Broadcast -p size=8,the barrier"
    })
    void aMistakeFailsItsTrialWithOneLineBeforeMpirunStarts(String arguments, String message) {
        Program.Ran ran = Program.run(folder, JMH, arguments, "-p transport=mpi -f 1");

        assertThat(ran.out()).contains("linkgauge: ", message).doesNotContain("\tat ", "ns/op", "rendezvous");
    }

    @Test
    void aRankGetsTheCompilerHintsOfAJmhFork() {
        List<String> rules = Installation.rankOptions().stream()
                .map(option -> option.replace("-XX:CompileCommand=", "")
                        .replace(".", "\\.")
                        .replace("$", "\\$")
                        .replace("*", ".*"))
                .toList();

        assertThat(CompilerHints.defaultList().get())
                .filteredOn(hint -> hint.endsWith("_jmhStub") || hint.endsWith(".message"))
                .isNotEmpty()
                .allMatch(hint -> rules.stream().anyMatch(hint::matches));
    }
}
