package org.linkgauge.internal.format.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Scale;
import org.linkgauge.internal.result.Series;

class LinkTestLogTest {
    @Test
    void printsLinkTestsLinesInBinaryUnits() {
        PointKey key =
                new PointKey("mpi", "bidirectional", "send", "host", "host", "direct", 1 << 24, 1, null, false, -1, -1);
        Series series = new Series(key, new Scale(1, 2), Route.UNKNOWN);
        StringWriter text = new StringWriter();
        AtomicLong clock = new AtomicLong();
        LinkTestLog log =
                new LinkTestLog(new PrintWriter(text, true), series, true, () -> clock.getAndAdd(2_000_000_000L));

        log.beginIteration(4, 1);
        log.step(1, List.of(new Matrix.Step(1, 0, 8, 625_000, 1_250_000, 2_500_000, 1099511.627776)));
        log.results(Matrix.of(List.of(), List.of(series)), List.of());

        String range = "min:  625.00000 us (   50.0000 GiB/s) avg:    1.25000 ms (   25.0000 GiB/s)"
                + " max:    2.50000 ms (   12.5000 GiB/s) avg. bisection bw:     1.0000 TiB/s";
        assertThat(text.toString().lines())
                .containsExactly(
                        "Parallel Results for step 1: " + range,
                        "Aggregated Results: " + range,
                        "Timing Summary: Elapsed time:    2.00000 s (   2.00000 s/step). Estimated time remaining for"
                                + " iteration:    6.00000 s (3 steps). Estimated total time remaining:   14.00000 s",
                        "RESULT: Min Time:  625.00000 us (   50.0000 GiB/s)",
                        "RESULT: Max Time:    2.50000 ms (   12.5000 GiB/s)",
                        "RESULT: Avg Time:    1.25000 ms (   25.0000 GiB/s)");
    }
}
