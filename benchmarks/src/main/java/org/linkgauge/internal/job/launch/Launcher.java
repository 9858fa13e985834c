package org.linkgauge.internal.job.launch;

import java.util.Optional;
import java.util.function.IntPredicate;
import org.linkgauge.internal.job.control.Ticket;

/** A way to start the ranks of a job. */
public interface Launcher {
    int ranks();

    /** Whether it can start another job after this one. */
    default boolean startsAgain() {
        return this instanceof SpecLauncher;
    }

    /** Whether all ranks are sure to run on this host. */
    boolean local();

    /** The host of a rank under the name that the user gave it, if the user gave one. */
    Optional<String> host(int rank);

    /**
     * Starts the ranks, and hands each the ticket. Whatever it starts, it adds to {@code processes}.
     *
     * @param joined whether a rank has reached the hub
     */
    void start(Ticket ticket, Processes processes, IntPredicate joined);
}
