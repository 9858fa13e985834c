package org.linkgauge.internal.job.launch;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.control.Ticket;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.transport.adapter.Mpi;

/** Starts the ranks through the mpirun of Open MPI or MPICH, or the mpiexec of PALS. It binds nothing: the job pins its ranks itself. */
record MpirunLauncher(LaunchSpec spec) implements SpecLauncher {
    @Override
    public void start(Ticket ticket, Processes processes, IntPredicate joined) {
        ProcessBuilder mpirun = mpirun(List.of("-x", Ticket.VARIABLE));
        mpirun.environment().put(Ticket.VARIABLE, ticket.encode());
        mpirun.command().addAll(spec.program().command(List.of()));
        processes.start(Processes.ALL_RANKS, "mpirun", mpirun);
    }

    /** All but the ranks' program. */
    ProcessBuilder mpirun(List<String> forOpenMpi) {
        Mpi mpi = Mpi.find(spec.mpi());
        ProcessBuilder mpirun = new ProcessBuilder(mpi.requireLauncher().toString(), "-n", Integer.toString(ranks()));
        if (mpi.abi() == Mpi.Abi.OPENMPI) {
            mpirun.command().addAll(forOpenMpi);
            addOpenMpiArguments(mpirun);
        } else if (mpi.isCray()) {
            mpirun.command().addAll(palsArguments());
        } else {
            addHydraArguments(mpirun);
        }
        mpirun.command().addAll(spec.launcherArgs());
        return mpirun;
    }

    private void addOpenMpiArguments(ProcessBuilder mpirun) {
        List<String> command = mpirun.command();
        command.addAll(List.of("--allow-run-as-root", "--bind-to", "none"));
        Optional<String> slots = slots();
        if (slots.isPresent()) {
            // Without "seq", mpirun moves its own host to the front.
            String byRank = local() ? slots.get() : String.join(",", spec.hosts());
            command.addAll(List.of("--host", byRank, "--map-by", local() ? "slot" : "seq"));
        } else {
            Integer perHost = spec.ranksPerHost();
            command.addAll(
                    List.of("--oversubscribe", "--map-by", perHost == null ? "node" : "ppr:" + perHost + ":node"));
        }
        if (hasOwnSsh()) {
            String agent = String.join(" ", spec.ssh());
            mpirun.environment().putAll(Map.of("OMPI_MCA_plm_rsh_agent", agent, "PRTE_MCA_plm_ssh_agent", agent));
        }
    }

    private void addHydraArguments(ProcessBuilder mpirun) {
        List<String> command = mpirun.command();
        command.addAll(slots().map(slots -> List.of("-hosts", slots))
                .orElse(List.of("-ppn", Integer.toString(Objects.requireNonNullElse(spec.ranksPerHost(), 1)))));
        if (local()) {
            command.addAll(List.of("-launcher", "fork"));
        } else if (hasOwnSsh()) {
            command.addAll(
                    List.of("-launcher", "ssh", "-launcher-exec", spec.ssh().get(0)));
            mpirun.environment()
                    .put(
                            "HYDRA_LAUNCHER_EXTRA_ARGS",
                            String.join(" ", spec.ssh().subList(1, spec.ssh().size())));
        }
    }

    /** PALS gives each host in turn the same number of ranks, until none is left. */
    List<String> palsArguments() {
        List<String> byRank = local() ? Collections.nCopies(ranks(), Host.name()) : spec.hosts();
        if (byRank.isEmpty()) {
            return List.of(
                    "--cpu-bind",
                    "none",
                    "--ppn",
                    Integer.toString(Objects.requireNonNullElse(spec.ranksPerHost(), 1)));
        }
        List<String> hosts = byRank.stream().distinct().toList();
        int perHost = Collections.frequency(byRank, hosts.get(0));
        if (!byRank.equals(hosts.stream()
                .flatMap(host -> Collections.nCopies(perHost, host).stream())
                .limit(ranks())
                .toList())) {
            throw new RunFailure(
                    "the mpiexec of PALS needs as many ranks on each host but the last; name each host once, and set --ranks-per-host");
        }
        return List.of("--cpu-bind", "none", "--ppn", Integer.toString(perHost), "--hosts", String.join(",", hosts));
    }

    private boolean hasOwnSsh() {
        return !spec.ssh().equals(List.of("ssh"));
    }

    /** The hosts as {@code a:2,b:2}, unless the choice is mpirun's. */
    private Optional<String> slots() {
        Map<String, Integer> slots = new LinkedHashMap<>(local() ? Map.of("localhost", ranks()) : Map.of());
        spec.hosts().forEach(host -> slots.merge(host, 1, Integer::sum));
        return slots.entrySet().stream()
                .map(host -> host.getKey() + ":" + host.getValue())
                .reduce((a, b) -> a + "," + b);
    }
}
