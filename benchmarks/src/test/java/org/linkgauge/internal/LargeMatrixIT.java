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
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** A large matrix fits a small heap, because nothing holds it whole. */
@Execution(ExecutionMode.CONCURRENT)
class LargeMatrixIT {
    private static final int RANKS = Needs.byHand() ? 4096 : 2048;
    private static final String HEAP = "-Xmx" + RANKS / 8 + "m";

    /** Writes the made-up result into a folder. */
    public static void main(String[] arguments) {
        Cluster cluster =
                new Cluster(RANKS / 4, 4).slow((src, dst) -> src == 1234 || (src / 64 == 2) != (dst / 64 == 2));
        Recording recording = new Recording(new Recording.Heading("matrix", List.of(), "", Map.of()), unused -> {});
        ResultFolder.create(Path.of(arguments[0])).saveCopy(recording.finish().withMatrix(cluster.matrix()), cluster);
    }

    @Test
    void isWrittenReadAndDiagnosed(@TempDir Path folder) {
        Program.run(
                        folder,
                        "nice -n 19",
                        Program.JAVA,
                        HEAP,
                        "-cp",
                        System.getProperty("java.class.path"),
                        getClass().getName(),
                        "out")
                .exited(0);

        Program.Ran ran = Program.run(
                        folder, "nice -n 19 env JDK_JAVA_OPTIONS=" + HEAP, Program.command("matrix --from out"))
                .exited(1);

        assertThat(ran.out()).contains(RANKS * (RANKS - 1) + " directed pairs");
        assertThat(ran.out()
                        .lines()
                        .filter(line -> line.startsWith("Finding: "))
                        .map(line -> line.split(": ", 3)[1]))
                .containsExactly(
                        "the uplink of switch s2 is slow in both directions",
                        "rank 1234 on n308 is slow to everyone when it sends");
        assertThat(folder.resolve("out/summary.csv")).doesNotExist();
    }
}
