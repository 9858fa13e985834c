package org.linkgauge.internal.measure.linktest;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.analysis.diagnosis.Diagnosis;
import org.linkgauge.internal.analysis.diagnosis.Retester;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.format.sion.LinkTestWriter;
import org.linkgauge.internal.format.text.LinkTestLog;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.measure.matrix.Launch;
import org.linkgauge.internal.measure.matrix.MatrixPlan;
import org.linkgauge.internal.measure.matrix.MatrixRun;
import org.linkgauge.internal.measure.matrix.MatrixStore;
import org.linkgauge.internal.measure.matrix.Pairing;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Retest;
import org.linkgauge.internal.result.Scale;

/**
 * Measures a matrix with LinkTest's iterations, permutations, retests, log and result file.
 *
 * @param permutations how the ranks are paired in each
 * @param iterations the least number of passes in each permutation, and {@code runtime} the least time in them
 * @param slowest how many of the slowest pairs are measured again
 * @param allToAll null for none
 * @param mixed whether steps or ranks are shuffled
 * @param sionFile null for none
 */
public record LinkTestRun(
        MatrixPlan plan,
        Launch launch,
        List<Pairing.Options> permutations,
        int iterations,
        Duration runtime,
        int slowest,
        @Nullable PatternInfo allToAll,
        boolean mixed,
        @Nullable Path sionFile,
        boolean parallelSion) {

    /** A failure is recorded, not thrown. Only pairs that fail are findings, as LinkTest judges no speed. */
    public Result run(MatrixStore store, PrintWriter out, Consumer<String> notice) {
        launch.plannedRanks().ifPresent(store::begin);
        store.frame().attempt(launch.first(), () -> {
            try (MatrixRun run = new MatrixRun(plan, launch, store, notice)) {
                List<Endpoint> ranks = run.start();
                LinkTestLog log = new LinkTestLog(
                        out, plan.series().get(0), permutations.get(0).bisection(), System::nanoTime);
                log.settings(ranks.size(), messages(), (int) plan.warmup().leastSamples());
                for (int permutation = 0; permutation < permutations.size(); permutation++) {
                    measure(run, store, log, ranks, permutation);
                }
                run.finish();
            }
        });
        return store.finish(matrix -> Diagnosis.ofFailures(matrix, store.pairs()));
    }

    private int messages() {
        return (int) plan.measured().leastSamples();
    }

    private void measure(MatrixRun run, MatrixStore store, LinkTestLog log, List<Endpoint> ranks, int permutation) {
        Pairing pairing = new Pairing(ranks, permutations.get(permutation));
        double missingNs = (double) runtime.toNanos();
        for (int iteration = 1; iteration <= iterations || missingNs > 0; iteration++) {
            long later =
                    Math.max(0, iterations - iteration) + (long) iterations * (permutations.size() - 1 - permutation);
            log.beginIteration(pairing.steps(), later);
            run.repeat(pairing, log::step);
            double spentNs = communicationNs(plan, store.matrix().steps());
            missingNs = spentNs > 0 ? missingNs - spentNs : 0;
        }
        store.retested(retestSlowest(slowest, run, store));
        List<double[]> seconds = allToAll == null ? List.of() : time(allToAll, run, ranks.size());
        log.results(store.matrix(), seconds);
        if (sionFile != null) {
            LinkTestWriter writer = new LinkTestWriter(
                    store.matrix(),
                    0,
                    store.pairs(),
                    new LinkTestWriter.Run(messages(), plan.serial(), mixed, seconds));
            Path file = numbered(sionFile, permutation);
            SionOutput.write(file, writer, parallelSion ? run.job() : null);
            log.file(file);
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

    private static List<Retest> retestSlowest(int count, MatrixRun run, MatrixStore store) {
        Comparator<Cell> byTime = Comparator.comparingDouble(Cell::meanNs);
        PriorityQueue<Cell> slowest = new PriorityQueue<>(byTime);
        Pairs pairs = store.pairs();
        for (Endpoint rank : store.matrix().ranks()) {
            pairs.row(0, rank.rank()).stream().filter(Cell::ok).forEach(slowest::add);
            while (slowest.size() > count) {
                slowest.remove();
            }
        }
        List<Retest> retests = new ArrayList<>();
        Scale scale = store.matrix().series().get(0).scale();
        for (Cell cell : slowest.stream().sorted(byTime.reversed()).toList()) {
            run.alone(0, cell.src(), cell.dst(), 0, 0)
                    .map(Retester.Measured::samples)
                    .ifPresent(samples -> retests.add(Retest.once(
                            0, cell.src(), cell.dst(), cell.meanNs(), scale.latencyNs(samples.meanNs()), samples)));
        }
        return retests;
    }

    /** As in LinkTest 1.2: one byte to each rank, once for each step of a full test. */
    private List<double[]> time(PatternInfo pattern, MatrixRun run, int ranks) {
        Workload like = plan.workloads().get(0);
        Workload workload = Workload.of(like.transport(), Patterns.named(pattern.name()), like.memory(), 1, 1);
        return run.timeEach(
                workload, (int) Math.min(Integer.MAX_VALUE, plan.warmup().leastSamples() + 1), ranks - 1);
    }

    /** The first permutation has the name asked for, and the next ones {@code NAME_i002.sion} and so on. */
    private static Path numbered(Path file, int permutation) {
        String number = String.format(Locale.ROOT, "_i%03d", permutation + 1);
        return permutation == 0 ? file : Path.of(file.toString().replaceFirst("(\\.sion)?$", number + "$1"));
    }
}
