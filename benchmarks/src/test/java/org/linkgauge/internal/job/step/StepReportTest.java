package org.linkgauge.internal.job.step;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.job.rank.TrialCommands;
import org.linkgauge.internal.result.Samples;

class StepReportTest {
    @Test
    void theSumsOfAClassAreThoseOfAllItsSamples() {
        Random random = new Random(15);
        Histogram all = new Histogram(3);
        List<ClassSum> parts = new ArrayList<>();
        for (int pair = 0; pair < 9; pair++) {
            Histogram own = new Histogram(3);
            random.longs(200, 1000, 4000L << pair).forEach(own::recordValue);
            all.add(own);
            parts.add(ClassSum.of(
                    0, 0, Samples.of(List.of(new Samples.Iteration(200, 7)), pair + 1, pair + 1, own), own));
        }
        ClassSum sum = parts.stream().reduce(ClassSum::plus).orElseThrow();
        Histogram summed = new Histogram(3);
        sum.addTo(summed);

        assertThat(summed).isEqualTo(all);
        assertThat(List.of(sum.cells(), sum.samples(), sum.totalNs(), sum.minNs(), sum.maxNs()))
                .containsExactly(9L, 1800L, 63L, 1L, 9L);
    }

    @ParameterizedTest
    @CsvSource({
        // the second pair's traffic from, measurement from, measurement to, traffic to; the share
        "0, 10, 110, 120, 1",
        "5, 15, 115, 125, 1",
        "30, 40, 140, 150, 0.6",
        "0, 10, 140, 140, 0.8",
        "200, 210, 310, 320, 0"
    })
    void theOverlapIsTheLeastShareThatAnyPairSpentBesideAll(long on, long from, long to, long off, double share) {
        Overlap both = Overlap.of(new TrialCommands.Span(0, 10, 110, 120))
                .plus(Overlap.of(new TrialCommands.Span(on, from, to, off)));

        assertThat(both.share()).isCloseTo(share, within(1e-9));
    }
}
