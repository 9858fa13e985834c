package org.linkgauge.benchmark;

import java.util.concurrent.TimeUnit;
import org.linkgauge.internal.job.rank.JmhSteps;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One step of {@code linkgauge matrix}, in which every rank has one partner. It runs only inside such a job. */
@State(Scope.Thread)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
public class MatrixStep {
    @Setup(Level.Iteration)
    public void awaitStep() {
        JmhSteps.obeyUntilMark();
    }

    @Benchmark
    public void step() {
        JmhSteps.obeyUntilMark();
    }
}
