package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.testing.GpuDouble;
import org.linkgauge.internal.testing.Matrices;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** An Open MPI that says it takes GPU memory, on a path that crashes on it, as the CPU cannot touch the double's. */
class GpuPathIT {
    private static final String BRIEF =
            "--out out --transport mpi --memory device --pattern pingpong --warmup 0 --min-runtime 1ms";

    @TempDir
    Path folder;

    private List<String> environment;

    @BeforeEach
    void build() {
        Needs.mpi("openmpi");
        Path library = folder.resolve("claims-cuda.so");
        Program.run(folder, "cc -shared -fPIC -o", library, Program.ROOT.resolve("benchmarks/src/test/c/claims-cuda.c"))
                .exited(0);
        environment = Program.words(GpuDouble.environment("LD_PRELOAD=" + library), "OMPI_MCA_btl=self,vader");
    }

    @Test
    void aSweepIsStagedAndSaysWhy() {
        Program.Ran ran = Program.run(
                        folder,
                        environment,
                        Program.command("run --mpi openmpi --size 8 --forks 2", BRIEF, Program.QUICK_JIT))
                .exited(0);

        assertThat(ran.result().points().get(0).forks()).hasSize(2);
        assertThat(ran.result().points().get(0).key().path()).isEqualTo("staged");
        assertThat(ran.out()).containsPattern("a job failed on its first message.*: rank \\d on ");
        Program.assertNothingLeft(folder);
    }

    @Test
    void anOpenMpiThatDoesTakeItIsNotStaged() {
        Program.Ran ran = Program.run(
                folder,
                GpuDouble.environment("OMPI_MCA_opal_cuda_support=1", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,smcuda"),
                Program.command(
                        "run --size 8 --forks 1 --ranks 3", BRIEF, Program.QUICK_JIT, "--mpi", Needs.newer("openmpi")));

        assertThat(ran.exited(0).result().points().get(0).key().path())
                .as(GpuDouble.log(ran))
                .isEqualTo("direct");
    }

    @Test
    void aMatrixIsStagedAndBlamesNoRank() {
        Program.Ran ran = Program.run(
                folder,
                environment,
                Program.command("matrix --mpi openmpi --ranks 2", BRIEF, Program.QUICK_JIT, Program.ANY_SPEED));

        assertThat(Matrices.cells(ran, 0)).as(ran.err()).hasSize(2).allMatch(Cell::ok);
        assertThat(ran.result().matrix().series().get(0).key().path()).isEqualTo("staged");
        assertThat(ran.err()).doesNotContain("Lost rank");
    }
}
