package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.linkgauge.internal.analysis.diagnosis.Cluster;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.testing.Browser;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** A large matrix fits a small heap, because nothing holds it whole. */
@Execution(ExecutionMode.CONCURRENT)
class LargeMatrixIT {
    private static final int RANKS = Needs.byHand() ? 4096 : 2112;
    private static final String HEAP = "-Xmx" + RANKS / 8 + "m";

    /** Under 12 bytes for each pair, with all else. */
    private static final String SMALL_HEAP = "-Xmx48m";

    /** Writes the made-up result into a folder. */
    public static void main(String[] arguments) {
        Cluster cluster =
                new Cluster(RANKS / 4, 4).slow((src, dst) -> src == 1234 || (src / 64 == 2) != (dst / 64 == 2));
        if (arguments[1].equals("dead")) {
            cluster.dead((src, dst) -> Math.floorMod(dst - src, RANKS) <= RANKS / 2);
        }
        Recording recording = new Recording(new Recording.Heading("matrix", List.of(), "", Map.of()), unused -> {});
        ResultFolder.create(Path.of(arguments[0])).saveCopy(recording.finish().withMatrix(cluster.matrix()), cluster);
    }

    private static void write(Path folder, String fault) {
        Program.run(
                        folder,
                        "nice -n 19",
                        Program.JAVA,
                        HEAP,
                        "-cp",
                        System.getProperty("java.class.path"),
                        LargeMatrixIT.class.getName(),
                        "out",
                        fault)
                .exited(0);
    }

    private static Program.Ran diagnose(Path folder, String options) {
        return Program.run(
                        folder,
                        "nice -n 19 env JDK_JAVA_OPTIONS=" + SMALL_HEAP,
                        Program.command("matrix --from out", options))
                .exited(1);
    }

    @Test
    void halfOfThePairsAreDead(@TempDir Path folder) {
        write(folder, "dead");
        List<String> findings = diagnose(folder, "")
                .out()
                .lines()
                .filter(line -> line.startsWith("Finding: "))
                .toList();

        assertThat(findings)
                .hasSize(1000)
                .last()
                .asString()
                .contains("In all, " + RANKS * (RANKS / 2) + " directed pairs are dead");
    }

    @Test
    void isWrittenReadAndDiagnosed(@TempDir Path folder) {
        write(folder, "slow");

        Program.Ran ran = diagnose(folder, "");

        assertThat(ran.out()).contains(RANKS * (RANKS - 1) + " directed pairs");
        assertThat(ran.out()
                        .lines()
                        .filter(line -> line.startsWith("Finding: "))
                        .map(line -> line.split(": ", 3)[1]))
                .containsExactly(
                        "the uplink of switch s2 is slow in both directions",
                        "rank 1234 on n308 is slow to everyone when it sends");
        assertThat(folder.resolve("out/summary.csv")).doesNotExist();
        assertThat(diagnose(folder, "--expect-bandwidth 100GB/s").out())
                .containsPattern(
                        "Finding: the whole cluster misses the limit.*, " + RANKS * (RANKS - 1) + " directed pairs");
        try (Browser browser = new Browser()) {
            browser.open(folder.resolve("out/report.html"));
            browser.assertNoErrors();
            assertThat(browser.texts(".hint")).anyMatch(hint -> hint.contains("only the worst of every"));
            // The slow rank is in sight in every column.
            assertThat(browser.series(browser.all(".chart.map").get(0), "heatmap")
                            .toString())
                    .contains(",1234,");
        }
    }
}
