package org.linkgauge.internal.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.linkgauge.internal.platform.host.Interference;
import org.linkgauge.internal.result.Disturbance;

class DisturbanceTest {
    private static final long ELAPSED_NS = 100_000_000;
    private static final Interference CALM = new Interference(ELAPSED_NS, 0, 1, 1_000_000, 0);

    @Test
    void aPointSaysWhatDisturbedEitherRank() {
        assertThat(PairTrial.disturbances(List.of(CALM, CALM), false)).isEmpty();
        assertThat(PairTrial.disturbances(List.of(CALM, new Interference(ELAPSED_NS, 1, 20, 0, 0)), false))
                .containsExactly(Disturbance.GC, Disturbance.COMPILATION);
        assertThat(PairTrial.disturbances(List.of(new Interference(ELAPSED_NS, 0, 0, ELAPSED_NS / 2, 0), CALM), false))
                .containsExactly(Disturbance.PREEMPTED);
    }

    @Test
    void theMeterSeesACollection() {
        Interference.Meter meter = new Interference.Meter();
        Interference before = meter.read();
        System.gc();

        assertThat(meter.read().since(before).collections()).isPositive();
    }
}
