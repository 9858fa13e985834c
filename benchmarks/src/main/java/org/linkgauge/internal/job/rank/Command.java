package org.linkgauge.internal.job.rank;

/** Something that a job asks of a rank. Commands and their replies are records, and travel as {@link Codec} says. */
public interface Command<R> {
    Class<R> replyType();

    R execute(Rank rank);

    /** Whether it runs at once on the control thread, beside the command in hand. It must then leave the link alone. */
    default boolean outOfBand() {
        return false;
    }

    /** The reply that says only that a command has been carried out. */
    record Done() {}

    /** A command with nothing to tell. */
    interface Plain extends Command<Done> {
        void perform(Rank rank);

        @Override
        default Class<Done> replyType() {
            return Done.class;
        }

        @Override
        default Done execute(Rank rank) {
            perform(rank);
            return new Done();
        }
    }
}
