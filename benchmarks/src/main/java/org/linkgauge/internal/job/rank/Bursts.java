package org.linkgauge.internal.job.rank;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.engine.pattern.Loop;
import org.linkgauge.internal.engine.pattern.Meeting;
import org.linkgauge.internal.engine.pattern.Stopwatch;
import org.linkgauge.internal.platform.host.Interference;
import org.linkgauge.internal.result.Samples;

/** One rank's side of a point that is measured in counted bursts, by the same loop and stopwatch as any other. */
final class Bursts {
    private static final Samples.Iteration NOTHING = new Samples.Iteration(0, 0);

    private final Loop loop;
    private final Meeting meeting;
    private final @Nullable Stopwatch stopwatch;
    private final Interference.Meter meter;

    private long keptSamples;
    private Interference interference = Interference.NONE;

    Bursts(Loop loop, Meeting meeting, boolean initiator, Interference.Meter meter) {
        this.meter = meter;

        this.loop = loop;
        this.meeting = meeting;
        stopwatch = initiator ? new Stopwatch(loop, System::nanoTime) : null;
    }

    int untimed() {
        return loop.untimed();
    }

    /** Warm-up bursts come before all others. */
    Samples.Iteration run(long exchanges, boolean warmup) {
        // Read before the meeting, or the peer's first sample would include it.
        Interference before = meter.read();
        Samples.Iteration burst = exchange(exchanges, warmup);
        interference =
                warmup ? Interference.NONE : interference.plus(meter.read().since(before));
        return burst;
    }

    /** What went on beside the bursts that count. */
    Interference interference() {
        return interference;
    }

    private Samples.Iteration exchange(long exchanges, boolean warmup) {
        meeting.meet();
        if (stopwatch == null) {
            runUntimed(exchanges);
            return NOTHING;
        }
        keptSamples += exchanges - untimed();
        stopwatch.beginIteration();
        Samples.Iteration burst = stopwatch.endIteration(keptSamples);
        if (warmup) {
            stopwatch.forget();
            keptSamples = 0;
        }
        return burst;
    }

    double secondsOfOne() {
        meeting.meet();
        if (loop.timesItself()) {
            return loop.timedCycle() / 1e9;
        }
        long startNs = System.nanoTime();
        runUntimed(1);
        return (System.nanoTime() - startNs) / 1e9;
    }

    Optional<Samples> samples() {
        return Optional.ofNullable(keptSamples > 0 ? stopwatch : null).map(Stopwatch::samples);
    }

    private void runUntimed(long exchanges) {
        loop.limit(loop.exchanges() + exchanges);
        loop.runToLimit();
    }
}
