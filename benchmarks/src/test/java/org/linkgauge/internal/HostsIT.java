package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.result.Disturbance;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.TestNetwork;

/** Real ssh and mpirun between hosts in network namespaces. */
class HostsIT {
    private static TestNetwork network;

    @TempDir
    Path folder;

    @BeforeAll
    static void startHosts(@TempDir Path keys) throws IOException {
        network = new TestNetwork(keys, 2);
    }

    @AfterAll
    static void stopHosts() {
        Optional.ofNullable(network).ifPresent(TestNetwork::close);
    }

    private Program start(String from, Object... arguments) {
        return Program.start(
                folder, network.on(from), Program.command(Program.words(arguments), network.sshOptions(folder)));
    }

    private Program.Ran run(String from, Object... arguments) {
        try (Program program = start(from, "run --out out", Program.words(arguments))) {
            return program.await();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "head,tcp --ip 6",
        "h1,tcp",
        "head,ucp --env UCX_TLS=tcp",
        "h1,mpi --mpi openmpi --launcher mpirun",
        "head,mpi --mpi mpich --env UCX_TLS=tcp"
    })
    void measuresBetweenTheHostsInTheOrderGiven(String from, String transport) {
        Stream.of("openmpi", "mpich").filter(transport::contains).forEach(Needs::mpi);
        Stream.of("ucp").filter(transport::contains).forEach(Needs::adapter);
        String text = "it's $HOME; `true` \"x\" *";
        Result result = run(
                        from,
                        "--hosts h2,h1 --size 64K",
                        Program.BRIEF,
                        "--transport",
                        transport,
                        List.of("--env", "NOTE=" + text))
                .exited(0)
                .result();

        assertThat(result.points().get(0).route())
                .extracting(Route::srcHost, Route::dstHost, Route::dstDevice)
                .containsExactly("h2", "h1", "eth0");
        assertThat(result.jobs().get(0).ranks()).allSatisfy(rank -> {
            assertThat(rank.facts()).containsEntry("host_name", rank.host());
            assertThat(rank.environment()).containsEntry("NOTE", text);
        });
        Program.assertNothingLeft(folder);
    }

    @Test
    void profilersWatchARemoteRankAndTheirResultsAreKept() throws IOException {
        Needs.program("perf", "linux-perf");
        Program.Ran ran = run(
                        "head",
                        "--hosts h1,h2 --size 8 --forks 1 --warmup 0 --min-runtime 300ms --prof gc,stack,jfr,perfnorm:events=task-clock")
                .exited(0);

        Point point = ran.result().points().get(0);
        assertThat(point.profiled()).containsKeys("gc.alloc.rate", "stack", "jfr", "task-clock");
        assertThat(point.jmhScoreNs().orElseThrow()).isCloseTo(point.figures().latencyMeanNs(), withinPercentage(50));
        assertThat(point.disturbances()).doesNotContain(Disturbance.JMH_DISAGREES);
        assertThat(ran.out())
                .containsPattern("[0-9] +MB/sec +gc.alloc.rate +tcp pingpong 8 B")
                .contains("sun.nio.ch.");
        assertThat(folder.resolve("out/profilers/tcp-pingpong-8-B/fork-1/profile.jfr"))
                .isNotEmptyFile();
        assertThat(folder.resolve("out/report.html")).content().contains("gc.alloc.rate.norm");
    }

    @Test
    void aShapedLinkIsNeverReportedFasterThanItIs() {
        network.shape("h1", 200);
        try {
            Result result = run(
                            "head",
                            "--hosts h1,h2 --pattern unidirectional,bidirectional --size 128K --window 16 --wait block",
                            Program.BRIEF)
                    .exited(0)
                    .result();

            assertThat(result.points())
                    .allSatisfy(
                            point -> assertThat(point.figures().forwardMbS()).isPositive());
            assertThat(result.points().get(0).figures().bandwidthMbS()).isLessThan(25);
        } finally {
            network.shell("h1", "tc qdisc del dev eth0 root");
        }
    }

    @Test
    void startsMoreRanksOnAHostThanSshdLetsLogInAtOnce() {
        assertThat(run("head", "--hosts h1 --ranks 16 --size 8", Program.BRIEF)
                        .exited(0)
                        .result()
                        .jobs()
                        .get(0)
                        .ranks())
                .hasSize(16);
    }

    @Test
    void verifySkipsTheOneSidedTransfersThatOpenMpiLacksOverTcp() {
        Needs.mpi("openmpi");
        try (Program verify = start("head", "verify --out out --hosts h1,h2 --size 8 --transport mpi --mpi openmpi")) {
            assertThat(verify.await().exited(0).result().checks())
                    .filteredOn(check -> !PatternInfo.of(check.key().pattern()).ofLibrary())
                    .extracting(check -> check.messages() > 0 ? "checked" : check.skipped())
                    .satisfiesExactly(
                            send -> assertThat(send).isEqualTo("checked"),
                            write -> assertThat(write).contains("no one-sided"),
                            read -> assertThat(read).contains("no one-sided"));
        }
    }

    @Test
    void endsAStoppedRankOnAnotherHost() {
        try (Program run = start("head", FaultsIT.LONG_RUN, "--hosts h1,h2")) {
            Program.signal(folder, "STOP", Program.rank(run.awaitFirstPoint().folder(), 1));

            FaultsIT.assertBrokeOff(run.await(), "rank 1 on h2", "stopped answering");
        }
    }

    @Test
    void namesBothEndsOfALinkThatGoesDown() {
        try (Program run = start("head", FaultsIT.LONG_RUN, "--hosts h1,h2")) {
            run.awaitFirstPoint();
            network.shell("h2", "ip route add blackhole 10.77.0.1/32");

            FaultsIT.assertBrokeOff(run.await(), "rank 0 on h1", "rank 1 on h2", "no progress");
        } finally {
            network.shell("h2", "ip route del blackhole 10.77.0.1/32");
        }
    }

    @Test
    void namesAHostThatCannotBeReached() {
        assertThat(run("head", "--hosts h1,10.77.0.99 --timeout 20s").exited(3).message())
                .contains("rank 1 on 10.77.0.99", "No route to host");
        Program.assertNothingLeft(folder);
    }

    @Test
    void namesAHostThatLacksTheInterface() {
        assertThat(run("head", "--hosts h1,h2 --interface ib0").exited(3).message())
                .containsPattern("rank \\d on h\\d")
                .contains("'ib0'", "eth0, lo");
    }
}
