package org.linkgauge.internal.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.linkgauge.internal.analysis.diagnosis.Diagnosis;
import org.linkgauge.internal.analysis.diagnosis.Retester;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.format.sion.LinkTestWriter;
import org.linkgauge.internal.format.text.LinkTestLog;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.measure.matrix.Launch;
import org.linkgauge.internal.measure.matrix.MatrixPlan;
import org.linkgauge.internal.measure.matrix.MatrixRun;
import org.linkgauge.internal.measure.matrix.MatrixStore;
import org.linkgauge.internal.measure.matrix.Pairing;
import org.linkgauge.internal.measure.matrix.SionOutput;
import org.linkgauge.internal.measure.matrix.Topology;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Scale;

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
        if (!invocation.get(LinkTestFlags.NO_SION)) {
            SionOutput.requireWritable(invocation.get(LinkTestFlags.OUTPUT));
        }
        Optional<Path> kept = invocation.find(OUT);
        ResultFolder folder = kept.isPresent() ? ResultFolder.create(kept.get()) : ResultFolder.scratch();
        Recording.Heading heading =
                new Recording.Heading(name(), invocation.arguments(), "", invocation.inForce(settings()));
        try (MatrixStore store = new MatrixStore(folder, heading, plan.series(), Topology.NONE)) {
            launch.plannedRanks().ifPresent(store::begin);
            try (MatrixRun run = new MatrixRun(plan, launch, store, invocation.err()::println)) {
                measure(invocation, plan, run, store);
                run.finish();
            } catch (RunFailure e) {
                store.fail(launch.first().transport().name(), RunFailure.explain(e));
                throw e;
            }
            Matrix matrix = store.matrix();
            List<Finding> findings = Diagnosis.ofFailures(matrix, store.pairs()).findings(matrix);
            store.finish(findings);
            matrix.notes().forEach(note -> invocation.out().println("Note: " + note));
            findings.forEach(finding -> invocation.out().println("Finding: " + finding.message()));
            return findings.isEmpty() ? ExitStatus.FINE : ExitStatus.FINDING;
        } finally {
            folder.deleteIfScratch();
        }
    }

    private static void measure(Invocation invocation, MatrixPlan plan, MatrixRun run, MatrixStore store) {
        List<Endpoint> ranks = run.start();
        int permutations = Math.max(1, invocation.get(LinkTestFlags.PERMUTATIONS));
        LinkTestLog log = new LinkTestLog(
                invocation.out(), plan.series().get(0), invocation.get(MatrixSettings.BISECTION), System::nanoTime);
        log.settings(ranks.size(), invocation.get(LinkTestFlags.MESSAGES), invocation.get(LinkTestFlags.WARMUP));
        for (int permutation = 0; permutation < permutations; permutation++) {
            Pairing pairing = new Pairing(ranks, LinkTestFlags.pairing(invocation, permutation));
            int iterations = invocation.get(LinkTestFlags.MIN_ITERATIONS);
            double missingNs =
                    (double) invocation.get(LinkTestFlags.MIN_RUNTIME).toNanos();
            for (int iteration = 1; iteration <= iterations || missingNs > 0; iteration++) {
                long later = Math.max(0, iterations - iteration) + (long) iterations * (permutations - 1 - permutation);
                log.beginIteration(pairing.steps(), later);
                run.repeat(pairing, log::step);
                double spentNs = communicationNs(plan, store.matrix().steps());
                missingNs = spentNs > 0 ? missingNs - spentNs : 0;
            }
            store.retested(retestSlowest(invocation.get(LinkTestFlags.SLOWEST), run, store));
            List<double[]> allToAll =
                    invocation.get(LinkTestFlags.ALL_TO_ALL) ? allToAll(plan, run, ranks.size()) : List.of();
            log.results(store.matrix(), allToAll);
            if (!invocation.get(LinkTestFlags.NO_SION)) {
                boolean mixed = invocation.get(MatrixSettings.RANDOMIZE_STEPS)
                        || invocation.get(LinkTestFlags.PERMUTATIONS) > 0;
                LinkTestWriter writer = new LinkTestWriter(
                        store.matrix(),
                        0,
                        store.pairs(),
                        new LinkTestWriter.Run(invocation.get(LinkTestFlags.MESSAGES), plan.serial(), mixed, allToAll));
                Path file = numbered(invocation.get(LinkTestFlags.OUTPUT), permutation);
                SionOutput.write(file, writer, invocation.get(LinkTestFlags.PARALLEL_SION) ? run.job() : null);
                log.file(file);
            }
        }
    }

    /** A step lasts as long as its slowest pair, in each of two turns; or, one pair at a time, as all of them. */
    private static double communicationNs(MatrixPlan plan, List<Matrix.Step> steps) {
        double messages = (double) plan.measured().leastSamples()
                * plan.series().get(0).scale().messagesPerSample();
        return messages
                * steps.stream()
                        .mapToDouble(step -> plan.serial() ? step.meanNs() * step.cells() : 2 * step.maxNs())
                        .sum();
    }

    private static List<Matrix.Retest> retestSlowest(int count, MatrixRun run, MatrixStore store) {
        Comparator<Cell> byTime = Comparator.comparingDouble(Cell::meanNs);
        PriorityQueue<Cell> slowest = new PriorityQueue<>(byTime);
        Pairs pairs = store.pairs();
        for (Endpoint rank : store.matrix().ranks()) {
            pairs.row(0, rank.rank()).stream().filter(Cell::ok).forEach(slowest::add);
            while (slowest.size() > count) {
                slowest.remove();
            }
        }
        List<Matrix.Retest> retests = new ArrayList<>();
        Scale scale = store.matrix().series().get(0).scale();
        for (Cell cell : slowest.stream().sorted(byTime.reversed()).toList()) {
            run.alone(0, cell.src(), cell.dst())
                    .map(Retester.Attempt::samples)
                    .ifPresent(samples -> retests.add(new Matrix.Retest(
                            0,
                            cell.src(),
                            cell.dst(),
                            cell.meanNs(),
                            scale.latencyNs(samples.meanNs()),
                            null,
                            samples)));
        }
        return retests;
    }

    /** As in LinkTest 1.2: one byte to each rank, once for each step of a full test. */
    private static List<double[]> allToAll(MatrixPlan plan, MatrixRun run, int ranks) {
        Workload like = plan.workloads().get(0);
        Workload workload = Workload.of(like.transport(), Patterns.ALL_TO_ALL, like.memory(), 1, 1);
        return run.timeEach(
                workload, (int) Math.min(Integer.MAX_VALUE, plan.warmup().leastSamples() + 1), ranks - 1);
    }

    /** The first permutation has the name asked for, and the next ones {@code NAME_i002.sion} and so on. */
    private static Path numbered(Path file, int permutation) {
        String number = String.format(Locale.ROOT, "_i%03d", permutation + 1);
        return permutation == 0 ? file : Path.of(file.toString().replaceFirst("(\\.sion)?$", number + "$1"));
    }
}
