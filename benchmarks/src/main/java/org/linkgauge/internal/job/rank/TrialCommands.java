package org.linkgauge.internal.job.rank;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.memory.Damage;
import org.linkgauge.internal.platform.host.Interference;
import org.linkgauge.internal.result.JmhTrial;
import org.linkgauge.internal.result.Samples;

/** The commands by which a {@link Lead} measures one point, in the order of their use. */
public final class TrialCommands {
    private TrialCommands() {}

    /** Says why a rank cannot take a point, if it cannot, and gives the keys of its one-sided targets. */
    public record Readiness(@Nullable String refusal, List<byte[]> keys) {}

    /**
     * Sets up a rank's buffers and transfers.
     *
     * @param giveWay whether it shares its core with a busy rank
     * @param neighbours how many ranks on its machine, itself among them, allocate as much
     * @param group the ranks of a collective pattern, unless they are the first of the job
     * @param describe whether it is to find out what carries its data
     */
    public record Prepare(
            Workload workload,
            int peer,
            boolean initiator,
            boolean giveWay,
            int neighbours,
            List<Integer> group,
            boolean describe)
            implements Command<Readiness> {
        @Override
        public Class<Readiness> replyType() {
            return Readiness.class;
        }

        @Override
        public Readiness execute(Rank rank) {
            try {
                rank.replaceTrial(new Trial(rank, this));
                return new Readiness(null, rank.trial().transfers().keys());
            } catch (RunFailure e) {
                return new Readiness(RunFailure.explain(e), List.of());
            }
        }
    }

    /** Gives a rank the keys of its peer's one-sided targets. */
    public record Aim(List<byte[]> keys) implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            rank.trial().transfers().aim(keys);
        }
    }

    /** Has the responder answer until its limit. The reply comes only then. If it answers a {@link Run}, it is told that one's warm-up. */
    public record Respond(@Nullable Effort warmup) implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            if (warmup != null) {
                rank.trial().meetAndRespond(warmup);
            } else {
                rank.trial().respond();
            }
        }
    }

    /** What the initiator measured. It is paused now. */
    public record Measured(
            Samples samples,
            Interference interference,
            long stopCount,
            @Nullable Span span,
            @Nullable OfJmh jmh) {}

    /** JMH's own result, whether its score fits the stopwatch's samples, and the files of its profilers by name. */
    public record OfJmh(JmhTrial trial, boolean agrees, Map<String, byte[]> files) {}

    /** When an initiator's traffic began and ended, and within that its measurement: counted from its command, or in a {@link Run} on the {@link JobClock}. */
    public record Span(long trafficFromNs, long fromNs, long toNs, long trafficToNs) {}

    /** Has the initiator run the pattern's JMH benchmark. */
    public record Measure(Schedule schedule) implements Command<Measured> {
        @Override
        public Class<Measured> replyType() {
            return Measured.class;
        }

        @Override
        public Measured execute(Rank rank) {
            Measurement measurement = rank.trial().measurement(schedule);
            return measurement.result(rank.jmh().run(rank.trial().workload(), schedule, measurement));
        }
    }

    /** Has the initiator time exchanges without JMH, for about that long and at least that many: for a quick look. */
    public record Probe(long durationNs, long leastExchanges) implements Command<Measured> {
        public Probe(long durationNs) {
            this(durationNs, 1);
        }

        @Override
        public Class<Measured> replyType() {
            return Measured.class;
        }

        @Override
        public Measured execute(Rank rank) {
            Measurement measurement = rank.trial().measurement(1);
            measurement.stopwatch().beginIteration();
            long endNs = System.nanoTime() + durationNs;
            for (long done = 0; done < leastExchanges || System.nanoTime() - endNs < 0; done++) {
                measurement.stopwatch().exchange();
            }
            measurement.stopwatch().endIteration(1);
            return measurement.result();
        }
    }

    /** Has the initiator warm up and time exchanges without JMH. If it is held, its traffic goes on at each {@link Gate}. */
    public record Run(Effort warmup, Effort measured, boolean held) implements Command<Measured> {
        @Override
        public Class<Measured> replyType() {
            return Measured.class;
        }

        @Override
        public Measured execute(Rank rank) {
            return rank.trial().timedRun(rank.clock()).run(this);
        }
    }

    /** Lets a held run pass all gates before this one, and replies when it has reached it. */
    public record Gate(int gate) implements Command.Deferred<Command.Done> {
        @Override
        public Class<Command.Done> replyType() {
            return Command.Done.class;
        }

        @Override
        public CompletableFuture<Command.Done> start(Rank rank) {
            return rank.trial().gates().openUpTo(gate);
        }
    }

    /** Reads what has disturbed a responder so far. */
    public record Observe() implements Command<Interference> {
        @Override
        public Class<Interference> replyType() {
            return Interference.class;
        }

        @Override
        public Interference execute(Rank rank) {
            return rank.trial().interference();
        }

        @Override
        public boolean outOfBand() {
            return true;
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
            return new Times(DoubleStream.generate(rank.trial()::secondsOfOne)
                    .limit(exchanges)
                    .boxed()
                    .toList());
        }
    }

    /** Tells a responder that keeps its own times that the initiator has warmed up, and is paused. */
    public record EndWarmup() implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            rank.trial().endWarmup();
        }

        @Override
        public boolean outOfBand() {
            return true;
        }
    }

    /** Tells the responder where to stop. It replies with what disturbed it. */
    public record Limit(long exchanges) implements Command<Interference> {
        @Override
        public Class<Interference> replyType() {
            return Interference.class;
        }

        @Override
        public Interference execute(Rank rank) {
            return rank.trial().limit(exchanges);
        }

        @Override
        public boolean outOfBand() {
            return true;
        }
    }

    /** Has the initiator run up to the responder's limit, untimed. */
    public record Drain(long exchanges) implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            rank.trial().drain(exchanges);
        }
    }

    /**
     * What a rank saw of a point.
     *
     * @param carrier null unless it was to be described
     * @param damage the first wrong byte that it received
     * @param ownSamples of a responder that keeps its own times
     * @param suspended whether its process was stopped meanwhile
     * @param retransmissions those of connecting and of the warm-up too, as an outage may fall there
     */
    public record Inspection(
            @Nullable Carrier carrier,
            @Nullable Damage damage,
            @Nullable Samples ownSamples,
            @Nullable Double nvLinkShare,
            boolean suspended,
            int retransmissions) {}

    /** Checks and frees the buffers. */
    public record Close(boolean countRetransmissions) implements Command<Inspection> {
        @Override
        public Class<Inspection> replyType() {
            return Inspection.class;
        }

        @Override
        public Inspection execute(Rank rank) {
            Inspection seen = rank.trial().inspect(countRetransmissions ? rank.takeRetransmissions() : 0);
            rank.replaceTrial(null);
            return seen;
        }
    }

    /** Frees the buffers and transfers, if there are any. */
    public record Release() implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            rank.replaceTrial(null);
        }
    }
}
