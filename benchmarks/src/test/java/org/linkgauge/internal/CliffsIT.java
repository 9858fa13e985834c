package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** {@code run --find-cliffs} and {@code run --precision}. */
@Isolated
class CliffsIT {
    @TempDir
    Path folder;

    /** A rendezvous costs several times an eager message of such a size, which no noise hides. */
    @ParameterizedTest
    @ValueSource(ints = {700, 3001})
    void followsUcxsRendezvousThreshold(int threshold) {
        Needs.adapter("ucp");
        Program.Ran ran = Program.linkgauge(
                        folder,
                        "run --out out --forks 1 --transport ucp --interface lo --find-cliffs --size 512..4KiB --env",
                        "UCX_RNDV_THRESH=" + threshold)
                .exited(0);
        assertThat(ran.result().cliffs())
                .filteredOn(cliff -> "UCX_RNDV_THRESH".equals(cliff.setting()))
                .extracting(cliff -> cliff.key().sizeBytes())
                .containsExactly((long) threshold);
        assertThat(ran.result().points())
                .allSatisfy(ConformanceIT::assertSound)
                .map(point -> point.key().sizeBytes())
                .isSorted()
                .contains(threshold - 1L, (long) threshold);
        assertThat(ran.out()).contains("from " + (threshold - 1) + " to " + threshold + " bytes");
    }

    @Test
    void aPrecisionAddsForksUntilEachIntervalMeetsItOrTheBudgetIsSpent() {
        Program.Ran ran =
                Program.linkgauge(folder, "run --out out --size 8,64 --precision 99% --budget 8s", Program.BRIEF);
        List<Point> points = ran.exited(0).result().points();
        assertThat(points).hasSize(2).allMatch(point -> point.forks().size() > 1);
        boolean met = points.stream()
                .allMatch(point -> point.figures().latencyHighNs()
                        <= 1.99 * point.figures().latencyMeanNs());
        assertThat(ran.err().contains("still wider than asked")).isNotEqualTo(met);
    }

    @Test
    void aPrecisionThatTheBudgetDoesNotAllowIsSaidToBeMissed() {
        Program.Ran ran =
                Program.linkgauge(folder, "run --out out --size 8 --precision 0.001% --budget 1ms", Program.BRIEF);
        assertThat(ran.exited(0).err()).contains("1 of 1 intervals are still wider than asked");
    }
}
