package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.linkgauge.internal.result.Environment;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** The library's own collectives, and its thread level, on real MPIs. */
class CollectivesIT {
    private static final String NEWER = "barrier,bcast,reduce,gather,scatter,alltoall-native";

    @TempDir
    Path folder;

    private Program.Ran mpi(String command, String abi, Object... more) {
        Needs.mpi(abi);
        return Program.linkgauge(
                folder, command, Program.QUICK_JIT, "--transport mpi --out out --mpi", abi, Program.words(more));
    }

    @Test
    void eachRankTimesItsPartAndRanksAreSwept() {
        Program.Ran ran = mpi(
                        "run",
                        "openmpi",
                        "--ranks 2,3 --size 1,1000 --window 4 --forks 1 --warmup 0 --min-runtime 2ms --pattern",
                        NEWER)
                .exited(0);

        List<Point> points = ran.result().points();
        assertThat(points).allMatch(point -> point.status() == Point.Status.OK).hasSize(2 * 11);
        assertThat(points)
                .filteredOn(point -> point.key().info().timedByAll())
                .hasSize(2 * 11)
                .allSatisfy(point -> {
                    Figures all = point.measured();
                    assertThat(all.latencyMeanNs()).isBetween(all.fastestRankNs(), all.slowestRankNs());
                    assertThat(all.fastestRankNs()).isPositive().isLessThan(all.slowestRankNs());
                });
        assertThat(points)
                .filteredOn(point -> point.key().ranks() == 3 && point.key().sizeBytes() == 1000)
                .extracting(point -> point.key().pattern() + " x" + point.key().window() + " "
                        + Math.round(
                                point.measured().busMbS() * point.measured().latencyMeanNs() / 1000))
                .containsExactly(
                        "broadcast x1 1000",
                        "reduce x1 1000",
                        "gather x1 2000",
                        "scatter x1 2000",
                        "alltoall-native x4 2000");
        assertThat(ran.out()).contains("each rank", "as the mean over the ranks");
        assertThat(Environment.of(ran.result()))
                .containsEntry("mpi_thread_level", ran.out().contains("Open MPI 4") ? "single" : "funneled");
    }

    @Test
    void verifyCoversThemAllAtAnAskedThreadLevel() {
        Result result = mpi(
                        "verify",
                        "mpich",
                        "--ranks 3 --size 1,5001 --mpi-thread-level multiple --pattern allreduce,allgather,reducescatter,"
                                + NEWER)
                .exited(0)
                .result();

        assertThat(result.checks())
                .hasSize(9)
                .allMatch(check -> check.messages() > 0
                        && check.skipped() == null
                        && check.key().ranks() == 3);
        assertThat(Environment.of(result)).containsEntry("mpi_thread_level", "multiple");
    }

    /** MPI's profiling interface puts a faulty layer over the real library. */
    @Test
    void verifyNamesACollectiveThatIsWrong() {
        Needs.mpi("openmpi");
        Path faulty = folder.resolve("faulty.so");
        Program.run(
                        folder,
                        "mpicc.openmpi -shared -fPIC -o",
                        faulty,
                        Program.ROOT.resolve("benchmarks/src/test/c/faulty-collectives.c"))
                .exited(0);

        Result result = mpi("verify", "openmpi", "--size 4,100,200", List.of("--env", "LD_PRELOAD=" + faulty))
                .exited(1)
                .result();

        assertThat(result.findings())
                .extracting(finding -> finding.evidence().get("pattern") + " "
                        + finding.evidence().get("first_size_bytes") + " "
                        + finding.evidence().get("damage"))
                .containsExactly("barrier 4 early", "broadcast 77 truncated", "reduce 4 altered");
        assertThat(result.checks())
                .filteredOn(check ->
                        check.failingRanges() == 0 && check.key().info().ofLibrary())
                .hasSize(6);
    }
}
