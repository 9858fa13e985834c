package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.testing.GpuDouble;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** Cray's folders and variables, with {@code src/test/c/cray-mpich.c} for its MPICH, and Hydra behind PALS's options. */
class CrayIT {
    @TempDir
    Path folder;

    @Test
    void hostMemoryNeedsNoGpuLayerThoughTheSiteAsksForOne() throws IOException {
        assertThat(run(List.of(), "").route().library()).startsWith("CRAY MPICH 8.1.28");
    }

    /** The MPICH behind the double crashes on the GPU's memory, which shows that it was given some. */
    @Test
    void gpuMemoryLoadsTheLayerAndIsTriedWithoutStaging() throws IOException {
        run(GpuDouble.environment(), "--memory device");

        assertThat(folder.resolve("out/result.json")).content().contains(JobRecord.STAGED_AFTER_FAILURE);
    }

    @Test
    void theBuildFindsItsHeadersWithoutAWrapper() throws IOException {
        Files.createFile(Files.createDirectory(folder.resolve("include")).resolve("mpi.h"));
        String script =
                "source $0; mpicc() { false; }; mpicc.mpich() { false; }; find_mpi mpich && echo ${mpi_cflags[*]}";

        assertThat(Program.run(
                                folder,
                                List.of("env", "CRAY_MPICH_DIR=" + folder, "bash", "-c", script),
                                Program.ROOT.resolve("native/toolchain.sh"))
                        .exited(0)
                        .out())
                .isEqualTo("-isystem " + folder + "/include");
    }

    private Point run(List<String> before, String options) throws IOException {
        Needs.mpi("mpich");
        Path source = Program.ROOT.resolve("benchmarks/src/test/c/cray-mpich.c");
        Path prefix = folder.resolve("8.1.28/ofi/gnu/12.3");
        Path library = Files.createDirectories(prefix.resolve("lib-abi-mpich")).resolve("libmpi.so.12");
        Path layer = Files.createDirectories(folder.resolve("8.1.28/gtl/lib")).resolve("libmpi_gtl_cuda.so");
        Program.run(folder, "mpicc.mpich -shared -fPIC", source, "-o", library).exited(0);
        Program.run(folder, "cc -shared -fPIC -DGTL", source, "-o", layer).exited(0);
        Path pals = Files.createDirectories(folder.resolve("pals/1.4/bin"));
        Files.setPosixFilePermissions(
                Files.writeString(pals.resolve("mpiexec"), """
                #!/bin/sh
                [ "$1 $2 $3 $4 $5 $6 $7" = "-n 2 --cpu-bind none --ppn 2 --hosts" ] || exit 64
                shift 8
                exec mpirun.mpich -launcher fork -n 2 "$@"
                """), PosixFilePermissions.fromString("rwx------"));

        List<Point> points = Program.run(
                        folder,
                        before,
                        List.of("env", "CRAY_MPICH_DIR=" + prefix, "PATH=" + pals + ":/usr/bin:/bin"),
                        "MPICH_GPU_SUPPORT_ENABLED=1 UCX_NET_DEVICES=lo",
                        Program.command(
                                "run --out out --transport mpi --strict --size 0",
                                Program.BRIEF,
                                Program.QUICK_JIT,
                                options))
                .exited(0)
                .result()
                .points();
        assertThat(points).singleElement().satisfies(ConformanceIT::assertSound);
        return points.get(0);
    }
}
