package org.linkgauge.internal.job.launch;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.Shell;
import org.linkgauge.internal.job.control.Ticket;
import org.linkgauge.internal.job.rank.Membership;

/** Starts each rank under a small shell script, here or through ssh. */
public record ShellLauncher(LaunchSpec spec) implements SpecLauncher {
    /**
     * Reads the ticket from standard input, runs the rank, and kills it when standard input closes. So no rank outlives
     * its launcher, not even a stopped one on another host. Ctrl-C is left to the launcher.
     */
    private static final String GUARD =
            "trap '' INT; read -r " + Ticket.VARIABLE + " || exit 3; export " + Ticket.VARIABLE
                    + "; exec 3<&0; \"$@\" 3<&- </dev/null & rank=$! ; (read -r end <&3; kill -9 $rank) >/dev/null 2>&1 & guard=$! ;"
                    + " wait $rank; status=$?; kill $guard 2>/dev/null; exit $status";

    /** Ranks that wait for logins that hang on their own host stay unstarted, and the job names them when they do not join. */
    @Override
    public void start(Ticket ticket, Processes processes, IntPredicate joined) {
        long timeoutNs = TimeUnit.MILLISECONDS.toNanos(ticket.timeoutMs());
        Logins logins = new Logins(timeoutNs / 4);
        Set<Integer> waiting =
                new LinkedHashSet<>(IntStream.range(0, ranks()).boxed().toList());
        long startedNs = System.nanoTime();
        while (true) {
            for (Iterator<Integer> ranks = waiting.iterator(); ranks.hasNext() && logins.hasRoom(System.nanoTime()); ) {
                int rank = ranks.next();
                if (local() || logins.begin(rank, spec.hosts().get(rank), System.nanoTime())) {
                    Interruption.check();
                    startRank(rank, ticket, processes);
                    ranks.remove();
                    startedNs = System.nanoTime();
                }
            }
            if ((waiting.isEmpty() && !logins.needTime()) || System.nanoTime() - startedNs > timeoutNs) {
                return;
            }
            Interruption.pause(Duration.ofMillis(20));
            logins.end(joined.or(Set.copyOf(processes.ended())::contains));
        }
    }

    void startRank(int rank, Ticket ticket, Processes processes) {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", GUARD, "linkgauge-rank"));
        command.addAll(spec.program().command(Membership.Starter.LINKGAUGE.variables(rank, ranks())));
        Process process = local()
                ? processes.start(rank, "it", new ProcessBuilder(command))
                : processes.start(
                        rank, "ssh", new ProcessBuilder(throughSsh(spec.hosts().get(rank), command)));
        try {
            process.getOutputStream().write((ticket.encode() + "\n").getBytes(StandardCharsets.UTF_8));
            process.getOutputStream().flush();
        } catch (IOException alreadyGone) {
            // The job reports how it ended.
        }
    }

    /** The user's own arguments come first, as ssh takes the first value that it sees for an option. */
    private List<String> throughSsh(String host, List<String> command) {
        List<String> ssh = new ArrayList<>(spec.ssh());
        ssh.addAll(List.of("-T", "-o", "BatchMode=yes", "-o", "LogLevel=ERROR", host));
        ssh.add(Shell.forLoginShell(command));
        return ssh;
    }
}
