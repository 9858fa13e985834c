package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.ResultFixtures;

class AbIT {
    private static final String BRIEF = "ab --size 8 --warmup 0 --min-runtime 5ms --out out";

    @TempDir
    Path folder;

    @Test
    void eachSideGetsItsOwnSettingsAndCompareRepeatsTheVerdict() throws IOException {
        Needs.adapter("ucp");
        String sides = "--transport ucp --env UCX_LOG_LEVEL=error --a-env UCX_TLS=sm --b-env UCX_TLS=tcp";
        Program.Ran ran = Program.linkgauge(folder, BRIEF, sides, "--env UCX_NET_DEVICES=lo --budget 1s --format json");
        assertThat(ran.status()).as(ran.err()).isIn(0, 1);
        JsonNode comparison = Json.MAPPER.readTree(ran.out());
        assertThat(comparison.path("interleaved").booleanValue()).isTrue();
        assertThat(comparison.at("/points/0/base_forks").intValue()).isEqualTo(2);
        Source a = ResultFixtures.read(folder.resolve("out/a"));
        Source b = ResultFixtures.read(folder.resolve("out/b"));
        assertThat(a.environment()).containsEntry("$UCX_TLS", "sm").containsEntry("$UCX_LOG_LEVEL", "error");
        assertThat(a.environment().get("ucp protocol")).doesNotContain("tcp");
        assertThat(b.environment().get("ucp protocol")).contains("tcp");
        assertThat(Program.linkgauge(folder, "compare out/a out/b --format json")
                        .out())
                .isEqualTo(ran.out());
        assertThat(folder.resolve("out/report.html")).exists();
        Program.assertNothingLeft(folder);
    }

    @Test
    void twoMpisTakeTurns() {
        Needs.mpi("openmpi");
        Needs.mpi("mpich");
        Program.Ran ran = Program.linkgauge(folder, BRIEF, "--transport mpi --a-mpi openmpi --b-mpi mpich --budget 1s");
        assertThat(ran.out()).as(ran.err()).containsPattern("mpi library +Open MPI.* MPICH");
    }

    /** CI has time only for the one of {@link GpuHostsIT}. */
    static Stream<String> loaded() {
        return Stream.of(
                        "tcp --b-probe-traffic-class 184",
                        "mpi --mpi openmpi",
                        "ucp --interface lo",
                        "ofi --provider shm")
                .filter(transport -> Needs.byHand());
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("loaded")
    void aLoadedRunTakesTurnsToo(String transport) {
        Program.Ran ran = Program.linkgauge(
                folder, BRIEF, "--pattern loaded --load 5MB/s --budget 1s --transport", transport, Program.QUICK_JIT);

        assertThat(ran.status()).as(ran.err()).isIn(0, 1);
        assertThat(ran.out()).contains(" loaded load 5MB/s");
        for (String side : List.of("a", "b")) {
            Result result = ResultFixtures.read(folder.resolve("out/" + side)).result();
            assertThat(result.plan().get("probe-traffic-class"))
                    .isEqualTo(side.equals("b") && transport.startsWith("tcp") ? "184" : null);
            assertThat(result.points())
                    .hasSize(2)
                    .allMatch(point -> point.forks().size() == 2);
            assertThat(result.points().get(1).loadMbS().orElseThrow()).isPositive();
        }
    }

    @Test
    void aSideThatCannotStartIsNamed() {
        Program.Ran ran =
                Program.linkgauge(folder, BRIEF, "--b-jvm-arg=-XX:+NoSuchFlag").exited(3);
        assertThat(ran.message()).contains("side B");
        Program.assertNothingLeft(folder);
    }

    @Test
    void anInterruptedRunKeepsItsRounds() {
        try (Program program = Program.start(folder, Program.command(BRIEF, "--threshold 0.1%"))) {
            Program.awaitThat("a round is saved", () -> Files.exists(folder.resolve("out/b/result.json")));
            Program.signal(folder, "TERM", program.handle());
            assertThat(program.await().exited(3).message()).contains("interrupted");
        }
        assertThat(ResultFixtures.read(folder.resolve("out/b")).sweeps()).hasSize(1);
        Program.assertNothingLeft(folder);
    }
}
