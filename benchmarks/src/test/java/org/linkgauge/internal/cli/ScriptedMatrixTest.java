package org.linkgauge.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.analysis.diagnosis.Expectations;
import org.linkgauge.internal.analysis.diagnosis.Tolerances;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.memory.HostBuffer;
import org.linkgauge.internal.format.text.ProgressBar;
import org.linkgauge.internal.format.text.VerdictText;
import org.linkgauge.internal.job.rank.ScriptedRanks;
import org.linkgauge.internal.job.rank.ScriptedRanks.Fate;
import org.linkgauge.internal.measure.matrix.Launch;
import org.linkgauge.internal.measure.matrix.MatrixMeasurement;
import org.linkgauge.internal.measure.matrix.MatrixPlan;
import org.linkgauge.internal.measure.matrix.MatrixStore;
import org.linkgauge.internal.measure.matrix.Topology;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.ResultFixtures;
import picocli.CommandLine.ParseResult;

/** Scheduling, recovery and buffers, from a command's options to what goes over a scripted link, in one process. */
@Isolated
class ScriptedMatrixTest {
    private static final String BRIEF = "--pattern pingpong --warmup 0 --min-runtime 1ms";

    /** Threads that queue for two cores differ far more than hosts do. */
    private static final Tolerances LENIENT = new Tolerances(1000, 1000, 1000, 1000, 50e6);

    @TempDir
    Path folder;

    static Invocation parse(Subcommand command, String options) {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        List<String> words = Program.words(command.name(), options);
        ParseResult flags = new Cli(Cli.COMMANDS, nowhere, nowhere)
                .parser()
                .parseArgs(words.toArray(String[]::new))
                .subcommand();
        return new Invocation(words, Cli.given(command, flags), List.of(), nowhere, nowhere);
    }

    private Result matrix(int hosts, String options, ScriptedRanks.Script script) {
        Invocation invocation = parse(new MatrixCommand(), options);
        return measure(hosts, invocation, MatrixSettings.plan(invocation), script);
    }

    private Result measure(int hosts, Invocation invocation, MatrixPlan plan, ScriptedRanks.Script script) {
        return measure(folder, hosts, invocation, plan, Topology.NONE, LENIENT, script);
    }

    /** It resumes the matrix in the folder, if there is one, and then has no topology file, as the command has none. */
    static Result measure(
            Path folder,
            int hosts,
            Invocation invocation,
            MatrixPlan plan,
            Topology topology,
            Tolerances tolerances,
            ScriptedRanks.Script script) {
        Result earlier = Files.exists(folder.resolve("result.json"))
                ? ResultFixtures.read(folder).result()
                : null;
        try (ScriptedRanks ranks = new ScriptedRanks(script);
                ResultFolder out = ResultFolder.reopen(folder);
                MatrixStore store = new MatrixStore(
                        out,
                        invocation.heading(invocation.inForce(MatrixSettings.MEASURING)),
                        plan.series(),
                        earlier == null ? topology : Topology.NONE)) {
            Launch launch = ranks.launch(hosts);
            if (earlier == null) {
                store.begin(launch.plannedRanks().orElseThrow());
            } else {
                store.resume(earlier, earlier.matrix());
            }
            return new MatrixMeasurement(
                            plan,
                            launch,
                            MatrixSettings.pairing(invocation),
                            invocation.has(MatrixSettings.COVER),
                            invocation.find(MatrixSettings.SOAK).orElse(null),
                            Expectations.NONE,
                            tolerances,
                            List.of(),
                            MatrixSettings.schedule(invocation))
                    .run(store, steps -> ProgressBar.silent(), () -> {});
        }
    }

    private List<Cell> history(int series) {
        Source source = ResultFixtures.read(folder);
        List<Cell> cells = new ArrayList<>();
        source.matrix().orElseThrow().ranks().forEach(rank -> source.pairs().history(series, rank.rank(), cells::add));
        return cells;
    }

    private static List<String> said(Result result) {
        return result.findings().stream()
                .map(finding -> finding.kind() + finding.hosts())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--serial"})
    void thePairsOfAStepRunTogetherUnlessTheyAreSerial(String option) {
        Set<Set<Integer>> sending = ConcurrentHashMap.newKeySet();
        AtomicInteger most = new AtomicInteger();
        Result result = matrix(5, BRIEF + " --min-iterations 10 " + option, (src, dst, messages) -> {
            sending.add(Set.of(src, dst));
            Thread.sleep(1);
            most.accumulateAndGet(sending.size(), Math::max);
            sending.remove(Set.of(src, dst));
            return Fate.DELIVERED;
        });

        assertThat(most.get()).isEqualTo(option.isEmpty() ? 2 : 1);
        assertThat(history(0)).hasSize(20).allMatch(Cell::ok);
        assertThat(VerdictText.line(result))
                .isEqualTo(
                        "PASS: no findings. Covered all 20 directed pairs of 5 ranks on 5 hosts, with pingpong 8 B.");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPairThatOutlastsTheOthersIsSummedOnlyIfTheyAreHeld(boolean bisection) {
        Result result = matrix(
                4,
                BRIEF + " --steps 1 --min-iterations 100" + (bisection ? " --bisection" : ""),
                (src, dst, messages) -> {
                    Thread.sleep(src == 0 ? 9 : 2);
                    return Fate.DELIVERED;
                });

        Matrix.Step step = result.matrix().steps().get(0);
        assertThat(step.together().endSpreadNs()).isGreaterThan(100_000_000);
        assertThat(step.summedMbS() != null).isEqualTo(bisection);
        assertThat(MatrixOutput.bisection(List.of(step)))
                .contains(bisection ? "Bisection bandwidth: minimum" : "No bisection bandwidth: in 1 of 1 step");
    }

    @Test
    void aSampleOfStepsPassesAndNamesItsCoverage() {
        assertThat(VerdictText.line(matrix(6, BRIEF + " --steps 2", (src, dst, messages) -> Fate.DELIVERED)))
                .startsWith("PASS")
                .contains("12 of 30 directed pairs");
    }

    @Test
    void aRankThatDiesCostsOnlyItsOwnPairsAndIsDrained() {
        Result result =
                matrix(4, BRIEF, (src, dst, messages) -> src == 1 && dst == 3 ? Fate.RANK_DIES : Fate.DELIVERED);

        assertThat(said(result)).containsExactly("dead-rank[n1]");
        assertThat(result.drain()).containsExactly("n1");
        assertThat(result.state()).isEqualTo(Result.State.COMPLETE);
        assertThat(history(0)).hasSize(12).allMatch(cell -> cell.ok() || cell.src() == 1 || cell.dst() == 1);
    }

    @ParameterizedTest
    @CsvSource({"LOST, '', 1", "LOST, --serial, 1", "STUCK, '', 2", "STUCK, --serial, 2"})
    void aCutLinkCostsOnlyItsPairAndANewJobOnlyIfItsRanksAreStuck(Fate fate, String option, int jobs) {
        Result result =
                matrix(4, BRIEF + " " + option, (src, dst, messages) -> src == 2 && dst == 0 ? fate : Fate.DELIVERED);

        assertThat(result.jobs()).hasSize(jobs);

        assertThat(said(result)).containsExactly("dead-link[n0, n2]");
        assertThat(history(0)).filteredOn(Cell::ok).hasSize(10);
    }

    @Test
    void aRankThatReachesNobodyIsDroppedAfterThreeTimeOuts() {
        Set<Integer> tried = ConcurrentHashMap.newKeySet();
        Result result = matrix(6, BRIEF, (src, dst, messages) -> {
            if (src == 4 || dst == 4) {
                tried.add(src + dst - 4);
            }
            return src == 4 || dst == 4 ? Fate.LOST : Fate.DELIVERED;
        });

        assertThat(said(result)).containsExactly("dead-rank[n4]");
        assertThat(tried).hasSize(3);
        assertThat(history(0)).filteredOn(Cell::ok).hasSize(20);
    }

    @Test
    void aPortThatLosesLargeMessagesKeepsItsSmallOnesAndTheSizeIsFoundToTheByte() {
        Result result = matrix(
                6,
                BRIEF + " --size 64KiB,8",
                (src, dst, messages) -> dst == 4 && messages.size() > 1448 ? Fate.LOST : Fate.DELIVERED);

        assertThat(said(result)).containsExactly("large-messages-lost[n4]");
        assertThat(result.findings().get(0).message()).contains("1448 bytes get through, and 1449 bytes do not", "MTU");
        assertThat(history(0)).filteredOn(Cell::ok).hasSize(20);
        assertThat(history(1)).hasSize(30).allMatch(Cell::ok);
    }

    @Test
    void aLinkThatStallsIsNamedWithoutAnyCounter() {
        AtomicInteger sent = new AtomicInteger();
        Result result = matrix(
                4, "--pattern pingpong --warmup 0 --min-runtime 1ms --min-iterations 30", (src, dst, messages) -> {
                    Thread.sleep(
                            src == 3 && dst == 1 && messages.size() > 0 && sent.incrementAndGet() % 9 == 0 ? 110 : 0);
                    return Fate.DELIVERED;
                });

        // This JVM's own compiler may excuse a stall, and the link then looks intermittent.
        assertThat(said(result)).singleElement().isIn("lossy-link[n1, n3]", "intermittent-link[n1, n3]");
    }

    @Test
    void aSoakKeepsEveryPassAndALinkThatWasDeadOnceIsIntermittent() throws IOException {
        AtomicInteger outages = new AtomicInteger(1);
        Result result = matrix(
                3,
                BRIEF + " --soak 2s",
                (src, dst, messages) -> src == 0 && dst == 1 && outages.getAndSet(0) > 0 ? Fate.LOST : Fate.DELIVERED);

        assertThat(said(result)).containsExactly("intermittent-link[n0, n1]");
        assertThat(result.matrix().soak().passes()).isGreaterThan(1);
        assertThat(history(0)).hasSize(6 * result.matrix().soak().passes());
        assertThat(result.matrix().steps()).hasSize(3);
        assertThat(Files.readString(folder.resolve("events.csv")))
                .containsPattern("\n20\\S+Z,1,dead,pingpong,8,0,n0,1,n1,");
    }

    @Test
    void aResumedMatrixMeasuresOnlyWhatIsMissing() {
        Result cut = matrix(4, BRIEF, (src, dst, messages) -> {
            if (src + dst == 1) {
                throw RunFailure.ofDescriptors("no room");
            }
            return Fate.DELIVERED;
        });
        List<Cell> before = history(0);
        assertThat(cut.failures()).singleElement().asString().contains("ulimit -n");
        assertThat(cut.verdict()).isEqualTo(Result.Verdict.INCOMPLETE);
        assertThat(before).hasSizeBetween(4, 8);

        assertThat(matrix(4, BRIEF, (src, dst, messages) -> Fate.DELIVERED).verdict())
                .isEqualTo(Result.Verdict.PASS);
        assertThat(history(0)).hasSize(12).containsAll(before);
    }

    /** The places and the first words of the messages that rank 0 sends. */
    private List<Set<Long>> sent(Subcommand command, String options) throws IOException {
        folder = Files.createTempDirectory(folder, "run");
        Invocation invocation = parse(command, options);
        List<Set<Long>> seen = List.of(ConcurrentHashMap.newKeySet(), ConcurrentHashMap.newKeySet());
        MatrixPlan plan =
                command instanceof MatrixCommand ? MatrixSettings.plan(invocation) : LinkTestFlags.plan(invocation);
        measure(2, parse(new MatrixCommand(), ""), plan, (src, dst, messages) -> {
            if (src == 0 && messages.size() == 4096) {
                seen.get(0).add(messages.address(0) - messages.buffer().address());
                seen.get(1).add(HostBuffer.view(messages.address(0), 8).getLong());
            }
            return Fate.DELIVERED;
        });
        return seen;
    }

    @ParameterizedTest
    @CsvSource({
        "matrix, --pattern pingpong --size 4096 --warmup 0 --min-runtime 0 --min-iterations 20, --buffers 8",
        "linktest, --mode tcp -w 0 -n 20 -s 4096, --multi-buffer --num-multi-buffer 8"
    })
    void theBufferOptionsChangeWhatIsSent(String name, String options, String eightBuffers) throws IOException {
        Subcommand command = Names.choose("command", name, Cli.COMMANDS, Subcommand::name);
        List<Set<Long>> plain = sent(command, options);

        assertThat(plain.get(0)).hasSize(1);
        assertThat(sent(command, options + " " + eightBuffers).get(0)).hasSize(8);
        assertThat(sent(command, options).get(1)).isEqualTo(plain.get(1));
        assertThat(sent(command, options + " --randomize-buffers").get(1)).doesNotContainAnyElementsOf(plain.get(1));
    }
}
