package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Review;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.ResultFixtures;
import org.linkgauge.internal.testing.SlurmCluster;

/** A real Slurm, as our launcher and as the user's. */
class SlurmIT {
    private static final String STEADY = "--size 8 --pattern pingpong --min-runtime 5ms " + Program.ANY_SPEED;

    private static SlurmCluster cluster;

    @TempDir
    Path folder;

    @BeforeAll
    static void startSlurm(@TempDir Path state) throws IOException {
        Needs.mpi("openmpi");
        Needs.mpi("mpich");
        cluster = new SlurmCluster(state);
    }

    @AfterAll
    static void stopSlurm() {
        Optional.ofNullable(cluster).ifPresent(SlurmCluster::close);
    }

    @ParameterizedTest
    @CsvSource({
        "tcp --hosts n2;n1,n2",
        "mpi --mpi openmpi --ranks-per-host 2,n1",
        "mpi --mpi mpich --ranks-per-host 1,n1"
    })
    void launchesWithSrun(String options, String firstHost) {
        Program.Ran ran = Program.run(
                folder,
                cluster.login(),
                Program.command(
                        "run --launcher srun --size 8 --out out",
                        Program.BRIEF,
                        "--transport",
                        options.replace(';', ',')));

        assertThat(ran.exited(0).result().jobs().get(0).ranks().get(0).facts()).containsEntry("host_name", firstHost);
        assertThat(ran.result().points().get(0).status()).isEqualTo(Point.Status.OK);
    }

    @ParameterizedTest
    @CsvSource({"none,tcp", "pmi2,mpi"})
    void runsDirectlyUnderSrun(String plugin, String transport) {
        Program.Ran ran = Program.run(
                folder,
                cluster.login(),
                "srun -N2 --mpi=" + plugin,
                Program.command("run --size 8 --out out", Program.BRIEF, "--transport", transport));

        assertThat(ran.exited(0).result().points().get(0).route())
                .extracting(Route::srcHost, Route::dstHost)
                .containsExactly("n1", "n2");
    }

    /** HPE's plugin sets PALS's variables and writes its file. Without Slurm's and PMI's, that is what PALS's mpiexec gives. */
    @ParameterizedTest
    @CsvSource({"2,run --warmup 0 --size 8", "3,matrix --warmup 0 " + STEADY})
    void runsInAPalsEnvironment(int ranks, String arguments) {
        Program.Ran ran = Program.run(
                folder,
                cluster.login(),
                "srun --mpi=cray_shasta -N2 -n",
                ranks,
                List.of("bash", "-c", "unset ${!SLURM_@} ${!PMI_@}; exec \"$@\"", "bash"),
                Program.command(arguments, "--out out"));

        assertThat(ran.exited(0).result().jobs().get(0).ranks()).hasSize(ranks);
    }

    /** The shell's step holds every CPU of the allocation. */
    @Test
    void aCommandInTheShellOfSrunPtyIsNoRank() throws IOException {
        Files.writeString(
                folder.resolve("typed"), """
                [ -t 0 ] || exit 0
                linkgauge run --launcher srun --timeout 20s --size 8 --out out BRIEF || exit
                linkgauge matrix --launcher srun --timeout 20s --out pairs STEADY
                """.replace("BRIEF", Program.BRIEF).replace("STEADY", STEADY));
        Program.Ran ran = Program.run(
                folder,
                cluster.login(),
                withScripts(),
                List.of("script", "-qec", "srun -N2 -n4 --pty sh typed", "typescript"));

        assertThat(ran.exited(0).result().points().get(0).route())
                .extracting(Route::srcHost, Route::dstHost)
                .containsExactly("n1", "n2");
        assertThat(ran.out()).contains("all 2 directed pairs of 2 ranks on 2 hosts");
    }

    @Test
    void theExampleScriptsUseTheAllocation() {
        String brief = "--size 8 --pattern pingpong --warmup 0 --min-runtime 5ms";
        assertThat(submit("matrix", STEADY).matrix().orElseThrow().ranks())
                .extracting(Endpoint::host)
                .containsExactly("n1", "n2");
        Source pair = submit("pair", "--forks 1 --size 8 --warmup 0 --min-runtime 5ms");
        assertThat(pair.result().points().get(0).route())
                .extracting(Route::srcHost, Route::dstHost)
                .containsExactly("n1", "n2");
        submit("regression", pair.name() + " --forks 1 " + brief);
    }

    @Test
    void theHealthScriptDrainsWhatIsBlamedOnlyIfAsked() throws IOException {
        assertThat(submit("health", STEADY).result().verdict()).isEqualTo(Result.Verdict.PASS);

        Result healthy = ResultFixtures.result("", ResultFixtures.point(ResultFixtures.key(8), 1000));
        Path blamed = ResultFixtures.store(
                folder.resolve("it's blamed"),
                healthy.judgedAnew(
                        List.of(new Finding("slow-host", "slow", List.of(1, 2), List.of("n2", "ALL"), Map.of())),
                        new Review("", List.of(), List.of())));
        Function<String, Program.Ran> health = options -> Program.run(
                folder,
                cluster.login(),
                withScripts(),
                "bash",
                Program.ROOT.resolve("scripts/slurm/health.sbatch"),
                options,
                "--from",
                blamed);
        Supplier<String> drained = () -> Program.run(folder, cluster.login(), "sinfo -h -N -t drain -o %N")
                .out();
        try {
            assertThat(health.apply("").exited(1).out())
                    .startsWith("scontrol update NodeName=n2 State=DRAIN")
                    .hasLineCount(1);
            assertThat(drained.get()).isEmpty();
            health.apply("--drain").exited(1);
            assertThat(drained.get()).isEqualTo("n2");
        } finally {
            Program.run(folder, cluster.login(), "scontrol update NodeName=n2 State=UNDRAIN");
        }
    }

    private static List<String> withScripts() {
        return List.of("env", "PATH=" + Program.ROOT.resolve("scripts") + ":" + System.getenv("PATH"));
    }

    /** Polls, since {@code sbatch --wait} looks only every so many seconds. */
    private Source submit(String script, String options) {
        String job = Program.run(
                        folder,
                        cluster.login(),
                        withScripts(),
                        "sbatch --parsable --nodes=2",
                        Program.ROOT.resolve("scripts/slurm/" + script + ".sbatch"),
                        options)
                .exited(0)
                .out();
        Program.awaitThat(
                "the job has ended",
                () -> Program.run(folder, cluster.login(), "squeue -h").out().isEmpty());
        assertThat(Program.run(folder, cluster.login(), "scontrol show job", job)
                        .out())
                .as(() -> Proc.read(folder + "/slurm-" + job + ".out").orElse(""))
                .contains("JobState=COMPLETED");
        return ResultFixtures.read(folder.resolve("linkgauge-" + job));
    }

    @Test
    void passesAVariableAsText() {
        String text = "it's $HOME; `true` \"x\" *, a=b\nc";
        Program.Ran ran = Program.run(
                folder,
                cluster.login(),
                Program.command(
                        "run --launcher srun --size 8 --out out", Program.BRIEF, List.of("--env", "NOTE=" + text)));
        assertThat(ran.exited(0).result().jobs().get(0).ranks())
                .allSatisfy(rank -> assertThat(rank.environment()).containsEntry("NOTE", text));
    }

    @Test
    void refusesAnMpiThatLeavesEachRankAlone() {
        Program.Ran ran = Program.run(
                        folder,
                        cluster.login(),
                        "srun -n2 --mpi=pmix",
                        Program.command("run --transport mpi --mpi mpich --out out"))
                .exited(3);

        assertThat(ran.message()).contains("rank 0 of 1", "--mpi=pmi2");
    }

    @Test
    void endsAStoppedRank() {
        try (Program run = Program.start(
                folder, cluster.login(), Program.command(FaultsIT.LONG_RUN, "--launcher srun --ranks-per-host 1"))) {
            Program.signal(folder, "STOP", Program.rank(run.awaitFirstPoint().folder(), 1));

            FaultsIT.assertBrokeOff(run.await(), "rank 1 on n2", "stopped answering");
        }
    }
}
