package org.linkgauge.internal.job.rank;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.job.control.Directory;
import org.linkgauge.internal.result.PatternInfo;

/** The commands by which the launcher has an initiator {@link Lead} a point. */
public final class LeadCommands {
    private LeadCommands() {}

    /** What has become of a point. Unless a member refused, a whole point has the other two. */
    public record Outcome(
            Lead.@Nullable Refusal refusal, TrialCommands.@Nullable Measured measured, Lead.@Nullable Ending ending) {}

    private static final class InHand {
        private @Nullable Lead lead;
    }

    private interface Leading extends Command<Outcome> {
        Lead.Order order();

        @Override
        default Class<Outcome> replyType() {
            return Outcome.class;
        }

        @Override
        default boolean driving() {
            return true;
        }

        @Override
        default List<Integer> involves() {
            return order().seats();
        }
    }

    /**
     * A whole point.
     *
     * @param responder where the first responder listens
     * @param warmupNs of a pattern that all ranks time
     * @param measure the initiator's command, encoded
     */
    @SuppressWarnings("ArrayRecordComponent") // Commands are never compared.
    public record Whole(Lead.Order order, Directory responder, long warmupNs, byte[] measure) implements Leading {
        @Override
        public Outcome execute(Rank rank) {
            PeerCalls calls = new PeerCalls(rank);
            Lead lead = new Lead(calls, order);
            Lead.Refusal refusal = begin(rank, lead, order, responder);
            if (refusal != null) {
                return new Outcome(refusal, null, null);
            }
            if (PatternInfo.of(order.workload().pattern()).timedByAll()) {
                lead.warmUpAll(warmupNs);
            }
            TrialCommands.Measured measured = (TrialCommands.Measured) calls.ask(rank.number(), Wire.decode(measure));
            return new Outcome(null, measured, lead.end(measured.stopCount(), false));
        }
    }

    /** The part before the initiator's own command, which the launcher then gives. */
    public record Begin(Lead.Order order, Directory responder) implements Leading {
        @Override
        public Outcome execute(Rank rank) {
            Lead lead = new Lead(new PeerCalls(rank), order);
            rank.keep(InHand.class, InHand::new).lead = lead;
            return new Outcome(begin(rank, lead, order, responder), null, null);
        }
    }

    /** The part after it. */
    public record End(Lead.Order order, long stopCount) implements Leading {
        @Override
        public Outcome execute(Rank rank) {
            return new Outcome(
                    null,
                    null,
                    requireNonNull(rank.keep(InHand.class, InHand::new).lead).end(stopCount, false));
        }
    }

    private static Lead.@Nullable Refusal begin(Rank rank, Lead lead, Lead.Order order, Directory responder) {
        rank.node().meet(order.members().get(1).seat(), responder.get(0));
        Lead.Refusal refusal = lead.prepare().orElse(null);
        if (refusal == null) {
            lead.respond(null);
        }
        return refusal;
    }
}
