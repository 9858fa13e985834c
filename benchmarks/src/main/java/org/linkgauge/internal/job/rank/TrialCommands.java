package org.linkgauge.internal.job.rank;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.memory.Damage;
import org.linkgauge.internal.platform.host.Interference;
import org.linkgauge.internal.result.JmhTrial;
import org.linkgauge.internal.result.Samples;

/** The commands that measure one point between two ranks, in the order of their use. */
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
     */
    public record Prepare(
            Workload workload, int peer, boolean initiator, boolean giveWay, int neighbours, List<Integer> group)
            implements Command<Readiness> {
        public Prepare(Workload workload, int peer, boolean initiator, boolean giveWay, int neighbours) {
            this(workload, peer, initiator, giveWay, neighbours, List.of());
        }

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

    /** Has the responder answer until its limit. The reply comes only then. */
    public record Respond() implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            rank.trial().respond();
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

    /** When an initiator's traffic began and ended, and within that its measurement, counted from its command. */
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

    /** What carried a rank's data and how much of it NVLink did, the first wrong byte that it received if any, and its times if it is a responder that keeps them. */
    public record Inspection(
            Carrier carrier,
            @Nullable Damage damage,
            @Nullable Samples ownSamples,
            @Nullable Double nvLinkShare) {}

    public record Inspect() implements Command<Inspection> {
        @Override
        public Class<Inspection> replyType() {
            return Inspection.class;
        }

        @Override
        public Inspection execute(Rank rank) {
            return rank.trial().inspect();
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
