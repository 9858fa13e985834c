package org.linkgauge.internal.job.rank;

import org.linkgauge.internal.engine.pattern.Loop;
import org.linkgauge.internal.engine.pattern.Stopwatch;
import org.linkgauge.internal.platform.host.Interference;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/** What a JMH benchmark drives: the initiator's stopwatch, and a watch on the JVM during measured iterations. */
public final class Measurement {
    private final Loop loop;
    private final Stopwatch stopwatch;
    private final Interference.Meter meter;
    private final long leastSamples;
    private final long iterationNs;
    private Interference atStart = Interference.NONE;
    private Interference total = Interference.NONE;
    private int iterations;

    Measurement(Loop loop, Interference.Meter meter, long leastSamples, long iterationNs) {
        this.iterationNs = iterationNs;
        this.loop = loop;
        this.meter = meter;
        this.leastSamples = leastSamples;
        stopwatch = new Stopwatch(loop, System::nanoTime);
    }

    public Stopwatch stopwatch() {
        return stopwatch;
    }

    public void beginIteration(IterationParams iteration) {
        atStart = meter.read();
        stopwatch.beginIteration(iteration.getType() == IterationType.WARMUP ? Long.MAX_VALUE : iterationNs);
    }

    public void endIteration(IterationParams iteration) {
        if (iteration.getType() == IterationType.WARMUP) {
            stopwatch.endWarmup();
            return;
        }
        iterations++;
        stopwatch.endIteration(iterations == iteration.getCount() ? leastSamples : 0);
        total = total.plus(meter.read().since(atStart));
    }

    public TrialCommands.Measured result() {
        return new TrialCommands.Measured(stopwatch.samples(), total, loop.stopCount());
    }
}
