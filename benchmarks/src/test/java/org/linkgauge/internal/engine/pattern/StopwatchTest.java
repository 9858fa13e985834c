package org.linkgauge.internal.engine.pattern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.engine.link.Step;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.result.Samples;

/** Runs the real patterns on a link whose exchanges take a known time by a clock that the test holds. */
class StopwatchTest {
    private static final long HOUR_NS = TimeUnit.HOURS.toNanos(1);

    private final AtomicLong nowNs = new AtomicLong();
    private long exchangeNs = 1000;

    private Stopwatch stopwatch(Role role) {
        return new Stopwatch(new Loop(new RelayLink(), role), nowNs::get);
    }

    private Role role(int settling) {
        Transfer exchange = new Transfer() {
            @Override
            public void post() {}

            @Override
            public void await() {
                nowNs.addAndGet(exchangeNs);
            }

            @Override
            public boolean test() {
                throw new UnsupportedOperationException();
            }

            @Override
            public void close() {}
        };
        return Role.wholeExchanges(settling, Step.await(exchange));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aPauseBetweenIterationsStaysOutOfTheMaximum(int settling) {
        Stopwatch stopwatch = stopwatch(role(settling));
        for (int iteration = 0; iteration < 3; iteration++) {
            stopwatch.beginIteration();
            nowNs.addAndGet(HOUR_NS);
            IntStream.range(0, 10).forEach(i -> stopwatch.exchange());
            nowNs.addAndGet(HOUR_NS);
            stopwatch.endIteration(iteration == 2 ? 50 : 0);
        }

        Samples samples = stopwatch.samples();
        assertThat(samples.count()).isEqualTo(50);
        assertThat(List.of(samples.minNs(), samples.maxNs(), samples.totalNs())).containsExactly(1000L, 1000L, 50_000L);
    }

    @Test
    void theExchangeThatPassesTheDurationIsCountedAndIsTheLast() {
        Stopwatch stopwatch = stopwatch(role(0));
        stopwatch.beginIteration(2500, 0, () -> {});
        stopwatch.exchange();
        exchangeNs = HOUR_NS;
        IntStream.range(0, 10).forEach(i -> stopwatch.exchange());
        assertThat(stopwatch.endIteration(0)).isEqualTo(new Samples.Iteration(2, 1000 + HOUR_NS));
    }

    @Test
    void aWarmupEndsWithTheFirstExchangeThatPassesItsTime() {
        Stopwatch stopwatch = stopwatch(role(2));
        long startNs = nowNs.get();
        long[] stoppedNs = {0};
        stopwatch.beginWarmup(500, () -> stoppedNs[0] = nowNs.get() - startNs);
        IntStream.range(0, 10).forEach(i -> stopwatch.exchange());
        assertThat(stoppedNs).containsExactly(1000);
    }

    @Test
    void theLeastSamplesAreTakenBeforeJmhIsStoppedSoThatItsProfilersCountThem() {
        Stopwatch stopwatch = stopwatch(role(0));
        long[] whenStopped = {0};
        stopwatch.beginIteration(
                2500, 7, () -> whenStopped[0] = stopwatch.iterationSoFar().samples());
        IntStream.range(0, 10).forEach(i -> stopwatch.exchange());
        assertThat(whenStopped).containsExactly(7);
    }

    @Test
    void anExchangeIsRecordedHoweverLongItTookButNotDuringWarmup() {
        Stopwatch stopwatch = stopwatch(role(0));
        exchangeNs = 99 * HOUR_NS;
        stopwatch.beginIteration();
        stopwatch.exchange();
        stopwatch.endWarmup();
        exchangeNs = 5 * HOUR_NS;
        stopwatch.beginIteration();
        stopwatch.endIteration(1);

        assertThat(stopwatch.samples().maxNs()).isEqualTo(5 * HOUR_NS);
        assertThat(stopwatch.samples().decode().getMaxValue()).isCloseTo(5 * HOUR_NS, withinPercentage(0.1));
    }
}
