package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.platform.host.Cpu;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.RankRecord;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** {@code linkgauge run} and {@code doctor} on this host, as a user sees them. */
class RunIT {
    @TempDir
    Path folder;

    @Test
    void printsTablesAndWritesItsFilesUnderADecimalCommaLocale() throws IOException {
        String label = "=1+1, \"Größe\"";
        List<String> german =
                List.of("env", "LC_ALL=C.UTF-8", "JAVA_TOOL_OPTIONS=-Duser.language=de -Duser.country=DE");
        Program.Ran ran = Program.run(
                        folder,
                        german,
                        Program.command(
                                "run --profile quick --forks 2 --size 0,1K --min-runtime 20ms --out out --label",
                                List.of(label)))
                .exited(0);

        assertThat(ran.out())
                .contains("tcp pingpong", "tcp unidirectional", "(lo)", "Latency histogram at 0 B")
                .doesNotContainPattern("\\d,\\d");
        assertThat(ran.err()).contains("fork 2 of 2");
        Result result = ran.result();
        assertThat(result.label()).isEqualTo(label);
        assertThat(result.plan()).contains(entry("forks", "2"), entry("pattern", "pingpong,unidirectional"));
        assertThat(result.points()).hasSize(4).allSatisfy(point -> {
            assertThat(point.forks()).hasSize(2);
            assertThat(point.figures().latencyMeanNs())
                    .isBetween(point.figures().latencyLowNs(), point.figures().latencyHighNs());
        });
        assertThat(result.jobs().get(0).ranks().stream().map(RankRecord::cpu).distinct())
                .hasSize(Math.min(2, Cpu.allowed().size()));
        assertThat(folder.resolve("out/result.json")).content().doesNotContain("NaN", "Infinity");

        List<String> csv = Files.readAllLines(folder.resolve("out/summary.csv"));
        assertThat(csv.get(0))
                .startsWith(
                        "transport,pattern,operation,src_memory,dst_memory,path,size_bytes,window,load,checked,src_rank,dst_rank,label,src_host,dst_host,src_device,dst_device,")
                .contains(
                        ",forks,samples,latency_mean_ns,",
                        ",latency_p50_ns,latency_p99_ns,latency_p999_ns,latency_max_ns,bandwidth_mb_s,",
                        ",status,");
        assertThat(csv.get(2))
                .startsWith("tcp,pingpong,send,host,host,direct,1024,1,,false,0,1,\"'=1+1, \"\"Größe\"\"\",");
        assertThat(csv).hasSize(5);
        assertThat(Proc.list(folder.resolve("out").toString()))
                .contains("jmh.json")
                .noneMatch(name -> name.startsWith("."));
    }

    @Test
    void runsWhenTheHostNameResolvesToNothing() throws IOException {
        Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.1.1 elsewhere\n");
        Program.Ran ran = Program.run(
                folder,
                List.of("env", "JAVA_TOOL_OPTIONS=-Djdk.net.hosts.file=" + hosts),
                Program.command("run --size 8 --out out", Program.BRIEF));

        assertThat(ran.exited(0).result().points().get(0).route().dstDevice()).isEqualTo("lo");
    }

    @ParameterizedTest
    @CsvSource({
        "openmpi,OMPI_MCA_btl=self;tcp --env OMPI_MCA_btl_tcp_if_include=lo",
        "mpich,UCX_TLS=tcp;self --env UCX_NET_DEVICES=lo --env MPIR_CVAR_NOLOCAL=1"
    })
    void showsThatMpiFellBackToTcp(String mpi, String variables) {
        Needs.mpi(mpi);
        Program.Ran ran = Program.linkgauge(
                        folder,
                        "run --transport mpi --size 64K --out out",
                        Program.BRIEF,
                        "--mpi",
                        mpi,
                        "--env",
                        variables.replace(';', ','))
                .exited(0);

        assertThat(ran.out()).contains(mpi.equals("mpich") ? "MPICH" : "Open MPI", "/tcp", "(lo)");
    }

    @Test
    void showsThatUcxFellBackToTcp() {
        Needs.adapter("ucp");
        Result result = Program.linkgauge(
                        folder,
                        "run --transport ucp --size 8 --interface lo --env UCX_TLS=tcp --out out",
                        Program.BRIEF)
                .exited(0)
                .result();

        assertThat(result.points().get(0).route())
                .extracting(Route::protocol, Route::srcDevice)
                .containsExactly("tcp", "lo");
        assertThat(result.jobs().get(0).ranks().get(1).environment()).containsEntry("UCX_TLS", "tcp");
    }

    @Test
    void skipsASizeThatOneRankCannotAllocateAndGoesOn() throws IOException {
        Path java = Files.createDirectories(folder.resolve("jdk/bin")).resolve("java");
        Files.writeString(
                java, "#!/bin/sh\n[ $LINKGAUGE_RANK = 1 ] && ulimit -d 700000\nexec '" + Program.JAVA + "' \"$@\"\n");
        Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
        Program.Ran ran = Program.linkgauge(folder, "run --ranks 3 --jdk jdk --size 384M,1T,8 --out out", Program.BRIEF)
                .exited(0);

        assertThat(ran.result().points())
                .extracting(point -> Names.of(point.status()))
                .containsExactly("skipped", "skipped", "ok");
        assertThat(ran.result().points().get(0).reason()).contains("rank 1", "402653184 bytes");
        assertThat(ran.err()).contains("Skipped tcp pingpong 1 TiB");
    }

    @Test
    void doctorListsEachTransportAsWorking() {
        Needs.mpi("openmpi");
        Needs.mpi("mpich");
        Needs.adapter("ucp");
        String out = Program.linkgauge(folder, "doctor --transport tcp,mpi,ucp --env UCX_NET_DEVICES=lo")
                .exited(0)
                .out();

        assertThat(out).contains("Open MPI", "MPICH", "UCX", "NIO").doesNotContain("not working");
    }

    @Test
    void aMissingAdapterCostsOnlyItsTransportAndNamesThePackage() throws IOException {
        Path bare = Files.copy(Path.of(Program.JAR), folder.resolve("benchmarks.jar"));
        Program.Ran ran = Program.run(
                        folder,
                        List.of(Program.JAVA, "-jar"),
                        bare,
                        "--transport ucp,tcp --size 8 --out out",
                        Program.BRIEF)
                .exited(3);

        assertThat(ran.message()).contains("ucp", "libucx-dev");
        assertThat(ran.result().points())
                .extracting(Point::status)
                .containsExactly(Point.Status.SKIPPED, Point.Status.OK);
        assertThat(Program.run(folder, List.of(Program.JAVA, "-jar"), bare, "doctor --transport ucp")
                        .exited(3)
                        .out())
                .contains("not working", "libucx-dev");
    }

    @Test
    void aLibraryThatWillNotLoadIsNamedWithItsRank() throws IOException {
        Needs.adapter("ucp");
        Files.writeString(folder.resolve("libucp.so.0"), "not a library");
        Program.Ran ran = Program.linkgauge(
                        folder, "run --transport ucp --out out --env", List.of("LD_LIBRARY_PATH=" + folder))
                .exited(3);

        assertThat(ran.message()).containsPattern("rank \\d on " + Host.name()).contains("libucp.so.0", "libucx-dev");
    }
}
