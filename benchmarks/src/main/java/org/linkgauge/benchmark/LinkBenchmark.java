package org.linkgauge.benchmark;

import java.lang.reflect.Field;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.cli.ForkSettings;
import org.linkgauge.internal.engine.pattern.Stopwatch;
import org.linkgauge.internal.job.ForkJob;
import org.linkgauge.internal.job.rank.JmhDriver;
import org.linkgauge.internal.job.rank.Measurement;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.Control;
import org.openjdk.jmh.infra.IterationParams;

/** What the benchmarks share. In a job the rank has set the link up; under plain JMH the benchmark starts its own peer. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(3)
@Warmup(iterations = 2, time = 1)
@org.openjdk.jmh.annotations.Measurement(iterations = 3, time = 1)
public abstract class LinkBenchmark {
    @Param("tcp")
    String transport;

    @Param("send")
    String operation;

    @Param("host")
    String memory;

    @Param({"8", "65536"})
    String size;

    /** The host of the other end. */
    @Param(ForkSettings.HERE)
    String peer;

    /** Options of {@code linkgauge run} for the transport and the launch, as {@code interface:eth0;wait:block}. */
    @Param(ForkSettings.NONE)
    String options;

    Stopwatch stopwatch;
    private Measurement measurement;
    private @Nullable ForkJob job;

    LinkBenchmark() {}

    @Setup(Level.Trial)
    public void connect(BenchmarkParams params) throws ReflectiveOperationException {
        Optional<Measurement> ofJob = JmhDriver.current();
        job = ofJob.isPresent() ? null : Standalone.begin(new ForkSettings(params));
        measurement = job == null ? ofJob.orElseThrow() : job.measurement();
        stopwatch = measurement.stopwatch();

        if (job != null) {
            countMessages(params, job.workload().scale().messagesPerSample());
        }
    }

    /** An invocation is several messages, and how many is a parameter, which JMH's annotation cannot express. */
    private static void countMessages(BenchmarkParams params, int perInvocation) throws ReflectiveOperationException {
        Field messages = BenchmarkParams.class
                .getSuperclass()
                .getSuperclass()
                .getSuperclass()
                .getDeclaredField("opsPerInvocation");
        messages.setAccessible(true);
        messages.setInt(params, perInvocation);
    }

    @Setup(Level.Iteration)
    public void beginIteration(IterationParams iteration) {
        measurement.beginIteration(iteration);
    }

    @Setup(Level.Iteration)
    public void learnToStop(Control control) {
        measurement.stopJmhBy(() -> JmhDriver.stop(control));
    }

    @TearDown(Level.Iteration)
    public void endIteration(IterationParams iteration) {
        measurement.endIteration(iteration);
    }

    @TearDown(Level.Trial)
    public void disconnect() {
        if (job != null) {
            Standalone.end(job);
        }
    }
}
