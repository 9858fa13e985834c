package org.linkgauge.internal.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.linkgauge.internal.job.rank.TrialCommands;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Samples;
import org.linkgauge.internal.result.Scale;
import org.linkgauge.internal.testing.ResultFixtures;

class ConcurrentTrialsTest {
    @Test
    void theRatesOfUnequalPairsAddUpAndTheirLatenciesAverage() {
        List<PairTrial.Measured> pairs = Stream.of(1000, 4000)
                .map(ns -> new PairTrial.Measured(
                        Route.UNKNOWN,
                        ResultFixtures.point(ResultFixtures.key(8), ns)
                                .forks()
                                .get(0)
                                .samples(),
                        List.of(),
                        null))
                .toList();

        assertThat(Figures.of(
                                8,
                                new Scale(2, 1).onPairs(2),
                                List.of(ConcurrentTrials.together(false, pairs).samples()))
                        .bandwidthMbS())
                .isCloseTo(8 + 2, within(1e-9));
        assertThat(ConcurrentTrials.together(true, pairs).samples())
                .extracting(Samples::meanNs, it -> it.parts().meansNs())
                .containsExactly(5000.0, List.of(2000.0, 8000.0));
    }

    @Test
    void aPairThatWasMeasuredWhileAnotherWasIdleShows() {
        TrialCommands.Span first = new TrialCommands.Span(0, 40, 240, 280);

        assertThat(ConcurrentTrials.uncoveredNs(List.of(first, new TrialCommands.Span(30, 70, 270, 310))))
                .isZero();
        assertThat(ConcurrentTrials.uncoveredNs(List.of(first, new TrialCommands.Span(100, 140, 340, 380))))
                .isEqualTo(60 + 60);
    }
}
