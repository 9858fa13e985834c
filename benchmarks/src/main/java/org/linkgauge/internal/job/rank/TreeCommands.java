package org.linkgauge.internal.job.rank;

import java.util.concurrent.CompletableFuture;
import org.linkgauge.internal.job.control.Directory;

/** The commands that turn the star of a job that has just joined into its tree. */
public final class TreeCommands {
    private TreeCommands() {}

    /** Replies with the port at which other ranks can reach this one. */
    public record Listen(boolean loopbackOnly) implements Command<Integer> {
        @Override
        public Class<Integer> replyType() {
            return Integer.class;
        }

        @Override
        public Integer execute(Rank rank) {
            return rank.node().listen(loopbackOnly);
        }
    }

    /** Replies whether the rank has reached its parent, and left the hub. */
    public record Attach(Directory parent) implements Command.Deferred<Boolean> {
        @Override
        public Class<Boolean> replyType() {
            return Boolean.class;
        }

        @Override
        public CompletableFuture<Boolean> start(Rank rank) {
            return rank.node().attach(parent.get(0));
        }
    }
}
