package org.linkgauge.internal.job.launch;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.linkgauge.internal.job.control.Ticket;
import org.linkgauge.internal.transport.adapter.Mpi;

/** Starts the ranks as one Slurm job step. Each keeps the CPU set that Slurm gives it. */
record SrunLauncher(LaunchSpec spec, boolean forMpi) implements SpecLauncher {
    @Override
    public void start(Ticket ticket, Processes processes, IntPredicate joined) {
        List<String> command = new ArrayList<>(List.of("srun", "--ntasks=" + ranks(), "--export=ALL", "--input=none"));
        Integer perHost = spec.ranksPerHost();
        if (!spec.hosts().isEmpty()) {
            command.addAll(List.of("--nodelist=" + String.join(",", spec.hosts()), "--distribution=arbitrary"));
        } else if (perHost != null) {
            command.addAll(List.of("--ntasks-per-node=" + perHost, "--nodes=" + (ranks() + perHost - 1) / perHost));
        } else {
            command.add("--distribution=cyclic");
        }
        if (forMpi) {
            Mpi.find(spec.mpi()).slurmPlugin().ifPresent(plugin -> command.add("--mpi=" + plugin));
        }
        command.addAll(spec.launcherArgs());
        command.addAll(spec.program().command(List.of()));
        ProcessBuilder srun = new ProcessBuilder(command);
        srun.environment().put(Ticket.VARIABLE, ticket.encode());
        if (System.getenv("SLURM_STEP_ID") != null) {
            // The step that we are in holds the CPUs. A Slurm before 20.11 has no --overlap, and ignores the variable.
            srun.environment().put("SLURM_OVERLAP", "1");
        }
        processes.start(Processes.ALL_RANKS, "srun", srun);
    }
}
