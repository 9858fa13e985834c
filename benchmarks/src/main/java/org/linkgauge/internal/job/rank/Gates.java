package org.linkgauge.internal.job.rank;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The two places at which a held run keeps its traffic going until it is told: after the warm-up, and after measuring. */
public final class Gates {
    public static final int WARM = 0;
    public static final int MEASURED = 1;
    public static final int END = 2;

    private final List<CompletableFuture<Command.Done>> reached = List.of(
            new CompletableFuture<>(),
            new CompletableFuture<>(),
            CompletableFuture.completedFuture(new Command.Done()));
    private volatile int closed = WARM;

    CompletableFuture<Command.Done> openUpTo(int gate) {
        closed = gate;
        return reached.get(gate);
    }

    void reach(int gate) {
        reached.get(gate).complete(new Command.Done());
    }

    boolean isOpen(int gate) {
        return gate < closed;
    }
}
