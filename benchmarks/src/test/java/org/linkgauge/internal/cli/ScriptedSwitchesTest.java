package org.linkgauge.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.analysis.diagnosis.Tolerances;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.format.text.VerdictText;
import org.linkgauge.internal.job.rank.ScriptedRanks;
import org.linkgauge.internal.job.rank.ScriptedRanks.Fate;
import org.linkgauge.internal.measure.matrix.SwitchCover;
import org.linkgauge.internal.measure.matrix.Topology;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.testing.ResultFixtures;

/** Matrices of scripted ranks below three leaf switches. */
@Isolated
class ScriptedSwitchesTest {
    private static final int HOSTS = 12;
    private static final String CROSSED =
            "they cross all 12 adapters and all 3 pairs of leaf switches, but need not cross every uplink or spine";
    private static final ScriptedRanks.Script HEALTHY = (src, dst, messages) -> Fate.DELIVERED;

    @TempDir
    Path folder;

    private boolean withTopology = true;

    private Path topology(String... leaves) throws IOException {
        return Files.writeString(
                folder.resolve("topology.conf"),
                IntStream.range(0, leaves.length)
                                .mapToObj(leaf -> "SwitchName=s" + leaf + " Nodes=" + leaves[leaf] + "\n")
                                .collect(Collectors.joining())
                        + "SwitchName=top Switches=s[0-" + (leaves.length - 1) + "]\n");
    }

    private Result matrix(String options, ScriptedRanks.Script script) throws IOException {
        Invocation invocation = ScriptedMatrixTest.parse(
                new MatrixCommand(), "--pattern pingpong --warmup 0 --min-runtime 1ms " + options);
        Topology topology = withTopology ? Topology.read(topology("n[0-3]", "n[4-7]", "n[8-11]")) : Topology.NONE;
        return ScriptedMatrixTest.measure(
                Files.createDirectories(folder.resolve("out")),
                HOSTS,
                invocation,
                MatrixSettings.plan(invocation),
                topology,
                new Tolerances(1000, 1000, 1000, 1000, 900e6),
                script);
    }

    private List<Cell> history() {
        Source source = ResultFixtures.read(folder.resolve("out"));
        List<Cell> cells = new ArrayList<>();
        IntStream.range(0, HOSTS).forEach(rank -> source.pairs().history(0, rank, cells::add));
        return cells;
    }

    @Test
    void aCoverSaysWhatItCrossedAndDoesNotPassForAnotherTopology() throws IOException {
        String line = VerdictText.line(matrix("--cover switches", HEALTHY));
        Path out = folder.resolve("out");

        assertThat(line).startsWith("PASS").endsWith(CROSSED + ".");
        assertThat(history().size()).isLessThan(HOSTS * (HOSTS - 1));
        assertThat(InProcess.linkgauge(folder, "matrix --from", out).out()).contains(CROSSED);
        Path finer = topology(ResultFixtures.hosts(HOSTS).toArray(String[]::new));
        assertThat(InProcess.linkgauge(folder, "matrix --from", out, "--topology", finer, "--format json")
                        .out())
                .contains("not every adapter and pair of leaf switches", " of 66 pairs of leaf switches");
    }

    @Test
    void aCoverGoesOnWithoutARankThatDiesAndStillCrossesTheRest() throws IOException {
        Result result = matrix("--cover switches", (src, dst, messages) -> src == 0 ? Fate.RANK_DIES : Fate.DELIVERED);

        assertThat(result.drain()).containsExactly("n0");
        assertThat(VerdictText.line(result))
                .startsWith("FAIL: 1 finding")
                .contains("11 of 12 adapters and all 3 pairs");
    }

    @Test
    void aResumedCoverMeasuresNothingTwice() throws IOException {
        Map<Integer, Integer> firstPartner = new ConcurrentHashMap<>();
        Result cut = matrix("--cover switches --min-iterations 1", (src, dst, messages) -> {
            if (firstPartner.computeIfAbsent(src, unused -> dst) != dst || src == 11) {
                throw RunFailure.ofDescriptors("no room");
            }
            return Fate.DELIVERED;
        });

        assertThat(cut.verdict()).isEqualTo(Result.Verdict.INCOMPLETE);
        assertThat(VerdictText.line(matrix("--cover switches --min-iterations 1", HEALTHY)))
                .startsWith("PASS")
                .contains(CROSSED);
        assertThat(history())
                .filteredOn(Cell::ok)
                .extracting(cell -> List.of(cell.src(), cell.dst()))
                .doesNotHaveDuplicates();
    }

    @Test
    void aSoakOfACoverTakesItsCloserLookWithinItsPasses() throws IOException {
        AtomicInteger outages = new AtomicInteger(1);
        Result result = matrix(
                "--cover switches --soak 3s",
                (src, dst, messages) -> src == 0 && outages.getAndSet(0) > 0 ? Fate.LOST : Fate.DELIVERED);

        assertThat(result.findings()).extracting(Finding::kind).containsOnly("intermittent-link");
        assertThat(history())
                .allMatch(
                        cell -> cell.context().pass() <= result.matrix().soak().passes());
        assertThat(history().stream()
                        .filter(cell -> cell.src() == 0)
                        .map(Cell::dst)
                        .distinct())
                .hasSizeGreaterThan(4);
    }

    @ParameterizedTest
    @CsvSource({
        "true, 1, dead-switch, the uplink of switch s0, 64",
        "true, 2, dead-switch, switch s0, 76",
        "false, 1, dead-cluster, 'the path between n0, n1, n2, n3 and the other hosts', 64"
    })
    void aCutCostsFewTimeOutsAndIsOneFinding(boolean known, int mostEnds, String kind, String subject, int pairs)
            throws IOException {
        withTopology = known;
        Result result = matrix("", (src, dst, messages) -> {
            int ends = (src < 4 ? 1 : 0) + (dst < 4 ? 1 : 0);
            return ends > 0 && ends <= mostEnds ? Fate.LOST : Fate.DELIVERED;
        });
        List<Cell> cells = history();
        long untried = cells.stream()
                .filter(cell -> cell.state() == Cell.State.UNTRIED)
                .count();

        assertThat(result.findings()).singleElement().satisfies(finding -> {
            assertThat(finding.kind()).isEqualTo(kind);
            assertThat(finding.message())
                    .startsWith(subject + " carries no data (" + pairs + " directed pairs, of which " + untried
                            + " were not tried)");
        });
        assertThat(result.drain()).isEmpty();
        assertThat(cells).hasSize(132).filteredOn(Cell::ok).hasSize(132 - pairs);
        assertThat(cells.stream()
                        .filter(cell -> cell.state() == Cell.State.DEAD)
                        .map(Cell::step)
                        .distinct())
                .hasSizeBetween(1, 3);
        assertThat(VerdictText.line(result)).contains("Covered " + (132 - pairs) + " of 132");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--cover switches|add --topology FILE",
                "--cover spines|choose from switches",
                "--cover switches --steps 2 TOPOLOGY|--cover and --steps both choose",
                "--cover switches --bisection TOPOLOGY|--cover and --bisection both choose",
                "--cover switches --pattern alltoall TOPOLOGY|add a pattern of pairs",
                "--cover switches --ranks 4 TOPOLOGY|no pair crosses a switch",
                "--cover switches --profile health|add --topology FILE",
                "--cover switches --from out|does not apply"
            })
    void refusesACoverThatCannotBe(String options, String cause) throws IOException {
        assertThat(InProcess.linkgauge(
                                folder, "matrix", options.replace("TOPOLOGY", "--topology " + topology("n[0-3]")))
                        .exited(2)
                        .message())
                .contains(cause);
    }

    @Test
    void refusesATopologyOfOtherHosts() throws IOException {
        List<Endpoint> ranks = Endpoint.on(List.of("a", "b"));
        List<Matrix.Switch> switches = Topology.read(topology("n[0-3]")).above(ranks);

        assertThatThrownBy(() -> SwitchCover.require(ranks, switches))
                .hasMessageContaining("none of the hosts, such as a");
    }
}
