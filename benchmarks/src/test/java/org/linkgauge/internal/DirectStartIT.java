package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.SocketsTransport;

/** Linkgauge under the user's own mpirun. */
class DirectStartIT {
    private static final List<String> ENVIRONMENT = List.of(
            "env",
            "OMPI_ALLOW_RUN_AS_ROOT=1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
            "OMPI_MCA_rmaps_base_oversubscribe=1",
            "UCX_NET_DEVICES=lo");

    @TempDir
    Path folder;

    @Test
    void aUsersTransportGetsTheUsualJit() throws IOException {
        Needs.mpi("mpich");
        Program.Ran ran = Program.run(
                        folder,
                        "env JAVA_TOOL_OPTIONS=-XX:+PrintCommandLineFlags mpirun.mpich -n 2",
                        Program.command(
                                "run --transport sockets --size 8 --warmup 0 --out out --class-path",
                                SocketsTransport.classPath(folder)))
                .exited(0);

        assertThat(ran.result().points().get(0).figures()).isNotNull();
        assertThat(ran.out()).contains("-XX:-BackgroundCompilation").doesNotContain("Tier4");
    }

    @ParameterizedTest
    @CsvSource({"openmpi,Open MPI", "mpich,MPICH"})
    void rankZerosPlanGovernsAndTheMpiIsThatOfTheLauncher(String mpi, String library) {
        Needs.mpi(mpi);
        Program.Ran ran = Program.run(
                        folder,
                        ENVIRONMENT,
                        "mpirun." + mpi,
                        "-n 1",
                        Program.command("run --transport mpi --size 8 --warmup 0 --out out"),
                        ": -n 1",
                        Program.command("run --size 4096 --pattern unidirectional"))
                .exited(0);

        assertThat(ran.result().points()).singleElement().satisfies(point -> {
            assertThat(point.key().sizeBytes()).isEqualTo(8);
            assertThat(point.route().library()).startsWith(library);
            assertThat(point.figures().latencyLowNs()).isNull();
        });
        assertThat(Proc.list(folder.toString()))
                .noneMatch(name -> name.startsWith(".linkgauge") || name.equals("results"));
    }

    @Test
    void refusesWhatNeedsSeveralJobs() {
        Needs.mpi("mpich");
        Program.Ran ran = Program.run(folder, ENVIRONMENT, "mpirun.mpich -n 2", Program.command("run --forks 3"))
                .exited(2);

        assertThat(ran.err()).contains("--forks", "--launcher srun");
    }

    @Test
    void aRankWithoutASharedFolderSaysSo() {
        Program.Ran ran = Program.run(folder, "env PMI_RANK=1 PMI_SIZE=2", Program.command("run --timeout 1s"))
                .exited(3);

        assertThat(ran.message()).contains("rank 1", "--rendezvous");
    }
}
