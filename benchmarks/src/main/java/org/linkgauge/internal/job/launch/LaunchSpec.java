package org.linkgauge.internal.job.launch;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.transport.Transport;

/**
 * Where and how to start ranks.
 *
 * @param hosts the host of each rank; empty to leave that to the launcher
 * @param mpi what {@code --mpi} says
 * @param ssh the ssh command and its arguments
 * @param launcherArgs further arguments for mpirun or srun
 */
public record LaunchSpec(
        Kind kind,
        int ranks,
        List<String> hosts,
        @Nullable Integer ranksPerHost,
        @Nullable String mpi,
        List<String> ssh,
        List<String> launcherArgs,
        RankProgram program) {

    private static final long MOST_ARGUMENT_BYTES = 128 << 10;

    /** The values of {@code --launcher}. */
    public enum Kind {
        LOCAL,
        SSH,
        MPIRUN,
        SRUN
    }

    /** Ranks on this host, with no special settings. */
    public static LaunchSpec local(int ranks, @Nullable String mpi) {
        return new LaunchSpec(
                Kind.LOCAL, ranks, List.of(), null, mpi, List.of("ssh"), List.of(), RankProgram.standard());
    }

    /** The same with other ranks: one for each of these names, which say nothing to a local launcher. */
    public LaunchSpec on(List<String> others) {
        return new LaunchSpec(
                kind, others.size(), kind == Kind.LOCAL ? List.of() : others, null, mpi, ssh, launcherArgs, program);
    }

    /** The launcher for a transport. MPI needs its own, so there {@code local} and {@code ssh} go through mpirun. */
    public Launcher launcher(Transport transport) {
        return transport.foreignCode().isEmpty()
                ? launcherOf(transport)
                : new LaunchSpec(kind, ranks, hosts, ranksPerHost, mpi, ssh, launcherArgs, program.withUsualJit())
                        .launcherOf(transport);
    }

    private Launcher launcherOf(Transport transport) {
        if (kind != Kind.SRUN && kind != Kind.MPIRUN && !transport.needsMpiLauncher()) {
            return new ShellLauncher(this);
        }
        if (hosts.stream().mapToLong(host -> host.length() + ":1,".length()).sum() > MOST_ARGUMENT_BYTES) {
            throw new UsageException(
                    "the hosts of " + ranks + " ranks do not fit in the " + Sizes.format(MOST_ARGUMENT_BYTES)
                            + " that Linux allows one argument; start Linkgauge under your own srun or mpirun");
        }
        return kind == Kind.SRUN ? new SrunLauncher(this, transport.needsMpiLauncher()) : new MpirunLauncher(this);
    }
}
