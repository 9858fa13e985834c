package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.job.rank.Trial;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.testing.GpuDouble;
import org.linkgauge.internal.testing.Matrices;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** GPU memory on every transport, against the doubles. {@link ConformanceIT} has the other cases of cuda and nccl. */
class GpuMemoryIT {
    private static final String PAIR_PATTERNS = "--pattern pingpong,unidirectional,bidirectional --window 3";
    private static final String OPEN_MPI = "mpi --mpi openmpi --env OMPI_MCA_btl=self,vader";
    private static final String JNA = "--jvm-arg=-Dlinkgauge.cuda=jna";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "tcp; host pinned",
                OPEN_MPI + "; host pinned",
                "ucp --interface lo; host pinned",
                "cuda; device fabric",
                "nccl; managed device async fabric"
            })
    void everyPairOfMemoriesArrivesIntactAndNamesItsPath(String transport, String taken) {
        needs(transport);
        Program.Ran ran =
                run("--transport", transport, "--pattern bidirectional --window 3 --memory all --size 600001");

        assertThat(ran.result().points()).hasSize(36).allSatisfy(point -> {
            ConformanceIT.assertSound(point);
            boolean direct = taken.contains(point.key().srcMemory())
                    && taken.contains(point.key().dstMemory());
            assertThat(point.key().path()).isEqualTo(direct ? "direct" : "staged");
        });
        assertThat(ran.out()).containsPattern("from \\\\ to +host +pinned +managed +device +async +fabric");
    }

    /** Debian's libraries know no CUDA, and would fault on the double's memory if they were given it. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "mpi --mpi mpich --env UCX_NET_DEVICES=lo",
                "ofi --provider shm",
                "ofi --provider tcp --interface lo",
                "psm2"
            })
    void theOtherLibrariesAreAskedAndThenStaged(String transport) {
        needs(transport);
        List<Object> initiator =
                transport.equals("psm2") ? List.of(Program.ROOT.resolve("scripts/psm2-loopback")) : List.of();
        Program.Ran ran = run(
                        Program.words(initiator, GpuDouble.environment()),
                        "--transport",
                        transport,
                        PAIR_PATTERNS,
                        "--memory device:managed --size 0,3,600001")
                .exited(0);

        assertThat(ran.result().points())
                .hasSize(9)
                .allSatisfy(ConformanceIT::assertSound)
                .allMatch(point -> point.key().path().equals("staged"));
    }

    @ParameterizedTest
    @CsvSource({"JCuda, ''", "JNA, " + JNA})
    void eitherBindingMakesEveryKindOfMemoryAndSharesIt(String binding, String option) {
        Result result = run("--transport cuda --memory host,pinned,managed,device,async,fabric --size 8,600001", option)
                .result();

        assertThat(result.points()).hasSize(12).allSatisfy(ConformanceIT::assertSound);
        assertThat(result.points())
                .extracting(point -> point.route().protocol())
                .containsOnly("CUDA IPC", "fabric handles");
        assertThat(result.jobs().get(0).ranks())
                .allSatisfy(rank -> assertThat(rank.facts())
                        .contains(
                                entry("gpu_binding", binding),
                                entry("gpu_uuid", "GPU-d0000000-0000-0000-0000-00000000000" + rank.rank()),
                                entry("gpu_bus_id", "000d:b" + rank.rank() + ":03.0"),
                                entry("gpu_model", "Test double " + rank.rank()),
                                entry("gpu_driver", "0.1"),
                                entry("gpu_pcie", "gen 4 x8"),
                                entry("gpu_pcie_max", "gen 5 x16"),
                                entry("gpu_nvlink", "17 of 18 links up"),
                                entry("gpu_clique", "abababab-abab-abab-abab-abababababab.7")));
    }

    /** The receiver has GPU 1 or GPU 0, whose counters are of different generations. */
    @ParameterizedTest
    @ValueSource(strings = {"0,1", "1,0"})
    void theCountersSayWhetherNvLinkCarriedTheData(String gpus) {
        Program.Ran ran = run(
                        GpuDouble.environment("DOUBLE_NVLINK=" + folder.resolve("counters")),
                        "--transport",
                        gpus.equals("0,1") ? "cuda,tcp" : "cuda",
                        "--pattern unidirectional --window 2 --memory device,async-fabric --size 8,128KiB --gpu",
                        gpus)
                .exited(0);

        assertThat(ran.result().points()).allSatisfy(point -> {
            if (point.key().sizeBytes() == 8) {
                assertThat(point.route().nvlinkShare()).isNull();
            } else {
                assertThat(point.route().nvlinkShare())
                        .isCloseTo(point.key().transport().equals("cuda") ? 1 : 0, within(0.01));
            }
        });
        assertThat(ran.out()).containsPattern("async-fabric +- +(SLOW )?NVLink s ");
        assertThat(ran.out().contains("no-NVLink s ")).isEqualTo(gpus.equals("0,1"));
    }

    @Test
    void verifyNamesEachPairsPath() {
        Program.Ran ran = Program.run(
                folder,
                GpuDouble.environment(),
                Program.command(
                        "verify --out out --strict --memory device,managed:host --size 1,4097,600001 --transport cuda"));

        assertThat(GpuDouble.wellUsed(ran.exited(0)).result().checks())
                .extracting(check -> check.sizes() + " " + check.key().path())
                .containsExactly("3 direct", "3 staged");
    }

    @ParameterizedTest
    @CsvSource({"tcp, pingpong", "cuda, pingpong", "'" + OPEN_MPI + "', allreduce"})
    void aCopyThatIsLostIsAFindingAndNotAFigure(String transport, String pattern) {
        needs(transport);
        Result result = run(
                        GpuDouble.environment("DOUBLE_DROP=70000"),
                        "--memory device --size 8,70000 --transport",
                        transport,
                        "--pattern",
                        pattern)
                .exited(1)
                .result();

        assertThat(result.points()).extracting(Point::status).containsExactly(Point.Status.OK, Point.Status.FAILED);
        assertThat(result.findings()).extracting(Finding::kind).containsOnly("corrupt-data");
    }

    @ParameterizedTest
    @ValueSource(strings = {"nccl --memory device,host", OPEN_MPI + " --memory host,device"})
    void collectivesGiveTheRightResultAndTheBandwidthsOfNcclTests(String transport) {
        needs(transport);
        Program.Ran ran = run(
                "--transport",
                transport,
                "--ranks 3 --window 2 --pattern allreduce,allgather,reducescatter,alltoall,broadcast,reduce,gather,scatter,alltoall-native --size 1,100001");

        assertThat(ran.result().points()).allSatisfy(ConformanceIT::assertSound);
        // On the GPU, nccl has the sizes of nccl-tests.
        assertThat(ran.result().points())
                .filteredOn(point -> point.key().srcMemory().equals(transport.startsWith("nccl") ? "host" : "device"))
                .extracting(point -> String.format(
                        Locale.ROOT,
                        "%s %d %.3f",
                        point.key().pattern(),
                        point.key().sizeBytes(),
                        point.figures().busMbS()
                                * point.figures().latencyMeanNs()
                                / 1000
                                / point.key().sizeBytes()))
                .containsExactly(
                        "allreduce 4 1.333",
                        "allreduce 100000 1.333",
                        "allgather 12 0.667",
                        "allgather 99996 0.667",
                        "reducescatter 12 0.667",
                        "reducescatter 99996 0.667",
                        "alltoall 1 2.000",
                        "alltoall 100001 2.000",
                        "broadcast 1 1.000",
                        "broadcast 100001 1.000",
                        "reduce 4 1.000",
                        "reduce 100000 1.000",
                        "gather 1 2.000",
                        "gather 100001 2.000",
                        "scatter 1 2.000",
                        "scatter 100001 2.000",
                        "alltoall-native 1 2.000",
                        "alltoall-native 100001 2.000");
        assertThat(ran.out()).contains("bus MB/s", "algorithm bandwidth. All 3 ranks take part");
    }

    @ParameterizedTest
    @CsvSource({"cuda, direct", "nccl, direct", "tcp --memory device, staged"})
    void aMatrixTakesGpuMemory(String transport, String path) {
        Program.Ran ran = Program.run(
                folder,
                GpuDouble.environment(),
                Program.command(
                        "matrix --out out --ranks 3 --warmup 0 --min-runtime 1ms --pattern unidirectional,alltoall --size 4KiB --transport",
                        transport,
                        Program.QUICK_JIT,
                        Program.ANY_SPEED));

        // Ranks that queue for the cores may be found to stall.
        assertThat(ran.status()).as(ran.err()).isIn(0, 1, 3);
        assertThat(ran.result().failures()).isEmpty();
        assertThat(Matrices.cells(GpuDouble.wellUsed(ran), 0)).hasSize(6).allMatch(Cell::ok);
        assertThat(List.of(
                        ran.result().matrix().series().get(0).key(),
                        ran.result().points().get(0).key()))
                .extracting(key -> key.srcMemory() + " " + key.path())
                .containsOnly("device " + path);
        assertThat(ran.out()).contains("unidirectional device:device " + path, "GPU-d0000000");
    }

    /** The double's report of a context that began during MPI, or ended before its end, would differ. */
    @ParameterizedTest
    @ValueSource(strings = {OPEN_MPI, "mpi --mpi mpich --env UCX_NET_DEVICES=lo"})
    void theContextBeginsBeforeMpiAndEndsAfterIt(String transport) {
        needs(transport);
        Program.Ran ran = run(
                        GpuDouble.environment("DOUBLE_TRACE=1"), "--memory device --size 8 --transport", transport)
                .exited(0);

        assertThat(GpuDouble.log(ran)
                        .lines()
                        .filter(line -> line.contains("context"))
                        .map(line -> line.replaceFirst(".*context ", "")))
                .containsExactly("begins before MPI", "begins before MPI", "ends after MPI", "ends after MPI");
        assertThat(gpus(ran)).containsExactly("0=0", "1=1");
    }

    /** They are MIG instances, which NVML does not know by the UUID that CUDA gives. */
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "CUDA_VISIBLE_DEVICES=3,1; --ranks 3; 0=3 1=1 0=3",
                "CUDA_VISIBLE_DEVICES=3,1,2; --gpu 2,0; 2=2 0=3",
                "CUDA_VISIBLE_DEVICES=2; ''; 0=2 0=2"
            })
    void ranksTakeTheVisibleGpusByLocalRank(String visible, String option, String expected) {
        Program.Ran ran = run(
                        GpuDouble.environment(visible, "DOUBLE_BUSY=0", "DOUBLE_MIG=1"),
                        "--transport cuda --size 8",
                        option)
                .exited(0);

        assertThat(String.join(" ", gpus(ran))).isEqualTo(expected);
        assertThat(ran.out().contains("share one GPU")).isEqualTo(!option.contains("--gpu"));
        assertThat(ran.out().contains(option.isEmpty() ? "GPUs 1, 3 are idle" : "GPU 2 is idle"))
                .isEqualTo(!option.contains("--gpu"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "LD_LIBRARY_PATH=; --memory device; libcuda.so.1 is missing",
                "LD_LIBRARY_PATH=; --transport cuda; libcuda.so.1 is missing",
                "CUDA_VISIBLE_DEVICES=; --memory pinned; this rank sees none (CUDA_VISIBLE_DEVICES is '')",
                "DOUBLE_GPUS=2; --memory device --gpu 0,2; there is no GPU 2: this rank sees 2",
                "DOUBLE_GPUS=1; --transport nccl; each needs a GPU of its own"
            })
    void whatIsMissingIsSaidInOneLine(String setting, String options, String expected) {
        Assumptions.assumeFalse(
                setting.startsWith("LD_") && Files.exists(Path.of("/sys/module/nvidia")),
                "needs a machine with no GPU");

        assertThat(run(GpuDouble.environment(setting), "--size 8", options)
                        .exited(3)
                        .message())
                .contains(expected);
        assertThat(Program.startedIn(folder)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "--gpu 1; --gpu has no use with host memory",
                "--transport cuda --staged; --staged is for GPU memory",
                "--transport ucp --pattern all-reduce; allreduce is for mpi and nccl",
                "--transport nccl --pattern loaded --ranks 3; 2 or more for the load",
                "--profile mnnvl; it is for linkgauge ab"
            })
    void whatCannotWorkIsRefusedBeforeTheLaunch(String options, String expected) {
        assertThat(Program.linkgauge(folder, "run", options).exited(2).message())
                .contains(expected);
    }

    @Test
    void whatDoesNotFitOrDoesNotExistIsSkippedWithTheReason() {
        Program.Ran ran = Program.run(
                folder,
                GpuDouble.environment("DOUBLE_BYTES=" + (24 << 20), "DOUBLE_FABRIC=none"),
                Program.command(
                        "run --out out",
                        Program.BRIEF,
                        "--transport cuda --memory device,managed,fabric --size 8,16MiB"));

        assertThat(GpuDouble.wellUsed(ran.exited(0)).result().points())
                .extracting(point -> String.valueOf(point.reason()).replaceFirst("^rank.*?: ", ""))
                .satisfiesExactly(
                        fits -> assertThat(fits).isEqualTo("null"),
                        device -> assertThat(device)
                                .isEqualTo("it needs 16777216 bytes more on GPU 0, where 8388608 are free"),
                        fits -> assertThat(fits).isEqualTo("null"),
                        managed -> assertThat(managed).startsWith("staging needs 16777216 bytes of device memory"),
                        fabric -> assertThat(fabric).contains("has no fabric memory"),
                        fabric -> assertThat(fabric).contains("has no fabric memory"));
    }

    @Test
    void aRunOnHostMemoryLoadsNothingOfTheGpu() throws IOException {
        Program.run(
                        folder,
                        GpuDouble.environment("DOUBLE_TRACE=1"),
                        Program.command(
                                "run --out out", Program.BRIEF, "--size 8 --jvm-arg=-Xlog:class+load:file=classes-%p"))
                .exited(0);

        List<String> logs = Proc.list(folder.toString()).stream()
                .filter(name -> name.startsWith("classes-"))
                .toList();
        assertThat(logs).hasSize(2);
        for (String log : logs) {
            assertThat(Files.readString(folder.resolve(log)))
                    .contains(Trial.class.getName())
                    .doesNotContain("jcuda", Gpu.class.getPackageName(), "StagedLink");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "open; same clique +ok\\s+fabric health +unknown.*\\s+fabric allocation +ok\\s+fabric import +ok\\s+UCX_CUDA_IPC_ENABLE_MNNVL +ok",
                "apart; degraded bandwidth.*\\s+fabric allocation +ok\\s+fabric import +missing .*CUDA_ERROR_NOT_PERMITTED",
                "split; same clique +missing +rank 1 .* is in \\S+\\.8, and that of \\S+ in \\S+\\.7",
                "closed; fabric allocation +missing .*CUDA_ERROR_NOT_PERMITTED.* nvidia-imex"
            })
    void doctorChecksWhatNvLinkBetweenHostsNeeds(String fabric, String expected) {
        Program.Ran ran = Program.run(
                folder,
                GpuDouble.environment("DOUBLE_FABRIC=" + fabric),
                Program.command("doctor --transport cuda --env UCX_CUDA_IPC_ENABLE_MNNVL=y"));

        assertThat(ran.exited(0).out())
                .containsPattern("cuda +working +CUDA driver \\S+ over CUDA IPC \\(GPU 0\\)")
                .contains("IMEX channel")
                .containsPattern(expected);
    }

    @Test
    void theMnnvlProfileMeasuresWithTheSettingOffAndOn() throws IOException {
        Needs.adapter("ucp");
        Program.Ran ran = Program.run(
                folder,
                GpuDouble.environment(),
                Program.command(
                        "ab --profile mnnvl --out out --interface lo --pattern pingpong --memory fabric,host:async-fabric --size 8 --warmup 0 --min-runtime 1ms --budget 1s",
                        Program.QUICK_JIT));

        assertThat(ran.status()).as(ran.err()).isIn(0, 1);
        for (String side : List.of("a", "b")) {
            Result result = Json.MAPPER.readValue(
                    folder.resolve("out/" + side + "/result.json").toFile(), Result.class);
            assertThat(result.points()).hasSize(2).allMatch(point -> point.status() == Point.Status.OK);
            assertThat(ran.err())
                    .containsPattern("(?s)Side " + side.toUpperCase(Locale.ROOT) + ".*to +async-fabric +fabric");
            assertThat(result.jobs().get(0).ranks().get(1).environment())
                    .containsEntry("UCX_CUDA_IPC_ENABLE_MNNVL", side.equals("a") ? "n" : "y");
        }
    }

    /** Each rank's GPU, as its number for that rank and its number on the host. */
    private static List<String> gpus(Program.Ran ran) {
        return ran.result().jobs().get(0).ranks().stream()
                .map(rank -> rank.facts().get("gpu_index") + "="
                        + rank.facts().get("gpu_uuid").substring(39))
                .toList();
    }

    private static void needs(String transport) {
        String[] words = transport.split(" ", -1);
        switch (words[0]) {
            case "mpi" -> Needs.mpi(words[2]);
            case "psm2" -> Needs.psm2();
            case "ucp", "ofi" -> Needs.adapter(words[0]);
            default -> {}
        }
    }

    private Program.Ran run(String option, Object... more) {
        return run(GpuDouble.environment(), option, Program.words(more)).exited(0);
    }

    private Program.Ran run(List<String> initiator, Object... options) {
        return GpuDouble.wellUsed(Program.run(
                folder,
                initiator,
                Program.command(
                        "run --out out --strict --forks 1 --warmup 0 --min-runtime 1ms",
                        Program.QUICK_JIT,
                        Program.words(options))));
    }
}
