package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.linkgauge.internal.platform.host.Cpu;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.platform.host.Network;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.result.Disturbance;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.RankRecord;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.testing.GpuDouble;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.registry.Transports;

/** What every transport must do. Each case is a real job (for verbs, see {@link VerbsIT}), and the product checks every point's payload itself. */
class ConformanceIT {
    private static final String AWKWARD_SIZES = "0,1,3,8,255,4095,4097,8192,8193,65537,1048583";

    @TempDir
    Path folder;

    /** A transport, with the options that make one variant of it and keep its traffic on loopback. */
    record Variant(String options, Runnable needs) {
        Transport transport() {
            return Transports.named(options.split(" ", 2)[0]);
        }

        boolean onGpu() {
            return transport().needsGpu() || options.contains("--memory");
        }

        /** The command line of a run. PSM2 starts without an adapter only under its script. */
        List<String> command(Object... more) {
            return Program.words(commandOf("run " + Program.BRIEF), Program.words(more));
        }

        List<String> commandOf(String subcommand) {
            return Program.words(
                    options.startsWith("psm2") ? List.of(Program.ROOT.resolve("scripts/psm2-loopback")) : List.of(),
                    onGpu() ? GpuDouble.environment() : List.of(),
                    Program.command(subcommand, Program.QUICK_JIT, "--out out --transport", options));
        }

        @Override
        public String toString() {
            return options;
        }
    }

    static List<Variant> libraries() {
        return Stream.concat(
                        Stream.of(
                                new Variant("tcp", () -> {}),
                                new Variant(
                                        "mpi --mpi openmpi --env OMPI_MCA_btl=self,vader", () -> Needs.mpi("openmpi")),
                                new Variant("mpi --mpi mpich --env UCX_NET_DEVICES=lo", () -> Needs.mpi("mpich")),
                                new Variant("ucp --interface lo", () -> Needs.adapter("ucp")),
                                // shm holds the signals for a moment, and -Xcheck:jni might look just then.
                                new Variant(
                                        "ofi --provider shm --jvm-arg=-XX:+AllowUserSignalHandlers",
                                        () -> Needs.adapter("ofi")),
                                new Variant("cuda", () -> {}),
                                new Variant("nccl", () -> {}),
                                new Variant("psm2 --env HFI_BACKTRACE=1", Needs::psm2)),
                        Stream.of(new Variant("portals --timeout 2min", () -> {}))
                                .filter(variant -> Needs.isBuilt("portals")))
                .toList();
    }

    static Stream<Variant> oneSided() {
        return variants().filter(variant -> variant.transport().oneSided());
    }

    /** Portals' reference implementation has a spinning thread of its own, which never gives way, and so it is slow. */
    static Stream<Variant> singleThreaded() {
        return libraries().stream().filter(variant -> !variant.options().startsWith("portals"));
    }

    /** The double is slow, so only a run by hand has the time to repeat these cases on GPU memory. */
    static Stream<Variant> onHostMemory() {
        return singleThreaded().filter(variant -> !variant.onGpu() || Needs.byHand());
    }

    /** Filling the buffers is slow, so CI takes one transport in Java and one adapter. */
    static Stream<Variant> forLongMessages() {
        return onHostMemory().filter(variant -> variant.options().matches("tcp|.*openmpi.*") || Needs.byHand());
    }

    static Stream<Variant> variants() {
        return Stream.concat(
                libraries().stream(),
                Stream.of(
                        new Variant(
                                "tcp --wait block --ip 6",
                                () -> Needs.that(
                                        Network.owner(Network.parse("::1")).isPresent()
                                                && Files.exists(Path.of("/proc/net/if_inet6")),
                                        "IPv6")),
                        new Variant("tcp --memory device", () -> {}),
                        new Variant("ofi --provider tcp --interface lo", () -> Needs.adapter("ofi")),
                        new Variant("ucp --interface lo --env UCX_TLS=tcp", () -> Needs.adapter("ucp"))));
    }

    @ParameterizedTest
    @MethodSource("variants")
    void carriesEveryPatternAtAwkwardSizesAndShutsDownCleanly(Variant variant) {
        variant.needs().run();
        Program.Ran ran = run(
                variant,
                "--pattern pingpong,unidirectional,bidirectional --window 7 --size",
                AWKWARD_SIZES,
                "--jvm-arg=-Xcheck:jni");

        assertThat(ran.result().points()).hasSize(33).allSatisfy(ConformanceIT::assertSound);
        assertThat(ran.result().state()).isEqualTo(Result.State.COMPLETE);
        // With -Xcheck:jni the JVM complains of a misuse of JNI, and of a library that takes its signal handlers.
        String log = Proc.read(folder.resolve("out/ranks.log").toString()).orElse("");
        // PSM2 holds two signals while it first touches its shared memory. If it kept its own, it would have SIGILL
        // too.
        assertThat(variant.options().startsWith("psm2") ? log.replaceAll("Warning: SIG(SEGV|BUS)", "") : log)
                .doesNotContain("Warning: SIG", "transport.Bridge", "UCX ", "misuse of");
        assertThat(Program.startedIn(folder)).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("oneSided")
    void writesAndReadsInEveryPattern(Variant variant) {
        variant.needs().run();
        Program.Ran ran = run(
                variant,
                "--pattern pingpong,unidirectional,bidirectional --operation write,read --window 7 --size 1,4097,1048583");

        assertThat(ran.result().points()).hasSize(18).allSatisfy(ConformanceIT::assertSound);
        assertThat(ran.result().points())
                .filteredOn(point -> point.key().pattern().equals("pingpong"))
                .extracting(
                        point -> point.key().operation() + " " + point.scale().messagesPerSample())
                .containsOnly("write 2", "read 1");
        if (variant.transport().needsMpiLauncher()) {
            assertThat(ran.result().points())
                    .extracting(point -> point.route().protocol())
                    .allSatisfy(protocol -> assertThat(protocol).matches("allocated-window\\+(ob1|ch4:ucx).*"));
        }
        assertThat(ran.out()).contains("pingpong write", "pingpong read", "Times are of a whole read");
        assertThat(Program.startedIn(folder)).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("forLongMessages")
    void carriesAMessagePastTwoGibibytes(Variant variant) {
        variant.needs().run();
        Needs.that(Host.availableBytes() > 10L << 30, "10 GiB of free memory");
        Program.Ran ran = run(variant, "--pattern unidirectional --min-iterations 1 --timeout 2min --size 2147483651");

        assertThat(ran.result().points()).singleElement().satisfies(ConformanceIT::assertSound);
        assertThat(ran.result().points().get(0).key().window()).isEqualTo(1);
    }

    @ParameterizedTest
    @MethodSource("onHostMemory")
    void givesWayAndSaysSoWhenTheRanksShareACore(Variant variant) {
        variant.needs().run();
        String cpu = Integer.toString(Cpu.allowed().get(0).id());
        List<String> command = variant.command("--size 8 --min-iterations 200");
        Result result =
                Program.run(folder, "taskset -c", cpu, command).exited(0).result();

        assertThat(result.jobs().get(0).ranks()).extracting(RankRecord::cpu).containsOnly(Integer.valueOf(cpu));
        assertThat(result.points().get(0).disturbances()).contains(Disturbance.SHARED_CORE);
        // Ranks that spin on one core need a whole scheduler slice, milliseconds, for every single hop.
        assertThat(result.points().get(0).figures().latencyMinNs()).isLessThan(500_000);
    }

    private Program.Ran run(Variant variant, Object... more) {
        return Program.run(folder, variant.command("--strict", Program.words(more)))
                .exited(0);
    }

    static void assertSound(Point point) {
        Figures figures = point.figures();
        assertThat(point.status()).isEqualTo(Point.Status.OK);
        assertThat(point.route().library()).isNotBlank();
        assertThat(figures.latencyMinNs()).isPositive();
        assertThat(List.of(figures.latencyMinNs(), figures.latencyP50Ns(), figures.latencyMaxNs()))
                .isSorted();
        assertThat(figures.latencyMeanNs()).isBetween(figures.latencyMinNs(), figures.latencyMaxNs());
        assertThat(figures.bandwidthMbS() > 0).isEqualTo(point.key().sizeBytes() > 0);
        assertThat(point.percentiles().orElseThrow().count())
                .isEqualTo(point.forks().get(0).samples().count());
    }
}
