package org.linkgauge.internal.job.launch;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.linkgauge.internal.common.Shell;
import org.linkgauge.internal.job.control.Ticket;
import org.linkgauge.internal.job.rank.Rank;

/**
 * Makes this process rank 0, and has the others started by a {@link ShellLauncher}, or joined to a {@link DirectStart}.
 *
 * @param self gets rank 0, for a thread of the caller's to serve
 */
public record BesideFork(Launcher others, Consumer<Rank> self) implements Launcher {
    /** The words before a JVM's command line that make it rank 0 under mpirun. The others find it through a folder. */
    public static List<String> underMpirun(LaunchSpec spec, Path rendezvous, Duration timeout) {
        List<String> other = new ArrayList<>(spec.program().command(List.of(), DirectStart.class));
        other.addAll(List.of(rendezvous.toAbsolutePath().toString(), timeout.toString()));
        ProcessBuilder mpirun = new MpirunLauncher(spec).mpirun(List.of());
        List<String> command = new ArrayList<>(List.of("/usr/bin/env"));
        mpirun.environment().entrySet().stream()
                .filter(variable -> !variable.getValue().equals(System.getenv(variable.getKey())))
                .forEach(variable -> command.add(variable.getKey() + "=" + variable.getValue()));
        command.addAll(mpirun.command());
        command.addAll(List.of(
                "/bin/sh",
                "-c",
                "[ \"${OMPI_COMM_WORLD_RANK:-$PMI_RANK}\" = 0 ] && exec \"$@\"; exec "
                        + other.stream().map(Shell::quote).collect(Collectors.joining(" ")),
                "linkgauge-rank"));
        return command;
    }

    @Override
    public int ranks() {
        return others.ranks();
    }

    @Override
    public boolean local() {
        return others.local();
    }

    @Override
    public Optional<String> host(int rank) {
        return others.host(rank);
    }

    @Override
    public void start(Ticket ticket, Processes processes, IntPredicate joined) {
        if (others instanceof DirectStart direct) {
            direct.publish(ticket, processes);
        } else {
            LaunchSpec spec = ((ShellLauncher) others).spec();
            ShellLauncher here = new ShellLauncher(new LaunchSpec(
                    LaunchSpec.Kind.LOCAL, ranks(), List.of(), null, null, spec.ssh(), List.of(), spec.program()));
            for (int rank = 1; rank < ranks(); rank++) {
                (rank < ranks() / 2 ? here : new ShellLauncher(spec)).startRank(rank, ticket, processes);
            }
        }
        self.accept(Rank.join(ticket, 0, () -> {}));
    }
}
