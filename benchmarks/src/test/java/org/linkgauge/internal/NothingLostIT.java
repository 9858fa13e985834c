package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.testing.Matrices;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.ResultFixtures;

/** A matrix that is cut short, or runs out of something, says so and can go on. */
class NothingLostIT {
    private static final String MATRIX = "matrix --out out --pattern pingpong --warmup 0 " + Program.ANY_SPEED;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"result.json", "pairs/000001.bin"})
    void aSignalAtAnyTimeLeavesAFolderThatIsResumedAndNobodyJoinsBefore(String written) {
        try (Program run = Program.start(folder, Program.command(MATRIX, "--ranks 3 --min-runtime 200ms"))) {
            Program.awaitThat(
                    written + " is written",
                    () -> folder.resolve("out/" + written).toFile().length() > 0);
            if (written.startsWith("pairs")) {
                Program.signal(folder, "STOP", run.handle());
                assertThat(Program.linkgauge(folder, "matrix --resume out")
                                .exited(2)
                                .message())
                        .contains("in use");
                Program.signal(folder, "CONT", run.handle());
            }
            run.handle().destroy();
            Program.Ran cut = run.await().exited(3);

            assertThat(cut.err()).containsOnlyOnce("To measure the rest: linkgauge matrix --resume out\n");
            assertThat(cut.out().lines()).last().asString().startsWith("INCOMPLETE: the run did not finish");
        }
        Program.Ran rest = Program.linkgauge(folder, "matrix --resume out").exited(0);

        assertThat(Matrices.cells(rest, 0)).hasSize(6).allMatch(Cell::ok);
        assertThat(folder.resolve("out/result.json")).content().contains("\"verdict\" : \"pass\"", "\"drain\" : [ ]");
    }

    @Test
    void anUnfinishedMatrixOfTheFirstReleaseIsResumed() throws IOException {
        Program.run(
                        folder,
                        "cp -r",
                        Program.ROOT.resolve("benchmarks/src/test/resources/format-1/unfinished-matrix"),
                        "out")
                .exited(0);
        Path record = folder.resolve("out/result.json");
        Files.writeString(record, Files.readString(record).replace("node1", Host.name()));
        List<Cell> before = Matrices.cells(new Program.Ran(0, "", "", folder), 0);

        Program.Ran rest = Program.linkgauge(folder, "matrix --resume out", Program.ANY_SPEED)
                .exited(0);

        assertThat(before).hasSize(4);
        assertThat(Matrices.cells(rest, 0)).hasSize(12).allMatch(Cell::ok).containsAll(before);
        assertThat(ResultFixtures.read(folder.resolve("out")).result().format()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "prlimit --nofile=64|--ranks 24|'ulimit -n'",
                "prlimit --nofile=28|--ranks 4|'ulimit -n'",
                "env JDK_JAVA_OPTIONS=-Xmx5m|--ranks 4 --jvm-arg=-Xmx64m|Java heap"
            })
    void aLimitOfTheProcessIsNamedAndBlamesNobody(String limit, String options, String expected) {
        Program.Ran ran =
                Program.run(folder, limit, Program.command(MATRIX, options)).exited(3);

        assertThat(ran.err()).contains(expected).doesNotContain("firewall", "Lost rank");
        assertThat(ran.out()).doesNotContain("Finding");
        Program.assertNothingLeft(folder);
    }

    @Test
    void whatTheRanksPrintIsBoundedInBytes() throws IOException {
        Path java = Files.createDirectories(folder.resolve("jdk/bin")).resolve("java");
        Files.writeString(
                java,
                "#!/bin/sh\necho first\nhead -c 9000000 /dev/zero | tr '\\0' x\nseq 200000\nexec " + Program.JAVA
                        + " \"$@\"\n");
        assertThat(java.toFile().setExecutable(true)).isTrue();

        Program.linkgauge(folder, "run --out out --size 8 --jdk jdk", Program.BRIEF)
                .exited(0);

        assertThat(Files.readString(folder.resolve("out/ranks.log")))
                .hasSizeLessThan(1_100_000)
                .contains("rank 0: first", "rank 1: 200000", "left out");
    }
}
