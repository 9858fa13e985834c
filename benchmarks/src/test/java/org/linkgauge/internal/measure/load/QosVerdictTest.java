package org.linkgauge.internal.measure.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Samples;

class QosVerdictTest {
    private static Point point(String load, long roundTripNs) {
        Workload probe = Workload.of("tcp", Patterns.LOADED, MemoryPair.parse("host"), 8, 1);
        Histogram histogram = new Histogram(3);
        histogram.recordValueWithCount(roundTripNs, 1000);
        Samples samples = Samples.of(
                List.of(new Samples.Iteration(1000, 1000 * roundTripNs)), roundTripNs, roundTripNs, histogram);
        return Point.planned(probe.key().under(load), probe.scale()).withFork(1, Route.UNKNOWN, List.of(), samples);
    }

    @ParameterizedTest
    @CsvSource({"100, 8000, class works, false", "7000, 8000, does not work, true", "90, 150, cannot be judged, false"})
    void judgesAClassOnlyIfTheLoadMakesAQueue(long ownUs, long sameUs, String words, boolean finding) {
        List<Point> points = List.of(
                point("0", 80_000),
                point("max", 1000 * ownUs),
                point("0 same-class", 80_000),
                point("max same-class", 1000 * sameUs));
        assertThat(QosVerdict.of(points)).singleElement().satisfies(verdict -> {
            assertThat(verdict.words()).contains(words);
            assertThat(verdict.finding().isPresent()).isEqualTo(finding);
        });
    }

    @Test
    void theLoadLeavesTheProbesRanksAlone() {
        assertThat(LoadTopology.STREAM.groups(6)).containsExactly(List.of(4, 1), List.of(3, 2));
        assertThat(LoadTopology.INCAST.groups(6)).containsExactly(List.of(4, 3, 2, 1));
    }
}
