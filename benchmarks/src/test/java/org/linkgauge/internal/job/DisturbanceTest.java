package org.linkgauge.internal.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.linkgauge.internal.platform.host.Interference;
import org.linkgauge.internal.result.Disturbance;
import org.linkgauge.internal.result.Route;

class DisturbanceTest {
    private static final long ELAPSED_NS = 100_000_000;
    private static final Interference CALM = new Interference(ELAPSED_NS, 0, 0, 1, 0, 1_000_000, 0);

    @Test
    void aPointSaysWhatDisturbedEitherRank() {
        assertThat(PairTrial.disturbances(List.of(CALM, CALM), false)).isEmpty();
        assertThat(PairTrial.disturbances(List.of(CALM, new Interference(ELAPSED_NS, 1, 2, 20, 0, 0, 0)), false))
                .containsExactly(Disturbance.GC, Disturbance.COMPILATION);
        assertThat(PairTrial.disturbances(
                        List.of(new Interference(ELAPSED_NS, 0, 0, 0, 0, ELAPSED_NS / 2, 0), CALM), false))
                .containsExactly(Disturbance.PREEMPTED);
    }

    @Test
    void theMeterSeesACollection() {
        Interference.Meter meter = new Interference.Meter();
        Interference before = meter.read();
        System.gc();

        assertThat(meter.read().since(before).collections()).isPositive();
    }

    @Test
    void aPreemptedPointIsMeasuredAgainWithinABound() {
        for (int preempted : List.of(1, 100)) {
            int[] attempts = {0};
            PairTrial.Outcome outcome = Warmup.measureSettled(() -> new PairTrial.Measured(
                    Route.UNKNOWN, null, attempts[0]++ < preempted ? List.of(Disturbance.PREEMPTED) : List.of(), null));

            assertThat(attempts[0]).isEqualTo(preempted == 1 ? 2 : Warmup.ATTEMPTS);
            assertThat(((PairTrial.Measured) outcome).disturbances()).hasSize(preempted == 1 ? 0 : 1);
        }
    }

    @Test
    void aSuspendedAttemptDoesNotReplaceAPreemptedOne() {
        Iterator<Disturbance> attempts = List.of(Disturbance.PREEMPTED, Disturbance.PREEMPTED, Disturbance.SUSPENDED)
                .iterator();

        assertThat(Warmup.measureSettled(
                        () -> new PairTrial.Measured(Route.UNKNOWN, null, List.of(attempts.next()), null)))
                .isEqualTo(new PairTrial.Measured(Route.UNKNOWN, null, List.of(Disturbance.PREEMPTED), null));
    }

    @Test
    void waitingForAPartnerOnTheSameCoreIsNoExcuse() {
        Interference waited = new Interference(ELAPSED_NS, 1, 2, 0, 0, 30_000_000, 0);

        assertThat(waited.heldUpNs(0)).isEqualTo(32_000_000);
        assertThat(waited.heldUpNs(40_000_000)).isEqualTo(2_000_000);
    }
}
