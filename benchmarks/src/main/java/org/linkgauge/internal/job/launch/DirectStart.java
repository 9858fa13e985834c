package org.linkgauge.internal.job.launch;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.control.Ticket;
import org.linkgauge.internal.job.rank.Membership;
import org.linkgauge.internal.job.rank.Rank;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.transport.adapter.Mpi;

/**
 * A job whose ranks the user started, with mpirun or srun. Rank 0 holds the hub, and leaves the ticket for the others in
 * a file that only its owner can read.
 *
 * @param rendezvous that file, named after the job and step
 */
public record DirectStart(Membership membership, Path rendezvous) implements Launcher {
    private static final Duration POLL = Duration.ofMillis(50);

    /** Together they tell one start of ranks from any other. */
    private static final List<String> JOB_VARIABLES =
            List.of("SLURM_JOB_ID", "SLURM_STEP_ID", "PBS_JOBID", "PALS_APID", "LSB_JOBID", "FLUX_JOB_ID");

    /** An mpirun kills rank 0 as soon as another rank fails, and rank 0 has results to save and a cause to print. */
    private static final Duration LINGER = Duration.ofSeconds(2);

    /** Whether this process is one rank of a job. A Slurm step of one task is not, nor is a command typed into a step. */
    public static Optional<DirectStart> detect(Map<String, String> environment, Path folder) {
        return Membership.of(environment)
                .filter(member -> member.ranks() > 1 || !environment.containsKey("SLURM_STEP_ID"))
                .filter(member -> !typedIntoSrunShell(member, environment))
                .map(member -> new DirectStart(
                        member,
                        folder.resolve(
                                ".linkgauge-" + jobName(member, environment).replaceAll("[^\\w.-]", "_"))));
    }

    /** The shell of {@code srun --pty} is task 0, and hands its variables down to every command. */
    private static boolean typedIntoSrunShell(Membership member, Map<String, String> environment) {
        String task = environment.get("SLURM_TASK_PID");
        return task != null
                && !task.equals(Long.toString(ProcessHandle.current().pid()))
                && Proc.link("/proc/" + task + "/fd/0").orElse("").startsWith("/dev/pts/")
                && (member.starter() == Membership.Starter.SLURM
                        || (member.starter() == Membership.Starter.PMI
                                && hydraControlPort().isEmpty()));
    }

    /** The program of the ranks beside a fork of plain JMH. Its arguments are the folder and the time-out. */
    public static void main(String[] arguments) {
        try {
            detect(System.getenv(), Path.of(arguments[0])).orElseThrow().follow(Duration.parse(arguments[1]));
        } catch (RunFailure e) {
            System.err.println("linkgauge: " + e.getMessage());
            System.exit(ExitStatus.FAILED);
        }
        System.exit(ExitStatus.FINE);
    }

    /** The MPI that the starter implies, or null. */
    public @Nullable String mpi() {
        boolean mpich =
                membership.starter() == Membership.Starter.PMI || membership.starter() == Membership.Starter.PALS;
        Mpi.Abi abi = mpich ? Mpi.Abi.MPICH : Mpi.Abi.OPENMPI;
        return mpich || System.getenv("PMIX_RANK") != null ? Names.of(abi) : null;
    }

    @Override
    public int ranks() {
        return membership.ranks();
    }

    @Override
    public boolean local() {
        return false;
    }

    @Override
    public Optional<String> host(int rank) {
        return Optional.empty();
    }

    @Override
    public void start(Ticket ticket, Processes processes, IntPredicate joined) {
        publish(ticket, processes);
        Thread owner = new Thread(Rank.join(ticket, 0, () -> {})::serve, "linkgauge-rank");
        owner.setDaemon(true);
        owner.start();
    }

    void publish(Ticket ticket, Processes processes) {
        try {
            // A temporary file is made with mode 0600.
            Path draft = Files.createTempFile(
                    requireNonNull(rendezvous.toAbsolutePath().getParent()), ".linkgauge-", null);
            Files.move(Files.writeString(draft, ticket.encode()), rendezvous, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new RunFailure(
                    "cannot write " + rendezvous + ": " + RunFailure.explain(e)
                            + "; name a folder that all ranks share with --rendezvous",
                    e);
        }
        processes.deleteOnceJoined(rendezvous);
    }

    /** What each rank but 0 does: it joins, and obeys rank 0's plan whatever its own command line says. */
    public void follow(Duration timeout) {
        long deadlineNs = System.nanoTime() + timeout.toNanos();
        Rank rank = null;
        while (rank == null) {
            try {
                rank = Rank.join(Ticket.decode(Files.readString(rendezvous)), membership.rank(), DirectStart::giveUp);
            } catch (IOException | RunFailure e) {
                if (System.nanoTime() - deadlineNs > 0) {
                    throw new RunFailure(
                            "rank " + membership.rank() + " on " + Host.name() + " cannot find rank 0 through "
                                    + rendezvous + ": " + RunFailure.explain(e)
                                    + "; --rendezvous must name a folder that all ranks share",
                            e);
                }
                Interruption.pause(POLL);
            }
        }
        rank.serve();
    }

    private static void giveUp() {
        LockSupport.parkNanos(LINGER.toNanos());
        Runtime.getRuntime().halt(ExitStatus.FAILED);
    }

    private static String jobName(Membership member, Map<String, String> environment) {
        String step = JOB_VARIABLES.stream()
                .flatMap(name -> Stream.ofNullable(environment.get(name)))
                .collect(Collectors.joining("."));
        return switch (member.starter()) {
            case OPEN_MPI -> environment.getOrDefault("PMIX_NAMESPACE", step);
            case PMI -> hydraControlPort().orElse(step);
            case SLURM, PALS, LINKGAUGE -> step;
        };
    }

    /** Hydra puts no job name in the environment, but its proxies on all hosts report to one port. */
    private static Optional<String> hydraControlPort() {
        return Stream.iterate(
                        ProcessHandle.current().parent(),
                        Optional::isPresent,
                        parent -> parent.flatMap(ProcessHandle::parent))
                .map(ancestor -> List.of(
                        ancestor.flatMap(handle -> handle.info().arguments()).orElse(new String[0])))
                .flatMap(words -> words.stream()
                        .dropWhile(word -> !word.equals("--control-port") && !word.equals("--upstream-port"))
                        .skip(1)
                        .limit(1))
                .findFirst();
    }
}
