package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.testing.Matrices;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.SlurmCluster;

/** {@code linkgauge matrix} on this host, and when ranks die. */
class MatrixIT {
    private static final String QUICK = "matrix --out out --warmup 0";
    private static final String SLOW = QUICK + " --pattern pingpong --min-runtime 400ms " + Program.ANY_SPEED;

    @TempDir
    Path folder;

    @Test
    void measuresEachDirectionOfAnOddNumberOfRanks() throws IOException {
        Program.Ran ran = Program.linkgauge(
                folder,
                QUICK,
                "--ranks 3 --pattern pingpong,unidirectional,alltoall --size 8 --min-runtime 20ms --min-iterations 100 --expect-latency 1ns");

        Result result = ran.exited(1).result();
        assertThat(result.findings()).extracting(Finding::kind).contains("below-expectation");
        for (int series = 0; series < 2; series++) {
            assertThat(Matrices.cells(ran, series)).hasSize(6).allSatisfy(cell -> {
                assertThat(List.of(cell.minNs(), cell.p50Ns(), cell.p99Ns(), cell.maxNs()))
                        .isSorted()
                        .allMatch(ns -> ns > 0);
                assertThat(cell.samples()).isGreaterThanOrEqualTo(100);
            });
        }
        assertThat(Matrices.cells(ran, 0)).allMatch(cell -> 2 * cell.meanNs() * cell.samples() > 19.99e6);
        assertThat(result.matrix().jmhStepSeconds()).hasSize(3).allMatch(seconds -> seconds >= 0.08);
        assertThat(result.points()).singleElement().satisfies(ConformanceIT::assertSound);
        assertThat(result.points().get(0).scale().streams()).isEqualTo(6);
        assertThat(Files.readAllLines(folder.resolve("out/summary.csv")))
                .hasSize(1 + 12 + 1)
                .noneMatch(row -> row.contains("NaN"));
        assertThat(ran.out()).contains("Rows start, columns answer");
        assertThat(Program.startedIn(folder)).isEmpty();
    }

    @Test
    void sumsABisectionInEachStep() {
        Program.Ran ran =
                Program.linkgauge(folder, QUICK, "--ranks 4 --bisection --pattern bidirectional --size 64KiB");

        Matrix matrix = ran.result().matrix();
        assertThat(matrix.steps())
                .hasSize(2)
                .allSatisfy(step -> assertThat(step.summedMbS())
                        .isCloseTo(
                                Matrices.cells(ran, 0).stream()
                                        .filter(cell -> cell.step() == step.step())
                                        .mapToDouble(cell -> 2 * 65_536e3 / cell.meanNs() / 2)
                                        .sum(),
                                withinPercentage(0.01)));
        assertThat(ran.out())
                .containsPattern("Bisection bandwidth: minimum [\\d.]+, mean [\\d.]+, maximum [\\d.]+ MB/s");
    }

    @Test
    void runTakesAllRanksIntoAnAllToAllAndChecksEveryMessage() {
        Result result = Program.linkgauge(
                        folder,
                        "run --out out --ranks 3 --pattern alltoall,pingpong --size 0,70001 --check --buffers 3",
                        Program.BRIEF)
                .exited(0)
                .result();

        assertThat(result.points())
                .allSatisfy(ConformanceIT::assertSound)
                .allMatch(point -> point.key().checked());
        assertThat(result.points()).extracting(point -> point.key().dstRank()).containsExactly(2, 2, 1, 1);
    }

    @Test
    void anMpiRankThatIsKilledCostsOnlyItsOwnPairs() {
        Needs.mpi("openmpi");

        Program.Ran ran = killRankOne(
                Program.command(SLOW, "--ranks 4 --transport mpi --mpi openmpi --env OMPI_MCA_btl=self,vader"));

        assertThat(ran.exited(1).result().findings())
                .filteredOn(finding -> finding.kind().startsWith("dead"))
                .extracting(finding -> finding.kind() + finding.ranks())
                .containsExactly("dead-rank[1]");
        assertThat(Matrices.cells(ran, 0))
                .hasSize(12)
                .allMatch(cell -> cell.ok() || cell.src() == 1 || cell.dst() == 1);
        assertThat(Matrices.cells(ran, 0)).anyMatch(cell -> cell.state() == Cell.State.ABSENT);
        Program.assertNothingLeft(folder);
    }

    @Test
    void anMpirunThatIsKilledCostsNoRank() {
        Needs.mpi("openmpi");
        try (Program run = Program.start(
                folder,
                Program.command(SLOW, "--ranks 3 --transport mpi --mpi openmpi --env OMPI_MCA_btl=self,vader"))) {
            Program.awaitThat(
                    "a pair is saved",
                    () -> folder.resolve("out/pairs/000001.bin").toFile().length() > 0);
            run.handle().children().forEach(ProcessHandle::destroyForcibly);

            Program.Ran ran = run.await();
            assertThat(ran.err()).contains("The job starts again: mpirun was killed by signal 9");
            assertThat(Matrices.cells(ran, 0)).hasSize(6).allMatch(Cell::ok);
            assertThat(ran.result().findings())
                    .noneMatch(finding -> finding.kind().startsWith("dead"));
            Program.assertNothingLeft(folder);
        }
    }

    @Test
    void ranksThatCannotOpenTheirLinksAreLostTogether() {
        Program.Ran ran = Program.linkgauge(folder, QUICK, "--ranks 4 --interface nowhere0")
                .exited(3);
        assertThat(ran.message()).contains("nowhere0");
        assertThat(ran.result().matrix().ranks()).allMatch(rank -> rank.lost() != null);
    }

    @Test
    void underSrunItSavesWhatItHasAndItsOwnCommandMeasuresTheRest(@TempDir Path home) throws IOException {
        try (SlurmCluster slurm = new SlurmCluster(home)) {
            Program.Ran cut = killRankOne(Program.words(slurm.login(), "srun -n 4", Program.command(SLOW)));
            List<Cell> before = Matrices.cells(cut, 0);
            assertThat(before).hasSizeBetween(4, 8);
            assertThat(cut.result().findings()).extracting(Finding::ranks).containsExactly(List.of(1));
            assertThat(cut.err()).contains("To measure the rest: srun -n 4 linkgauge matrix --resume out\n");

            assertThat(Program.linkgauge(folder, "matrix --from out").exited(3).message())
                    .contains("not complete");

            Program.Ran rest = Program.run(folder, slurm.login(), "srun -n 4", Program.command("matrix --resume out"));

            assertThat(rest.result().state()).as(rest.err()).isEqualTo(Result.State.COMPLETE);
            assertThat(Matrices.cells(rest, 0)).hasSize(12).allMatch(Cell::ok).containsAll(before);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "matrix --ranks 1|from 2 to",
                "matrix --ranks 4 --group-by-host|no pair between hosts",
                "matrix --bisection --serial|leave out --serial",
                "matrix --pattern pingpong --expect-bandwidth 1GB/s|needs a bandwidth",
                "matrix --expect-bandwidth fast|not a bandwidth",
                "matrix --resume nowhere|cannot read",
                "matrix --from nowhere.sion|nowhere.sion",
                "linktest -m tcp -w 1 -n 1|--size-messages is required",
                "linktest -m tcp -w 1 -n 1 -s 1 --bidir --unidirectional|one kernel",
                "linktest -m tcp -w 1 -n 1 -s 1 -o no/such/folder|cannot write"
            })
    void refusesBadUsageBeforeAnythingStarts(String arguments, String cause) {
        assertThat(Program.linkgauge(folder, arguments).exited(2).message()).contains(cause);
        assertThat(folder.resolve("results")).doesNotExist();
    }

    private Program.Ran killRankOne(List<String> command) {
        try (Program program = Program.start(folder, command)) {
            Program.awaitThat(
                    "a step is saved",
                    () -> Program.result(folder)
                            .map(Result::matrix)
                            .filter(matrix -> !matrix.steps().isEmpty())
                            .isPresent());
            Program.rank(folder, 1).destroyForcibly();
            return program.await();
        }
    }
}
