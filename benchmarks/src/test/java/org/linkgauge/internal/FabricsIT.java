package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.result.RankRecord;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** What a user is told when a fabric, a provider or an operation is not there. */
class FabricsIT {
    @TempDir
    Path folder;

    @Test
    void anOperationThatNoTransportHasIsRefusedAtOnce() {
        assertThat(Program.linkgauge(folder, "run --transport tcp,psm2 --operation read")
                        .exited(2)
                        .message())
                .contains("tcp has no one-sided transfers", "mpi, ucp, verbs, ofi, portals");
    }

    @Test
    void whatOneTransportOrSizeCannotDoIsSkippedWithTheReason() {
        Needs.adapter("ucp");
        Result result = run("--transport tcp,ucp --interface lo --operation write --size 0,8")
                .exited(0)
                .result();

        assertThat(result.points())
                .extracting(point -> point.status() + " " + point.reason())
                .satisfiesExactly(
                        tcp -> assertThat(tcp).startsWith("skipped").contains("tcp has no one-sided"),
                        tcp -> assertThat(tcp).startsWith("skipped").contains("tcp has no one-sided"),
                        empty -> assertThat(empty).startsWith("skipped").contains("nothing would cross the link"),
                        written -> assertThat(written).startsWith("ok"));
    }

    @ParameterizedTest
    @CsvSource({
        "--provider nosuch, no provider nosuch here",
        "--provider tcp --device cxi9, no domain 'cxi9'",
    })
    void aMissingProviderOrDomainIsNamed(String options, String expected) {
        Needs.adapter("ofi");
        assertThat(run("--transport ofi --size 8 " + options).exited(3).message())
                .contains(expected);
    }

    @Test
    void aWindowThatWouldJamTheShmProviderIsSkipped() {
        Needs.adapter("ofi");
        assertThat(run("--transport ofi --provider shm --pattern bidirectional --size 8 --window 2000")
                        .exited(3)
                        .err())
                .contains("lower --window");
    }

    @Test
    void doctorTriesARealExchangeOnEachFabric() {
        Needs.psm2();
        Needs.adapter("ofi");
        Program.Ran ran = Program.run(
                folder,
                Program.ROOT.resolve("scripts/psm2-loopback"),
                Program.command("doctor --transport verbs,psm2,ofi --env FI_PROVIDER=shm"));

        // The script hides /dev/infiniband, so verbs fails on any machine.
        assertThat(ran.exited(3).out())
                .containsPattern("verbs +not working ")
                .containsPattern("psm2 +working +PSM2 API .* over shm")
                .containsPattern("ofi +working +libfabric .* over shm");
    }

    @Test
    void psm2LeavesEachRankOnItsCore() {
        Needs.psm2();
        try (Program program = Program.start(
                folder,
                Program.ROOT.resolve("scripts/psm2-loopback"),
                Program.command("run --out out --transport psm2 --forks 1 --warmup 0 --min-runtime 1s"))) {
            program.awaitFirstPoint();
            for (RankRecord rank :
                    Program.result(folder).orElseThrow().jobs().get(0).ranks()) {
                String threads = "/proc/" + Program.rank(folder, rank.rank()).pid() + "/task/";
                assertThat(Proc.list(threads))
                        .map(thread -> Proc.field(threads + thread + "/status", "Cpus_allowed_list")
                                .orElse(""))
                        .contains(Integer.toString(rank.cpu()));
            }
        }
    }

    private Program.Ran run(String options) {
        return Program.linkgauge(folder, "run --out out", Program.BRIEF, Program.QUICK_JIT, options);
    }
}
