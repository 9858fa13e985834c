package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.linkgauge.internal.result.Check;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.testing.GpuDouble;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** {@code verify} and {@code --check}, on sound transports and on an MPI that damages what it receives. */
@Isolated
class VerifyIT {
    private static final String MPI = "--transport mpi --mpi openmpi --env OMPI_MCA_btl=self,vader";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"altered, 0", "stale, 30000", "shifted, 4096", "overrun, 12344"})
    void namesTheFirstDamagedSizeAndTheKindOfDamage(String kind, int above) {
        Program.Ran ran = damaged(kind + " " + above + " 99999", "verify --operation send --size 0,32769");
        assertThat(ran.exited(1).result().findings()).singleElement().satisfies(finding -> {
            assertThat(finding.kind()).isEqualTo("corrupt-data");
            assertThat(finding.evidence())
                    .containsEntry("first_size_bytes", above + 1)
                    .containsEntry("last_size_bytes", 32_769)
                    .containsEntry("damage", kind)
                    .containsKeys("offset", "expected", "actual");
            assertThat(ran.out()).contains("WRONG DATA", finding.message());
        });
    }

    @Test
    void findsBothEndsOfARangeAndItsCommandShowsTheFaultAgain() throws IOException {
        Finding finding = damaged("truncated 903 1648", "verify --operation send --max-size 4KiB")
                .exited(1)
                .result()
                .findings()
                .get(0);
        assertThat(finding.message()).contains("from 904 to 1648 bytes arrive wrong", "byte 903 is 0x00");

        Path again = Files.createDirectory(folder.resolve("again"));
        String command = finding.evidence().get("command").toString().replaceFirst("^linkgauge", Program.SCRIPT);
        Program.Ran ran = Program.run(again, List.of("sh", "-c", command + " --out out"));
        assertThat(ran.exited(1).out()).contains("messages of 904 bytes arrive wrong");
    }

    @Test
    void aCheckedRunSeesWhatTheLastMessageAloneWouldHide() {
        Result result = damaged("stale 100 99999", "run --check --size 64,128 " + Program.BRIEF)
                .exited(1)
                .result();
        assertThat(result.points()).allMatch(point -> point.key().checked());
        assertThat(result.points()).extracting(Point::status).containsExactly(Point.Status.OK, Point.Status.FAILED);
        assertThat(result.findings().get(0).evidence()).containsEntry("damage", "stale");
    }

    @ParameterizedTest
    @MethodSource("org.linkgauge.internal.ConformanceIT#onHostMemory")
    void findsNothingOnASoundTransport(ConformanceIT.Variant variant) {
        variant.needs().run();
        boolean ucx = variant.transport().name().equals("ucp");
        Program.Ran ran = Program.run(
                folder, variant.commandOf("verify --strict --max-size " + (ucx || Needs.byHand() ? "16KiB" : "16")));
        Result result = ran.exited(0).result();
        assertThat(result.findings()).isEmpty();
        assertThat(result.checks())
                .filteredOn(check -> check.key().info().ofLibrary())
                .hasSize(Map.of("mpi", 9, "nccl", 8)
                        .getOrDefault(variant.transport().name(), 0));
        assertThat(result.checks())
                .filteredOn(check -> !check.key().info().ofLibrary())
                .hasSize(variant.transport().oneSided() ? 3 : 1)
                .allSatisfy(check -> {
                    assertThat(check.sizes()).isGreaterThan(12);
                    assertThat(check.messages()).isGreaterThan(100L * 12);
                });
        if (ucx) {
            assertThat(result.checks().get(0).sizes())
                    .as("UCX's own thresholds, which are no powers of two")
                    .isGreaterThanOrEqualTo(53 + 6);
        }
    }

    @Test
    void findsTheSizeFromWhichGpuDataLandsAfterItsCompletion() {
        Program.Ran ran = onNccl("DOUBLE_LATE=65432", "--pattern unidirectional --size 65400,65500");

        assertThat(ran.exited(1).result().findings())
                .singleElement()
                .satisfies(finding -> assertThat(finding.evidence())
                        .containsEntry("first_size_bytes", 65_433)
                        .containsEntry("damage", "late"));
    }

    @Test
    void bisectsAHangInNewJobsAndGoesOn() {
        Program.Ran ran =
                onNccl("DOUBLE_HANG=1001", "--pattern unidirectional,allgather --size 1000,1003 --timeout 4s");

        Result result = ran.exited(1).result();
        assertThat(result.findings()).singleElement().satisfies(finding -> {
            assertThat(finding.kind()).isEqualTo("hang");
            assertThat(finding.evidence()).containsEntry("first_size_bytes", 1002);
        });
        assertThat(result.failures()).isEmpty();
        assertThat(result.checks()).extracting(Check::skipped).containsExactly("from 1002 bytes: no data moved", null);
        assertThat(ran.out()).contains("HANGS; left out from 1002", "raise --timeout");
        Program.assertNothingLeft(folder);
    }

    private Program.Ran onNccl(String fault, String options) {
        return Program.run(
                folder,
                GpuDouble.environment(fault),
                Program.command("verify --out out --transport nccl", options, Program.QUICK_JIT));
    }

    private Program.Ran damaged(String damage, String command) {
        Needs.mpi("openmpi");
        Path library = folder.resolve("damage.so");
        Program.run(
                        folder,
                        "mpicc.openmpi -shared -fPIC -Wall -Wextra -Werror -o",
                        library,
                        Program.ROOT.resolve("benchmarks/src/test/c/damage.c"))
                .exited(0);
        return Program.linkgauge(
                folder,
                command,
                "--out out",
                MPI,
                List.of("--env", "LD_PRELOAD=" + library, "--env", "DAMAGE=" + damage));
    }
}
