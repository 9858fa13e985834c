package org.linkgauge.internal.job.rank;

import org.linkgauge.internal.engine.pattern.Loop;
import org.linkgauge.internal.engine.pattern.Meeting;
import org.linkgauge.internal.engine.pattern.Stopwatch;
import org.linkgauge.internal.platform.host.Interference;

/** An initiator's side of a point without JMH's runner, by the same loop and stopwatch as any other. */
final class TimedRun {
    private final Loop loop;
    private final Meeting meeting;
    private final Interference.Meter meter;
    private final Gates gates;
    private final JobClock clock;

    TimedRun(Loop loop, Meeting meeting, Interference.Meter meter, Gates gates, JobClock clock) {
        this.loop = loop;
        this.meeting = meeting;
        this.meter = meter;
        this.gates = gates;
        this.clock = clock;
    }

    TrialCommands.Measured run(TrialCommands.Run order) {
        Stopwatch stopwatch = new Stopwatch(loop, System::nanoTime);
        Stopwatch filler = order.held() ? new Stopwatch(loop, System::nanoTime) : stopwatch;
        meeting.meet();
        long trafficFromNs = System.nanoTime();
        if (order.warmup().leastNs() > 0 || order.warmup().leastSamples() > 0) {
            exchange(stopwatch, order.warmup());
            stopwatch.forget();
        }
        if (order.held()) {
            fill(filler, Gates.WARM);
        }
        Interference before = meter.read();
        long fromNs = System.nanoTime();
        exchange(stopwatch, order.measured());
        long toNs = System.nanoTime();
        Interference beside = meter.read().since(before);
        if (order.held()) {
            fill(filler, Gates.MEASURED);
        }
        TrialCommands.Span span =
                new TrialCommands.Span(clock.of(trafficFromNs), clock.of(fromNs), clock.of(toNs), clock.nowNs());
        return new TrialCommands.Measured(stopwatch.samples(), beside, loop.stopCount(), span, null);
    }

    private static void exchange(Stopwatch stopwatch, Effort effort) {
        stopwatch.beginIteration();
        stopwatch.exchangeAtLeast(effort.leastNs(), Math.max(1, effort.leastSamples()));
        stopwatch.endIteration(0);
    }

    private void fill(Stopwatch filler, int gate) {
        filler.beginIteration();
        gates.reach(gate);
        while (!gates.isOpen(gate)) {
            filler.exchange();
        }
        filler.endIteration(0);
    }
}
