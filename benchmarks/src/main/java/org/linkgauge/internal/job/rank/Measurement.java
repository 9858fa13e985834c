package org.linkgauge.internal.job.rank;

import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.engine.pattern.Loop;
import org.linkgauge.internal.engine.pattern.Stopwatch;
import org.linkgauge.internal.platform.host.Interference;
import org.linkgauge.internal.result.Samples;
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
    private final long coolDownNs;
    private final long madeNs = System.nanoTime();
    private long trafficFromNs = -1;
    private long fromNs = -1;
    private long toNs;
    private long trafficToNs;
    private @Nullable Samples beforeCoolDown;
    private int iterations;

    Measurement(Loop loop, Interference.Meter meter, long leastSamples, long iterationNs, long coolDownNs) {
        this.coolDownNs = coolDownNs;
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
        trafficFromNs = trafficFromNs < 0 ? sinceMadeNs() : trafficFromNs;
        fromNs = fromNs < 0 && iteration.getType() != IterationType.WARMUP ? sinceMadeNs() : fromNs;
        stopwatch.beginIteration(iteration.getType() == IterationType.WARMUP ? Long.MAX_VALUE : iterationNs);
    }

    public void endIteration(IterationParams iteration) {
        if (iteration.getType() == IterationType.WARMUP) {
            stopwatch.endWarmup();
            return;
        }
        iterations++;
        stopwatch.endIteration(iterations == iteration.getCount() ? leastSamples : 0);
        toNs = sinceMadeNs();
        total = total.plus(meter.read().since(atStart));
        if (coolDownNs > 0 && iterations == iteration.getCount()) {
            beforeCoolDown = stopwatch.samples();
            stopwatch.beginIteration();
            while (sinceMadeNs() < toNs + coolDownNs) {
                stopwatch.exchange();
            }
            stopwatch.endIteration(0);
        }
        trafficToNs = sinceMadeNs();
    }

    public TrialCommands.Measured result() {
        return new TrialCommands.Measured(
                beforeCoolDown != null ? beforeCoolDown : stopwatch.samples(),
                total,
                loop.stopCount(),
                new TrialCommands.Span(trafficFromNs, fromNs, toNs, trafficToNs));
    }

    private long sinceMadeNs() {
        return System.nanoTime() - madeNs;
    }
}
