package org.linkgauge.internal.format.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ProgressBarTest {
    private final StringWriter err = new StringWriter();
    private final AtomicLong seconds = new AtomicLong();
    private final ProgressBar bar =
            new ProgressBar(new PrintWriter(err), false, 100, () -> seconds.get() * 1_000_000_000);

    @Test
    void whatIsLeftFollowsFromTheStepsThatWereTaken() {
        seconds.set(500);
        bar.skipTo(50);
        seconds.set(620);
        bar.stage(60, "step 60");
        seconds.set(1100);
        bar.stage(99, "step 99");

        assertThat(err.toString().lines().map(line -> line.split("% ", 2)[1]))
                .containsExactly("step 60, about 8 min left", "step 99");
    }

    @Test
    void onlyALongRunGetsAForecast() {
        List.of(20.0, 42.0, 1320.0, 12_600.0).forEach(time -> bar.forecast("It", time));

        assertThat(err.toString().lines())
                .containsExactly("It will take about 40 s.", "It will take about 22 min.", "It will take about 3.5 h.");
    }
}
