package org.linkgauge.internal.cli;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.linkgauge.internal.analysis.diagnosis.Diagnosis;
import org.linkgauge.internal.analysis.diagnosis.Expectations;
import org.linkgauge.internal.analysis.diagnosis.Retester;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.text.ProgressBar;
import org.linkgauge.internal.measure.matrix.Launch;
import org.linkgauge.internal.measure.matrix.MatrixPlan;
import org.linkgauge.internal.measure.matrix.MatrixRun;
import org.linkgauge.internal.measure.matrix.MatrixStore;
import org.linkgauge.internal.measure.matrix.Pairing;
import org.linkgauge.internal.measure.matrix.Topology;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;

/** {@code linkgauge matrix}. */
final class MatrixCommand implements Subcommand {
    static final Setting<Path> RESUME =
            Setting.of("resume", "DIR", "Measure the rest of the matrix in this folder, with its options.", Path::of);
    private static final Setting<Path> FROM = Setting.of(
            "from", "DIR|FILE", "Measure nothing, and diagnose a stored matrix or LinkTest's SION file.", Path::of);

    /** Where standard error is no terminal, progress is a line at most this often. */
    private static final int PROGRESS_LINES = 20;

    @Override
    public String name() {
        return "matrix";
    }

    @Override
    public String summary() {
        return "Measure every pair of many ranks, and name the bad rank, link or switch.";
    }

    @Override
    public List<Setting<?>> settings() {
        return Stream.of(
                        MatrixSettings.MEASURING,
                        MatrixSettings.JUDGING,
                        List.<Setting<?>>of(RESUME, FROM, SweepSettings.LABEL, SweepSettings.OUT, Profile.OPTION),
                        LaunchSettings.settings())
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public int run(Invocation given) {
        if (given.has(FROM)) {
            return diagnoseStored(given);
        }
        LaunchSettings place = new LaunchSettings(given);
        if (given.has(RESUME) && place.followedRankZero()) {
            return ExitStatus.FINE;
        }
        Optional<Resumption> resumption = given.find(RESUME).map(Resumption::read);
        Invocation whole = resumption
                .map(earlier -> earlier.complete(given, place.direct().isPresent()))
                .orElse(given);
        Launch launch = MatrixSettings.launch(whole, MatrixSettings.transport(whole));
        Invocation invocation = MatrixSettings.withTimesFor(launch.first().launcher(), whole);
        MatrixPlan plan = MatrixSettings.plan(invocation);
        Expectations expectations = MatrixSettings.expectations(invocation, plan.series());
        Topology topology =
                invocation.find(MatrixSettings.TOPOLOGY).map(Topology::read).orElse(Topology.NONE);

        // Options that leave no pair are refused before anything starts.
        launch.plannedRanks().ifPresent(ranks -> Pairing.requirePairs(ranks, MatrixSettings.pairing(invocation)));
        if (place.followedRankZero()) {
            return ExitStatus.FINE;
        }
        ResultFolder folder = resumption
                .map(earlier -> ResultFolder.reopen(earlier.folder()))
                .orElseGet(() ->
                        ResultFolder.create(invocation.find(SweepSettings.OUT).orElse(null)));
        String label = invocation.find(SweepSettings.LABEL).orElse("");
        Recording.Heading heading =
                new Recording.Heading(name(), invocation.arguments(), label, invocation.inForce(settings()));
        try (MatrixStore store = new MatrixStore(folder, heading, plan.series(), topology)) {
            resumption.ifPresentOrElse(
                    earlier -> store.resume(earlier.result(), earlier.matrix()),
                    () -> launch.plannedRanks().ifPresent(store::begin));
            Result result = measure(invocation, plan, launch, store, expectations, folder.path());
            if (store.hasRanks()) {
                MatrixOutput.print(invocation, result, store.pairs(), invocation.get(MatrixSettings.BISECTION));
            }
            folder.logFile().ifPresent(file -> invocation.err().println("What the ranks printed is in " + file));
            invocation.err().println("Results are in " + folder.path());
            result.failures().forEach(failure -> invocation.err().println("linkgauge: " + failure));
            return result.failures().isEmpty() ? statusOf(result) : ExitStatus.FAILED;
        }
    }

    private static Result measure(
            Invocation invocation,
            MatrixPlan plan,
            Launch launch,
            MatrixStore store,
            Expectations expectations,
            Path folder) {
        Diagnosis diagnosis = null;
        ProgressBar notices = invocation.progressBar(1);
        try (MatrixRun run = new MatrixRun(plan, launch, store, notices::note)) {
            Pairing pairing = new Pairing(run.start(), MatrixSettings.pairing(invocation));
            if (invocation.has(RESUME)) {
                run.skipWhatIsDone();
            }
            ProgressBar progress = invocation.progressBar(pairing.steps());
            run.pass(pairing, (step, summaries) -> {
                String words = "step " + step + " of " + pairing.steps();
                progress.step(words);
                if (step % (1 + pairing.steps() / PROGRESS_LINES) == 0) {
                    progress.stage(step, words);
                }
            });
            progress.clear();
            diagnosis = new Diagnosis(store.matrix(), store.pairs(), expectations, run);
            store.retested(diagnosis.retests());
            diagnosis.notes().forEach(store::note);
            MatrixSettings.workloads(invocation, true)
                    .forEach(workload -> run.measureTogether(workload, MatrixSettings.schedule(invocation)));
            run.finish();
        } catch (RunFailure e) {
            notices.clear();
            // This comes first, since saving may fail too.
            if (store.hasSteps()) {
                notices.note("To measure the rest: " + Resumption.command(invocation, folder, launch));
            }
            store.fail(launch.first().transport().name(), RunFailure.explain(e));
        }
        if (!store.hasRanks()) {
            return store.finish(List.of());
        }
        // Without retests, congestion would pass for a bad link, so a run that was cut short reports only failures.
        Matrix matrix = store.matrix();
        return store.finish(
                (diagnosis != null ? diagnosis : Diagnosis.ofFailures(matrix, store.pairs())).findings(matrix));
    }

    private int diagnoseStored(Invocation invocation) {
        Set<Setting<?>> allowed = new HashSet<>(MatrixSettings.JUDGING);
        allowed.addAll(List.of(FROM, SweepSettings.OUT, Profile.OPTION));
        for (Setting<?> setting : settings()) {
            boolean typed =
                    invocation.arguments().stream().anyMatch(word -> word.matches("--" + setting.name() + "(=.*)?"));
            if (typed && !allowed.contains(setting)) {
                throw new UsageException(
                        "--from measures nothing, so --" + setting.name() + " does not apply; leave it out");
            }
        }
        Source source = Resumption.matrixAt(invocation.get(FROM));
        Result stored = requireNonNull(source.result());
        Matrix index = source.matrix().orElseThrow();
        Pairs pairs = source::row;
        Optional<Topology> topology = invocation.find(MatrixSettings.TOPOLOGY).map(Topology::read);
        Matrix matrix = index.withSwitches(
                topology.map(file -> file.above(index.ranks())).orElse(index.switches()));
        Diagnosis diagnosis =
                new Diagnosis(matrix, pairs, MatrixSettings.expectations(invocation, matrix.series()), Retester.NONE);
        List<String> notes = Stream.of(
                        matrix.notes().stream(),
                        topology.flatMap(file -> file.missing(index.ranks())).stream(),
                        diagnosis.notes().stream(),
                        source.notes().stream())
                .flatMap(Function.identity())
                .distinct()
                .toList();
        Result result = stored.withMatrix(matrix.withNotes(notes), diagnosis.findings(matrix));
        invocation.find(SweepSettings.OUT).map(ResultFolder::create).ifPresent(copy -> copy.saveCopy(result, pairs));
        MatrixOutput.print(
                invocation, result, pairs, "true".equals(stored.plan().get(MatrixSettings.BISECTION.name())));
        if (stored.state() != Result.State.COMPLETE) {
            throw new RunFailure("that matrix is not complete; measure the rest with --resume");
        }
        return statusOf(result);
    }

    private static int statusOf(Result result) {
        return result.findings().isEmpty() ? ExitStatus.FINE : ExitStatus.FINDING;
    }
}
