package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.linkgauge.internal.format.sion.LinkTestReader;
import org.linkgauge.internal.measure.matrix.Pair;
import org.linkgauge.internal.measure.matrix.Pairing;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.testing.GpuDouble;
import org.linkgauge.internal.testing.Matrices;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.registry.Transports;

/**
 * Every option of LinkTest's support table, under the user's own mpirun. The options that go together share a job, so
 * there are three. CI runs all three on mpi and one on each other transport; by hand, all run on all.
 */
class LinkTestOptionsIT {
    private static final String SION = "pingpong_results_bin.sion";

    /** Ranks take turns on two hosts, as far as Linkgauge can tell. As under Slurm, each sees one GPU. */
    private static final String TWO_HOSTS =
            "CUDA_VISIBLE_DEVICES=$OMPI_COMM_WORLD_RANK SLURMD_NODENAME=n$((OMPI_COMM_WORLD_RANK % 2)) exec \"$@\"";

    /** What makes a transport work without its hardware. The others run only on the real thing. */
    private static final Map<String, String> SOFTWARE = Map.of(
            "tcp",
            "--interface lo",
            "mpi",
            "",
            "ucp",
            "--interface lo",
            "ofi",
            "--provider shm",
            "psm2",
            "",
            "cuda",
            "",
            "nccl",
            "");

    private record Option(String linktest, int job, Consumer<Program.Ran> proof) {}

    private static final List<Option> OPTIONS = List.of(
            new Option("--semidirectional", 1, ran -> hasKernel(ran, "pingpong", 6)),
            new Option("--unidirectional", 2, ran -> hasKernel(ran, "unidirectional", 1)),
            new Option("--bidirectional", 3, ran -> hasKernel(ran, "bidirectional", 12)),
            new Option("--bisection", 2, ran -> {
                assertThat(cells(ran)).hasSize(8).allMatch(cell -> cell.src() / 2 != cell.dst() / 2);
                assertThat(ran.out())
                        .containsPattern("(?m)^Parallel Results for step 2: .* avg. bisection bw: +[\\d.]+ \\w*B/s$");
            }),
            new Option(
                    "--group-processes-by-hostname",
                    3,
                    ran -> assertThat(cells(ran)).hasSize(8).allMatch(cell -> cell.src() % 2 != cell.dst() % 2)),
            new Option(
                    "--all-to-all",
                    1,
                    ran -> assertThat(ran.out()).containsPattern("All-to-all of 1 byte: min: +[1-9]")),
            new Option("--randomize-steps", 1, LinkTestOptionsIT::followsItsSeeds),
            new Option(
                    "--serial-tests",
                    3,
                    ran -> assertThat(ran.result().matrix().steps())
                            .hasSize(2)
                            .allMatch(step -> step.summedMbS() == null)),
            new Option(
                    "--no-sion-file",
                    2,
                    ran -> assertThat(ran.folder().resolve(SION)).doesNotExist()),
            new Option("--parallel-sion-file", 1, ran -> holdsTheMatrix(ran, "pingpong_results_bin_i002.sion")),
            new Option("--use-gpu-memory", 3, ran -> {
                PointKey key = GpuDouble.wellUsed(ran)
                        .result()
                        .matrix()
                        .series()
                        .get(0)
                        .key();
                assertThat(List.of(key.srcMemory(), key.dstMemory(), key.path()))
                        .containsExactly(
                                "device",
                                "device",
                                Transports.named(key.transport()).needsGpu() ? "direct" : "staged");
            }),
            new Option("--min-iterations 2", 1, ran -> assertThat(passes(ran)).isEqualTo(2 * 2)),
            new Option("--min-runtime 0.002", 2, LinkTestOptionsIT::communicatedFor2Ms),
            // Here the data must arrive intact. ScriptedMatrixTest shows that these two change what is sent.
            new Option("--multi-buffer --num-multi-buffer 8", 2, LinkTestOptionsIT::intact),
            new Option(
                    "--check-buffers",
                    2,
                    ran -> assertThat(
                                    ran.result().matrix().series().get(0).key().checked())
                            .isTrue()),
            new Option("--randomize-buffers", 3, LinkTestOptionsIT::intact),
            new Option("--num-randomize-tasks 2", 1, LinkTestOptionsIT::followsItsSeeds));

    @TempDir
    Path folder;

    static Stream<Object[]> jobs() {
        return Transports.ALL.stream()
                .map(Transport::name)
                .filter(transport -> SOFTWARE.containsKey(transport) || byHand(transport))
                .flatMap(transport -> IntStream.rangeClosed(1, 3)
                        .filter(job -> Needs.byHand()
                                || transport.equals("mpi")
                                || job == 1 + List.of("tcp", "ucp", "cuda").indexOf(transport))
                        .mapToObj(job -> new Object[] {transport, job}));
    }

    /** An emulated guest would take CI too long, and CI has no Portals. */
    private static boolean byHand(String transport) {
        return Needs.byHand() && Needs.isBuilt(transport);
    }

    private static List<Object> wrapper(String transport) {
        return switch (transport) {
            case "psm2" -> List.of(Program.ROOT.resolve("scripts/psm2-loopback"));
            case "verbs" -> List.of(Program.ROOT.resolve("scripts/rxe-guest"));
            default -> List.of();
        };
    }

    @ParameterizedTest
    @MethodSource("jobs")
    void everyOptionWorksOnEveryTransport(String transport, int job) {
        Needs.mpi("openmpi");
        if (transport.equals("psm2")) {
            Needs.psm2();
        } else if (!Set.of("tcp", "mpi", "cuda").contains(transport)) {
            Needs.adapter(transport);
        }
        List<Option> options =
                OPTIONS.stream().filter(option -> option.job() == job).toList();

        Program.Ran ran = Program.run(
                        folder,
                        wrapper(transport),
                        job == 3 || Transports.named(transport).needsGpu() ? GpuDouble.environment() : List.of(),
                        "env JDK_JAVA_OPTIONS=-XX:TieredStopAtLevel=1 OMPI_MCA_btl=self,vader",
                        "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none -n 4",
                        List.of("sh", "-c", TWO_HOSTS, "sh"),
                        Program.command(
                                "linktest -w 2 -n 6 -s 70001 --num-slowest 2 --out out --mode",
                                transport,
                                SOFTWARE.getOrDefault(transport, "--timeout 3min"),
                                options.stream().map(Option::linktest).collect(Collectors.joining(" "))))
                .exited(0);

        options.forEach(option -> option.proof().accept(ran));
        intact(ran);
        assertThat(ran.out()).containsPattern("RESULT: Avg Time:\\s+[\\d.]+ [num]?s \\(\\s+[\\d.]+ \\w*B/s\\)");
        if (job == 3) {
            holdsTheMatrix(ran, SION);
        }
    }

    private static List<Cell> cells(Program.Ran ran) {
        return Matrices.cells(ran, 0);
    }

    private static long passes(Program.Ran ran) {
        return ran.out()
                .lines()
                .filter(line -> line.startsWith("Parallel Results for step 1:"))
                .count();
    }

    private static void intact(Program.Ran ran) {
        assertThat(cells(ran)).isNotEmpty().allMatch(Cell::ok);
    }

    private static void hasKernel(Program.Ran ran, String pattern, int samples) {
        assertThat(ran.result().matrix().series().get(0).key().pattern()).isEqualTo(pattern);
        assertThat(cells(ran)).allMatch(cell -> cell.samples() == samples);
    }

    /** The last pass is that of the second permutation. */
    private static void followsItsSeeds(Program.Ran ran) {
        Pairing pairing = new Pairing(
                ran.result().matrix().ranks(),
                new Pairing.Options(false, false, false, Integer.MAX_VALUE, 9876543210L, 2L));
        assertThat(cells(ran))
                .hasSize(12)
                .allSatisfy(cell -> assertThat(pairing.step(cell.step()))
                        .containsAnyOf(new Pair(cell.src(), cell.dst()), new Pair(cell.dst(), cell.src())));
    }

    /** Each step has two turns of 6 messages, and lasts as long as its slowest pair. */
    private static void communicatedFor2Ms(Program.Ran ran) {
        double micros = Pattern.compile("(?m)^Parallel .* max: +([\\d.]+) ([um]?)s")
                .matcher(ran.out())
                .results()
                .mapToDouble(max -> Double.parseDouble(max.group(1))
                        * Map.of("u", 1, "m", 1000, "", 1_000_000).get(max.group(2)))
                .sum();
        assertThat(2 * 6 * micros).isGreaterThan(1999);
    }

    private static void holdsTheMatrix(Program.Ran ran, String file) {
        LinkTestReader sion = new LinkTestReader(ran.folder().resolve(file));
        assertThat(IntStream.range(0, 4).boxed().flatMap(src -> sion.row(0, src).stream()))
                .map(cell -> (float) cell.meanNs())
                .isEqualTo(
                        cells(ran).stream().map(cell -> (float) cell.meanNs()).toList());
        assertThat(sion.matrix().retests()).hasSize(2);
    }
}
