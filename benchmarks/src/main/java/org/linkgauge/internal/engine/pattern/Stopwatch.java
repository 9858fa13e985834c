package org.linkgauge.internal.engine.pattern;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;
import org.linkgauge.internal.result.Samples;

/**
 * Times every cycle of the initiator's loop. The clock is read once per cycle and a sample is the distance from the
 * previous reading, so no time goes uncounted. It is re-armed after each pause, so no pause is counted.
 */
public final class Stopwatch {
    /** Longer samples are recorded too; they only make the histogram allocate. */
    private static final long ROOM_NS = TimeUnit.MINUTES.toNanos(1);

    private final Loop loop;
    private final LongSupplier clock;
    private final Histogram histogram = new Histogram(ROOM_NS, 3);
    private final List<Samples.Iteration> iterations = new ArrayList<>();
    private long minNs = Long.MAX_VALUE;
    private long maxNs;
    private long keptSamples;
    private long iterationNs;
    private long previousNs;
    private int unsettled;
    private boolean armed;
    private boolean over;
    private long startNs;
    private long durationNs = Long.MAX_VALUE;
    private long samplesDue;
    private Runnable whenOver = () -> {};

    public Stopwatch(Loop loop, LongSupplier clock) {
        this.loop = loop;
        this.clock = clock;
        histogram.setAutoResize(true);
    }

    public void beginIteration() {
        beginIteration(Long.MAX_VALUE, 0, () -> {});
    }

    /**
     * The exchange that passes this duration, and brings all iterations to so many samples, is the last. It runs
     * {@code last} before it returns. Later calls do nothing, until the iteration is ended.
     */
    public void beginIteration(long mostNs, long leastSamples, Runnable last) {
        samplesDue = leastSamples;
        whenOver = last;
        durationNs = mostNs;
        startNs = clock.getAsLong();
        over = false;
        loop.enter();
        pause();
    }

    /** The same for an iteration whose samples are forgotten, and which so needs no untimed exchanges first. */
    public void beginWarmup(long mostNs, Runnable last) {
        beginIteration(mostNs, 0, last);
        unsettled = 0;
    }

    /** The hot path: one round trip or window. It allocates nothing. */
    public void exchange() {
        if (over || (!armed && !arm())) {
            return;
        }
        loop.cycle();
        long nowNs = clock.getAsLong();
        long sampleNs = nowNs - previousNs;
        previousNs = nowNs;
        record(sampleNs, nowNs);
    }

    private void record(long sampleNs, long nowNs) {
        histogram.recordValue(sampleNs);
        iterationNs += sampleNs;
        minNs = Math.min(minNs, sampleNs);
        maxNs = Math.max(maxNs, sampleNs);
        if (nowNs - startNs >= durationNs && histogram.getTotalCount() >= samplesDue) {
            over = true;
            whenOver.run();
        }
    }

    /** On a responder: times at least one exchange, and goes on up to the loop's limit or until a condition holds. Returns whether more are to come. */
    public boolean respond(BooleanSupplier done) {
        do {
            exchange();
        } while (!loop.atLimit() && !done.getAsBoolean());
        return !loop.atLimit();
    }

    /** Exchanges until the samples of this iteration are so many, and add up to so much. */
    public void exchangeAtLeast(long leastNs, long leastSamples) {
        while (iterationNs < leastNs || histogram.getTotalCount() - keptSamples < leastSamples) {
            exchange();
        }
    }

    /** Ends a warm-up iteration, and forgets all samples. */
    public void endWarmup() {
        loop.leave();
        forget();
    }

    /** Forgets all samples, between iterations. */
    public void forget() {
        histogram.reset();
        iterations.clear();
        minNs = Long.MAX_VALUE;
        maxNs = 0;
        keptSamples = 0;
        iterationNs = 0;
    }

    /** Ends an iteration, after going on until it has a sample, and all iterations together have {@code leastSamples}. */
    public Samples.Iteration endIteration(long leastSamples) {
        durationNs = Long.MAX_VALUE;
        over = false;
        pause();
        while (histogram.getTotalCount() < Math.max(leastSamples, keptSamples + 1)) {
            exchange();
        }
        loop.leave();
        iterations.add(iterationSoFar());
        keptSamples = histogram.getTotalCount();
        iterationNs = 0;
        return iterations.get(iterations.size() - 1);
    }

    public Samples.Iteration iterationSoFar() {
        return new Samples.Iteration(histogram.getTotalCount() - keptSamples, iterationNs);
    }

    public Samples samples() {
        return Samples.of(iterations, minNs, maxNs, histogram);
    }

    private void pause() {
        armed = false;
        unsettled = loop.settling();
    }

    /** Returns whether this call's cycle is still to be run, and timed. */
    private boolean arm() {
        if (loop.timesItself()) {
            record(loop.timedCycle(), clock.getAsLong());
            return false;
        }
        if (loop.readyChecked()) {
            // It stays unarmed, so that the verifying before each exchange is left out.
            previousNs = clock.getAsLong();
            return true;
        }
        boolean settled = unsettled == 0;
        if (!settled) {
            loop.cycle();
            unsettled--;
        }
        armed = unsettled == 0;
        previousNs = clock.getAsLong();
        return settled;
    }
}
