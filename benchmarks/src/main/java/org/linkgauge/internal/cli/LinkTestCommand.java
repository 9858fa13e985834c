package org.linkgauge.internal.cli;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.measure.linktest.LinkTestRun;
import org.linkgauge.internal.measure.linktest.SionOutput;
import org.linkgauge.internal.measure.matrix.Launch;
import org.linkgauge.internal.measure.matrix.MatrixPlan;
import org.linkgauge.internal.measure.matrix.MatrixStore;
import org.linkgauge.internal.measure.matrix.Pairing;
import org.linkgauge.internal.measure.matrix.Topology;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Result;

/** {@code linkgauge linktest}: a matrix with LinkTest's flags, log and result file. */
final class LinkTestCommand implements Subcommand {
    private static final Setting<Path> OUT =
            Setting.of("out", "DIR", "Keep Linkgauge's own result too, with percentiles, in this folder.", Path::of);

    @Override
    public String name() {
        return "linktest";
    }

    @Override
    public String summary() {
        return "Measure every pair with LinkTest's flags, log lines and SION file.";
    }

    @Override
    public List<Setting<?>> settings() {
        return Stream.of(LinkTestFlags.ALL, List.<Setting<?>>of(OUT), LaunchSettings.settings())
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public List<String> aliases(Setting<?> setting) {
        return LinkTestFlags.ALIASES.getOrDefault(setting, List.of());
    }

    @Override
    public int run(Invocation invocation) {
        if (invocation.get(LinkTestFlags.VERSION)) {
            invocation.out().println("linkgauge " + Installation.version());
            return ExitStatus.FINE;
        }
        MatrixPlan plan = LinkTestFlags.plan(invocation);
        Launch launch = MatrixSettings.launch(
                invocation.with(
                        SweepSettings.MEMORY, LinkTestFlags.memory(invocation).toString()),
                LinkTestFlags.transport(invocation));
        launch.plannedRanks().ifPresent(ranks -> Pairing.requirePairs(ranks, LinkTestFlags.pairing(invocation, 0)));
        if (new LaunchSettings(invocation).followedRankZero()) {
            return ExitStatus.FINE;
        }
        Path sionFile = invocation.get(LinkTestFlags.NO_SION) ? null : invocation.get(LinkTestFlags.OUTPUT);
        Optional.ofNullable(sionFile).ifPresent(SionOutput::requireWritable);
        int permutations = invocation.get(LinkTestFlags.PERMUTATIONS);
        LinkTestRun run = new LinkTestRun(
                plan,
                launch,
                IntStream.range(0, Math.max(1, permutations))
                        .mapToObj(number -> LinkTestFlags.pairing(invocation, number))
                        .toList(),
                invocation.get(LinkTestFlags.MIN_ITERATIONS),
                invocation.get(LinkTestFlags.MIN_RUNTIME),
                invocation.get(LinkTestFlags.SLOWEST),
                allToAll(invocation),
                invocation.get(MatrixSettings.RANDOMIZE_STEPS) || permutations > 0,
                sionFile,
                invocation.get(LinkTestFlags.PARALLEL_SION));
        try (ResultFolder folder = invocation.has(OUT) ? invocation.newFolder() : ResultFolder.scratch();
                MatrixStore store = new MatrixStore(
                        folder, invocation.heading(invocation.inForce(settings())), plan.series(), Topology.NONE)) {
            Result result = run.run(store, invocation.out(), invocation.err()::println);
            if (!result.failures().isEmpty()) {
                throw new RunFailure(result.failures().get(0));
            }
            store.matrix().notes().forEach(note -> invocation.out().println("Note: " + note));
            result.findings().forEach(finding -> invocation.out().println("Finding: " + finding.message()));
            return result.findings().isEmpty() ? ExitStatus.FINE : ExitStatus.FINDING;
        }
    }

    private static @Nullable PatternInfo allToAll(Invocation invocation) {
        boolean sends = invocation.get(LinkTestFlags.ALL_TO_ALL_SENDS);
        if (!sends && !invocation.get(LinkTestFlags.ALL_TO_ALL)) {
            return null;
        }
        return sends || !LinkTestFlags.transport(invocation).needsMpiLauncher()
                ? PatternInfo.ALL_TO_ALL
                : PatternInfo.ALL_TO_ALL_NATIVE;
    }
}
