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
    private final ScoreCheck check = new ScoreCheck();
    private final Runnable endOfWarmup = this::endOfWarmup;
    private final Runnable endOfTime = this::endOfTime;
    private Runnable stopJmh = () -> {};
    private long iterationFromNs;
    private long warmupNs = Long.MAX_VALUE;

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

    /** Says how to end JMH's loop once an iteration has had its time. */
    public void stopJmhBy(Runnable stop) {
        stopJmh = stop;
    }

    /** Has the warm-up end by its own clock too. A timer's thread would wait milliseconds for a core. */
    void warmUpFor(long durationNs) {
        warmupNs = durationNs;
    }

    public void beginIteration(IterationParams iteration) {
        atStart = meter.read();
        trafficFromNs = trafficFromNs < 0 ? sinceMadeNs() : trafficFromNs;
        fromNs = fromNs < 0 && iteration.getType() != IterationType.WARMUP ? sinceMadeNs() : fromNs;
        iterationFromNs = System.nanoTime();
        if (iteration.getType() == IterationType.WARMUP) {
            stopwatch.beginWarmup(warmupNs, endOfWarmup);
        } else {
            stopwatch.beginIteration(iterationNs, iterations + 1 == iteration.getCount() ? leastSamples : 0, endOfTime);
        }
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

    boolean explains(double jmhNsPerCall) {
        return check.explains(jmhNsPerCall);
    }

    public TrialCommands.Measured result() {
        return result(null);
    }

    TrialCommands.Measured result(TrialCommands.@Nullable OfJmh jmh) {
        return new TrialCommands.Measured(
                beforeCoolDown != null ? beforeCoolDown : stopwatch.samples(),
                total,
                loop.stopCount(),
                new TrialCommands.Span(trafficFromNs, fromNs, toNs, trafficToNs),
                jmh);
    }

    private void endOfWarmup() {
        stopJmh.run();
    }

    private void endOfTime() {
        stopJmh.run();
        check.add(stopwatch.iterationSoFar(), loop.settling(), System.nanoTime() - iterationFromNs);
    }

    private long sinceMadeNs() {
        return System.nanoTime() - madeNs;
    }
}
