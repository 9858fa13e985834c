package org.linkgauge.internal.job.rank;

import java.io.UncheckedIOException;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.control.Ticket;
import org.linkgauge.internal.platform.host.Host;

/** The program that a launcher starts for each rank. It takes no arguments: all comes from the ticket and the hub. */
public final class RankMain {
    private RankMain() {}

    public static void main(String[] arguments) {
        Membership membership = Membership.of(System.getenv()).orElseThrow();
        try {
            Ticket ticket = Ticket.decode(System.getenv().getOrDefault(Ticket.VARIABLE, ""));
            // JMH's stack profiler leaves out a thread that is called "main".
            Thread.currentThread().setName("linkgauge-rank");
            Rank.join(ticket, membership.rank(), () -> Runtime.getRuntime().halt(ExitStatus.FAILED))
                    .serve();
        } catch (RunFailure | UncheckedIOException | OutOfMemoryError e) {
            System.err.println("rank " + membership.rank() + " on " + Host.name() + ": " + RunFailure.explain(e));
            System.exit(ExitStatus.FAILED);
        }
        System.exit(ExitStatus.FINE);
    }
}
