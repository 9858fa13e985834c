package org.linkgauge.internal.job.rank;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Something that the launcher or a rank asks of a rank. Commands and their replies are records, and travel as {@link Codec} says. */
public interface Command<R> {
    Class<R> replyType();

    R execute(Rank rank);

    /** Whether it runs at once on the control thread, beside the command in hand. It must then leave the link alone. */
    default boolean outOfBand() {
        return false;
    }

    /** Whether it runs on the driver's thread, which commands other ranks and this one, and leaves the link alone too. */
    default boolean driving() {
        return false;
    }

    /** The ranks that it waits for, besides the one that gets it. */
    default List<Integer> involves() {
        return List.of();
    }

    /** A command that starts out of band, and has its reply when something else has happened. */
    interface Deferred<R> extends Command<R> {
        CompletableFuture<R> start(Rank rank);

        @Override
        default R execute(Rank rank) {
            return start(rank).join();
        }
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
