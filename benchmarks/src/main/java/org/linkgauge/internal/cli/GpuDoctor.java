package org.linkgauge.internal.cli;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.format.text.GpuTable;
import org.linkgauge.internal.format.text.Section;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.rank.GpuCommands;
import org.linkgauge.internal.result.RankRecord;
import org.linkgauge.internal.transport.registry.Transports;

/** The part of {@code doctor} that looks at the GPUs, and at what NVLink between hosts needs. */
final class GpuDoctor {
    private static final String UCX_SWITCH = "UCX_CUDA_IPC_ENABLE_MNNVL";

    private GpuDoctor() {}

    /** Starts a rank on each host, or two on a single one, and prints what they find. */
    static void examine(Invocation invocation) {
        JobSpec spec = new LaunchSettings(invocation.with(SweepSettings.MEMORY, "device"))
                .jobs(List.of(Transports.named("tcp")), hosts -> Math.max(2, hosts.size()))
                .get(0);
        try (Job job = new Job(spec)) {
            List<RankRecord> ranks = job.start();
            List<GpuCommands.FabricState> states = job.askEach(job.ranks(), rank -> new GpuCommands.TryFabric());
            job.finish();
            invocation
                    .out()
                    .print("\n" + GpuTable.of(ranks).text() + "\n"
                            + multiNode(ranks, states).text());
        } catch (RunFailure e) {
            Interruption.check();
            DoctorCommand.report(invocation, "GPU memory", false, RunFailure.explain(e));
        }
    }

    static Section multiNode(List<RankRecord> ranks, List<GpuCommands.FabricState> states) {
        List<List<String>> rows = List.of(
                check(
                        "IMEX channel",
                        ranks,
                        rank -> states.get(rank.rank()).channels().isEmpty()
                                ? "none that this user may open; an administrator makes /dev/nvidia-caps-imex-channels/channel0 and starts nvidia-imex"
                                : null),
                check("same clique", ranks, rank -> cliqueFault(rank, ranks.get(0))),
                check(
                        "fabric allocation",
                        ranks,
                        rank -> states.get(rank.rank()).fault()),
                check(UCX_SWITCH, ranks, rank -> switchFault(rank.environment().get(UCX_SWITCH))));
        boolean oneHost = ranks.stream().map(RankRecord::host).distinct().count() == 1;
        return new Section(
                "NVLink between hosts",
                0,
                List.of("needs", "state", "why"),
                rows,
                oneHost ? List.of("Only one host was examined; name all with --hosts.") : List.of());
    }

    private static @Nullable String cliqueFault(RankRecord rank, RankRecord first) {
        String clique = rank.facts().get("gpu_clique");
        if (clique == null) {
            return "its GPU is in no NVLink cluster (fabric state: "
                    + rank.facts().getOrDefault("gpu_fabric", "unknown") + ")";
        }
        String others = first.facts().getOrDefault("gpu_clique", clique);
        return clique.equals(others)
                ? null
                : "its GPU is in " + clique + ", and that of " + first.host() + " in " + others;
    }

    private static @Nullable String switchFault(@Nullable String value) {
        return value != null && value.matches("(?i)y|yes|on|1|try")
                ? null
                : (value == null ? "not set, so the default of this UCX decides" : "set to '" + value + "'")
                        + "; for ucp and mpi, add --env " + UCX_SWITCH + "=y";
    }

    /** A row with the first rank's fault, and how many more have one. */
    private static List<String> check(
            String need, List<RankRecord> ranks, Function<RankRecord, @Nullable String> faultOf) {
        List<RankRecord> faulty =
                ranks.stream().filter(rank -> faultOf.apply(rank) != null).toList();
        if (faulty.isEmpty()) {
            return List.of(need, "ok", "");
        }
        RankRecord first = faulty.get(0);
        return List.of(
                need,
                "missing",
                "rank " + first.rank() + " on " + first.host()
                        + (faulty.size() > 1 ? " and " + (faulty.size() - 1) + " more: " : ": ")
                        + faultOf.apply(first));
    }
}
