package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.testing.GpuDouble;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.TestNetwork;

/** Latency under load, between two hosts whose link has a bulk class and a priority class. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Isolated
class LoadedIT {
    private static final String TWO_CLASSES = "tc qdisc replace dev eth0 root handle 1: htb default 20;"
            + " tc class add dev eth0 parent 1: classid 1:1 htb rate 200mbit quantum 1514;"
            + " tc class add dev eth0 parent 1:1 classid 1:10 htb rate 20mbit ceil 200mbit prio 0 quantum 1514;"
            + " tc class add dev eth0 parent 1:1 classid 1:20 htb rate 180mbit ceil 200mbit prio 1 quantum 1514;"
            + " tc filter add dev eth0 parent 1: protocol ip u32 match ip tos 0xb8 0xfc flowid 1:10";

    private TestNetwork network;

    @TempDir
    Path folder;

    @BeforeAll
    void makeHosts(@TempDir Path home) throws IOException {
        network = new TestNetwork(home, 2);
        network.shell("h1", TWO_CLASSES);
    }

    @AfterAll
    void removeHosts() {
        if (network != null) {
            network.close();
        }
    }

    /** A busy machine can delay a probe as the queue does, so the class's own counter shows which way the probes went. */
    @Test
    void aPriorityClassKeepsTheProbeOutOfTheQueue() {
        long before = packetsInThePriorityClass();
        Program.Ran ran = across("--profile qos --load 50%,max --min-runtime 500ms");
        System.out.println(ran.out());
        Map<String, Point> byLoad = ran.result().points().stream()
                .collect(Collectors.toMap(point -> point.key().load(), point -> point));
        assertThat(byLoad).containsOnlyKeys("0", "50%", "max", "0 same-class", "50% same-class", "max same-class");
        assertThat(packetsInThePriorityClass() - before).isGreaterThan(500);
        assertThat(byLoad.get("max same-class").figures().latencyP50Ns()).isGreaterThan(500e3);
        assertThat(byLoad.get("max").loadMbS().orElseThrow()).isBetween(8.0, 25.0);
        assertThat(byLoad.get("50%").loadMbS().orElseThrow()).isBetween(3.0, 13.0);
        assertThat(byLoad.get("max").figures().samples()).isEqualTo(500);
        assertThat(byLoad.get("max").route())
                .extracting(Route::srcHost, Route::dstHost)
                .containsExactly("h1", "h2");
    }

    @Test
    void aClassThatTheNetworkDoesNotKnowIsAFinding() {
        Program.Ran ran = across("--profile qos --probe-traffic-class 40 --min-runtime 500ms");
        assertThat(ran.out()).doesNotContain("The priority class works");
        assertThat(ran.exited(ran.result().findings().isEmpty() ? 0 : 1).out())
                .containsAnyOf("Finding: the priority class does not protect the probe", "cannot be judged");
    }

    /** Of 3,000 probes, some 200 fall due in the stop. One that waited for each answer would show it in one. */
    @Test
    void aPeerThatIsStoppedShowsInTheTail() {
        try (Program program = Program.start(
                folder,
                Program.command(
                        "run --out out --pattern loaded --load 0 --size 8,9 --wait block --forks 1 --warmup 0 --min-runtime 3s"))) {
            program.awaitFirstPoint();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(700));
            long peer = Program.rank(folder, 3).pid();
            Program.run(folder, List.of("sh", "-c", "kill -STOP " + peer + "; sleep 0.2; kill -CONT " + peer))
                    .exited(0);
            Figures figures = program.await().exited(0).result().points().get(1).figures();
            assertThat(figures.samples()).isEqualTo(3000);
            assertThat(figures.latencyMaxNs()).isGreaterThan(99e6);
            assertThat(figures.latencyP99Ns()).isGreaterThan(80e6);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "incast --transport mpi --mpi openmpi --env OMPI_MCA_btl=self,vader",
                "alltoall --transport ucp --interface lo"
            })
    void furtherRanksMakeOtherKindsOfLoad(String options) {
        Needs.mpi("openmpi");
        Needs.adapter("ucp");
        Result result = Program.linkgauge(
                        folder,
                        "run --out out --pattern loaded --ranks 5 --load 20MB/s --forks 1 --warmup 0 --min-runtime 300ms --load-pattern",
                        options)
                .exited(0)
                .result();
        assertThat(result.points()).hasSize(2).allSatisfy(ConformanceIT::assertSound);
        assertThat(result.points().get(1).loadMbS().orElseThrow()).isBetween(1.0, 23.0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"nccl", "tcp --wait block"})
    void probesAndLoadsGpuMemory(String transport) {
        Program.Ran ran = Program.run(
                folder,
                GpuDouble.environment(),
                Program.command(
                        "run --out out --pattern loaded --memory device --load 5MB/s --forks 1 --warmup 0 --min-runtime 100ms --transport",
                        transport));
        assertThat(GpuDouble.wellUsed(ran.exited(0)).result().points())
                .hasSize(2)
                .allSatisfy(ConformanceIT::assertSound);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "2|--pattern loaded --transport mpi --probe-traffic-class 8|mpi cannot set a probe's traffic class",
                "2|--transport mpi --traffic-class 8|does not apply to mpi",
                "2|--pattern loaded --ranks 3|2 or more for the load",
                "2|--pattern loaded --load 50|write 0, a share as 50%",
                "2|--pattern loaded,pingpong|run it by itself",
                "2|--load max|--load is for --pattern loaded",
                "2|--pattern loaded --check-qos|--probe-traffic-class",
                "3|--traffic-class 46|four times the DSCP",
                "3|--transport ucp --interface lo --traffic-class 8|cannot set --traffic-class",
                "3|--transport ofi --provider shm --traffic-class low-latency|would ignore the traffic class"
            })
    void noOptionIsIgnored(int status, String options, String cause) {
        Needs.adapter("ucp");
        Needs.adapter("ofi");
        assertThat(Program.linkgauge(folder, "run --size 8", Program.BRIEF, options)
                        .exited(status)
                        .message())
                .contains(cause);
    }

    private long packetsInThePriorityClass() {
        String statistics = network.shell("h1", "tc -s class show dev eth0 classid 1:10");
        return Long.parseLong(statistics.replaceFirst("(?s).* bytes (\\d+) pkt.*", "$1"));
    }

    private Program.Ran across(String options) {
        return Program.run(
                folder,
                network.on(TestNetwork.HEAD),
                Program.command(
                        "run --out out --hosts h1,h2 --wait block --forks 1", options, network.sshOptions(folder)));
    }
}
