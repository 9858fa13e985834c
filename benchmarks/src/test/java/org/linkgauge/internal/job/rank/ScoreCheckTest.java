package org.linkgauge.internal.job.rank;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.result.Samples;

class ScoreCheckTest {
    /** 98 timed calls of 1,000 ns and two untimed ones, in an iteration of 110,000 ns. */
    @ParameterizedTest
    @CsvSource({"490,false", "950,false", "980,true", "1100,true", "1130,false", "2000,false"})
    void jmhsScoreMustLieBetweenTheSamplesTimeAndTheIterations(double score, boolean explained) {
        ScoreCheck check = new ScoreCheck();
        check.add(new Samples.Iteration(98, 98_000), 2, 110_000);

        assertThat(check.explains(score)).isEqualTo(explained);
    }
}
