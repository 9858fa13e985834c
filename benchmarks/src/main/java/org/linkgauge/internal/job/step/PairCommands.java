package org.linkgauge.internal.job.step;

import org.linkgauge.internal.job.rank.Command;
import org.linkgauge.internal.job.rank.Rank;
import org.linkgauge.internal.platform.host.Interference;

/** The commands with which a {@link PairRun} begins and ends. */
final class PairCommands {
    private PairCommands() {}

    /** What a rank has been through in this job. */
    private static final class Past {
        private boolean warm;
        private boolean described;
        private boolean describedBetweenHosts;
    }

    /**
     * A rank's address for its partner.
     *
     * @param cold whether its JIT compiler has yet to settle
     * @param undescribed whether it has yet to say what carries its data. A pair within a host says little of an adapter.
     */
    @SuppressWarnings("ArrayRecordComponent") // Replies are never compared.
    record Greeting(byte[] address, boolean cold, boolean undescribed) {}

    record Greet(int peer, boolean betweenHosts) implements Command<Greeting> {
        @Override
        public Class<Greeting> replyType() {
            return Greeting.class;
        }

        @Override
        public Greeting execute(Rank rank) {
            Past past = rank.keep(Past.class, Past::new);
            // What earlier connections lost is not this partner's doing.
            rank.takeRetransmissions();
            return new Greeting(
                    rank.link().address(peer),
                    !past.warm,
                    !(betweenHosts ? past.describedBetweenHosts : past.described));
        }
    }

    /** How long the JIT compiler has worked since the JVM started. */
    record AskCompilingMs() implements Command<Long> {
        @Override
        public Class<Long> replyType() {
            return Long.class;
        }

        @Override
        public Long execute(Rank rank) {
            return new Interference.Meter().read().compilingMs();
        }
    }

    record Part(boolean betweenHosts, boolean settled) implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            rank.link().disconnect();
            Past past = rank.keep(Past.class, Past::new);
            past.warm |= settled;
            past.described = true;
            past.describedBetweenHosts |= betweenHosts;
        }
    }
}
