package org.linkgauge.internal.job.rank;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.memory.Damage;
import org.linkgauge.internal.platform.host.Interference;
import org.linkgauge.internal.result.Samples;

/**
 * The commands by which many pairs measure at once, in the order of their use. Each runs for counts that both its ranks
 * are told beforehand, so nobody has to be stopped.
 */
public final class BurstCommands {
    private BurstCommands() {}

    /**
     * A rank is ready, unless it says why not.
     *
     * @param untimed the exchanges that each of its bursts makes besides its samples
     */
    public record Opened(@Nullable String refusal, int untimed) {}

    public record Open(TrialCommands.Prepare order) implements Command<Opened> {
        @Override
        public Class<Opened> replyType() {
            return Opened.class;
        }

        @Override
        public Opened execute(Rank rank) {
            String refusal = order.execute(rank).refusal();
            return new Opened(refusal, refusal == null ? rank.trial().bursts().untimed() : 0);
        }
    }

    /**
     * What one burst took; of a responder, nothing.
     *
     * @param compilingMs how long the rank's JIT compiler has worked since the JVM started
     */
    public record Tally(long samples, long totalNs, long compilingMs) {}

    /**
     * Runs a burst.
     *
     * @param warmup whether its samples are forgotten
     * @param delayNs how long to wait first, so that ranks that are told one after the other start together
     */
    public record Run(long exchanges, boolean warmup, long delayNs) implements Command<Tally> {
        @Override
        public Class<Tally> replyType() {
            return Tally.class;
        }

        @Override
        public Tally execute(Rank rank) {
            LockSupport.parkNanos(delayNs);
            Samples.Iteration burst = rank.trial().bursts().run(exchanges, warmup);
            return new Tally(
                    burst.samples(),
                    burst.totalNs(),
                    ManagementFactory.getCompilationMXBean().getTotalCompilationTime());
        }
    }

    /** The time of each of some exchanges, as one rank saw it. */
    public record Times(List<Double> seconds) {}

    /** Has every rank of a collective pattern time each exchange from a common start. */
    public record TimeEach(int exchanges) implements Command<Times> {
        @Override
        public Class<Times> replyType() {
            return Times.class;
        }

        @Override
        public Times execute(Rank rank) {
            return new Times(DoubleStream.generate(rank.trial().bursts()::secondsOfOne)
                    .limit(exchanges)
                    .boxed()
                    .toList());
        }
    }

    /**
     * A rank's samples if it has any, the first wrong byte that it received, its carrier if that was asked for, and whether
     * its process was stopped meanwhile.
     *
     * @param retransmissions those of connecting and of the warm-up too, as an outage may fall there
     */
    public record Closed(
            @Nullable Samples samples,
            @Nullable Damage damage,
            @Nullable Carrier carrier,
            boolean suspended,
            Interference interference,
            int retransmissions) {}

    /** Checks and frees the buffers. */
    public record Close(boolean describe) implements Command<Closed> {
        @Override
        public Class<Closed> replyType() {
            return Closed.class;
        }

        @Override
        public Closed execute(Rank rank) {
            Trial trial = rank.trial();
            Bursts bursts = trial.bursts();
            TrialCommands.Inspection seen = describe ? trial.inspect() : null;
            Closed closed = new Closed(
                    bursts.samples().orElse(null),
                    seen != null ? seen.damage() : trial.transfers().check().orElse(null),
                    seen != null ? seen.carrier() : null,
                    trial.wasSuspended(),
                    bursts.interference(),
                    rank.takeRetransmissions());
            rank.replaceTrial(null);
            return closed;
        }
    }
}
