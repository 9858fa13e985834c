package org.linkgauge.internal.job.launch;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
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

    /** sshd begins to drop callers when ten have not logged in yet. */
    private static final int MOST_LOGINS = 8;

    /** Ranks that wait for logins that hang stay unstarted, and the job names them when they do not join. */
    @Override
    public void start(Ticket ticket, Processes processes, IntPredicate joined) {
        List<Integer> waiting = IntStream.range(0, ranks()).boxed().toList();
        long startedNs = System.nanoTime();
        while (!waiting.isEmpty()
                && System.nanoTime() - startedNs < TimeUnit.MILLISECONDS.toNanos(ticket.timeoutMs())) {
            Set<Integer> ended = Set.copyOf(processes.ended());
            List<Integer> later = new ArrayList<>();
            for (int rank : waiting) {
                int ahead = rank - MOST_LOGINS;
                if (!local()
                        && ahead >= 0
                        && host(ahead).equals(host(rank))
                        && !joined.test(ahead)
                        && !ended.contains(ahead)) {
                    later.add(rank);
                } else {
                    Interruption.check();
                    startRank(rank, ticket, processes);
                    startedNs = System.nanoTime();
                }
            }
            waiting = later;
            Interruption.pause(Duration.ofMillis(waiting.isEmpty() ? 0 : 20));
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
