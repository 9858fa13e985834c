package org.linkgauge.internal.cli;

import java.util.Collections;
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
    private static final String IMPORT = "fabric import";
    private static final String HEALTH = "gpu_fabric_health";

    private GpuDoctor() {}

    /** Starts a rank on each host, or two on a single one, and prints what they find. */
    static void examine(Invocation invocation) {
        JobSpec spec = new LaunchSettings(invocation.with(SweepSettings.MEMORY, "device"))
                .jobs(List.of(Transports.named("tcp")), hosts -> Math.max(2, hosts.size()))
                .get(0);
        try (Job job = new Job(spec)) {
            List<RankRecord> ranks = job.start();
            List<GpuCommands.FabricState> states = job.askEach(job.ranks(), rank -> new GpuCommands.OfferFabric());
            List<GpuCommands.Import> imports = states.stream().anyMatch(state -> state.fault() != null)
                    ? List.of()
                    : job.askEach(job.ranks(), rank -> {
                        int next = (rank + 1) % states.size();
                        return new GpuCommands.ImportFabric(next, states.get(next));
                    });
            job.askEach(job.ranks(), rank -> new GpuCommands.WithdrawFabric());
            job.finish();
            invocation
                    .out()
                    .print("\n" + GpuTable.of(ranks).text() + "\n"
                            + multiNode(ranks, states, imports).text());
        } catch (RunFailure e) {
            Interruption.check();
            DoctorCommand.report(invocation, "GPU memory", false, RunFailure.explain(e));
        }
    }

    /** {@code imports} are each of the next rank's memory, and empty if some rank has none to offer. */
    static Section multiNode(
            List<RankRecord> ranks, List<GpuCommands.FabricState> states, List<GpuCommands.Import> imports) {
        List<List<String>> rows = List.of(
                check(
                        "IMEX channel",
                        ranks,
                        rank -> channelFault(states.get(rank.rank()), states.get(0), ranks.get(0))),
                check("same clique", ranks, rank -> cliqueFault(rank, ranks.get(0))),
                health(ranks),
                check(
                        "fabric allocation",
                        ranks,
                        rank -> states.get(rank.rank()).fault()),
                imports.isEmpty()
                        ? List.of(IMPORT, "not tried", "it needs a fabric allocation on every host")
                        : check(
                                IMPORT,
                                ranks,
                                rank -> importFault(
                                        imports.get(rank.rank()), ranks.get((rank.rank() + 1) % ranks.size()))),
                ranks.stream().noneMatch(rank -> rank.environment().containsKey(UCX_SWITCH))
                        ? List.of(UCX_SWITCH, "not set", "UCX tries it from 1.18 on, and an older one cannot")
                        : check(
                                UCX_SWITCH,
                                ranks,
                                rank -> switchFault(rank.environment().get(UCX_SWITCH))));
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

    private static @Nullable String channelFault(
            GpuCommands.FabricState own, GpuCommands.FabricState ofFirst, RankRecord first) {
        if (own.channels().isEmpty()) {
            return "none that this user may open; an administrator makes /dev/nvidia-caps-imex-channels/channel0 and starts nvidia-imex";
        }
        return ofFirst.channels().isEmpty() || !Collections.disjoint(own.channels(), ofFirst.channels())
                ? null
                : "it has " + String.join(", ", own.channels()) + ", and " + first.host() + " has "
                        + String.join(", ", ofFirst.channels()) + "; all hosts need the same";
    }

    private static List<String> health(List<RankRecord> ranks) {
        List<String> row = check("fabric health", ranks, rank -> {
            String health = rank.facts().getOrDefault(HEALTH, "healthy");
            return health.equals("healthy") ? null : "NVML reports " + health + "; see nvidia-smi -q";
        });
        return row.get(1).equals("ok")
                        && !ranks.stream().allMatch(rank -> rank.facts().containsKey(HEALTH))
                ? List.of(row.get(0), "unknown", "NVML does not tell it on every host")
                : row;
    }

    private static @Nullable String importFault(GpuCommands.Import tried, RankRecord owner) {
        return tried.fault() == null ? null : "from " + owner.host() + ": " + tried.fault();
    }

    private static @Nullable String switchFault(@Nullable String value) {
        return value == null || value.matches("(?i)y|yes|on|1|try")
                ? null
                : "set to '" + value + "'; for ucp and mpi, unset it or add --env " + UCX_SWITCH + "=y";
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
