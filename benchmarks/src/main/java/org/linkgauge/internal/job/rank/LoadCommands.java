package org.linkgauge.internal.job.rank;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.linkgauge.internal.engine.pattern.PacedProbe;
import org.linkgauge.internal.engine.pattern.Stopwatch;
import org.linkgauge.internal.platform.host.Interference;
import org.linkgauge.internal.result.Samples;

/** The commands by which initiators make bulk traffic, and probe the latency beside it. */
public final class LoadCommands {
    private LoadCommands() {}

    /** Has an initiator begin an exchange every so often, or with 0 as fast as it can, until it is halted. */
    public record Drive(long intervalNs) implements Command<TrialCommands.Measured> {
        /** A load that has fallen further behind does not catch up, as that would be a burst above its rate. */
        private static final long MOST_BEHIND_NS = TimeUnit.MILLISECONDS.toNanos(10);

        @Override
        public Class<TrialCommands.Measured> replyType() {
            return TrialCommands.Measured.class;
        }

        @Override
        public TrialCommands.Measured execute(Rank rank) {
            Trial trial = rank.trial();
            Measurement measurement = trial.measurement(1);
            Stopwatch stopwatch = measurement.stopwatch();
            stopwatch.beginIteration();
            long dueNs = System.nanoTime();
            while (!trial.halted()) {
                dueNs = Math.max(dueNs + intervalNs, System.nanoTime() - MOST_BEHIND_NS);
                LockSupport.parkNanos(dueNs - intervalNs - System.nanoTime());
                stopwatch.exchange();
            }
            stopwatch.endIteration(1);
            return measurement.result();
        }
    }

    public record Halt() implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            rank.trial().halt();
        }

        @Override
        public boolean outOfBand() {
            return true;
        }
    }

    /** Has an initiator send probes on a schedule. Those of the warm-up are forgotten. */
    public record Pace(long warmups, long probes, long intervalNs, boolean gentle, long timeoutMs)
            implements Command<TrialCommands.Measured> {
        @Override
        public Class<TrialCommands.Measured> replyType() {
            return TrialCommands.Measured.class;
        }

        @Override
        public TrialCommands.Measured execute(Rank rank) {
            PacedProbe probe = rank.trial().pacedProbe();
            Duration patience = Duration.ofMillis(timeoutMs);
            Interference.Meter meter = new Interference.Meter();
            probe.run(Math.max(1, warmups), intervalNs, gentle, patience);
            Interference before = meter.read();
            Samples samples = probe.run(probes, intervalNs, gentle, patience);
            return new TrialCommands.Measured(
                    samples, meter.read().since(before), rank.trial().stopCount(), null, null);
        }
    }
}
