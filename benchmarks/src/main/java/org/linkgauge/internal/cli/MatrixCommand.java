package org.linkgauge.internal.cli;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.analysis.diagnosis.Diagnosis;
import org.linkgauge.internal.analysis.diagnosis.Retester;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.measure.matrix.Launch;
import org.linkgauge.internal.measure.matrix.MatrixMeasurement;
import org.linkgauge.internal.measure.matrix.MatrixPlan;
import org.linkgauge.internal.measure.matrix.MatrixStore;
import org.linkgauge.internal.measure.matrix.Pairing;
import org.linkgauge.internal.measure.matrix.SwitchCover;
import org.linkgauge.internal.measure.matrix.Topology;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.Source;

/** {@code linkgauge matrix}. */
final class MatrixCommand implements Subcommand {
    static final Setting<Path> RESUME =
            Setting.of("resume", "DIR", "Measure the rest of the matrix in this folder, with its options.", Path::of);
    private static final Setting<Path> FROM = Setting.of(
            "from", "DIR|FILE", "Measure nothing, and diagnose a stored matrix or LinkTest's SION file.", Path::of);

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
                        List.<Setting<?>>of(
                                MatrixSettings.SOAK,
                                RESUME,
                                FROM,
                                SweepSettings.LABEL,
                                SweepSettings.OUT,
                                Conclusion.FORMAT,
                                Profile.OPTION),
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
        if (!given.has(RESUME)) {
            return measure(MatrixSettings.withOneChoiceOfPairs(given), null, given::newFolder);
        }
        if (place.followedRankZero()) {
            return ExitStatus.FINE;
        }
        // The folder is locked before it is read, or a run that is still going on could change it meanwhile.
        try (ResultFolder folder = ResultFolder.reopen(Resumption.folderOf(given.get(RESUME)))) {
            Source earlier = Resumption.read(given.get(RESUME));
            if (earlier.result().state() == Result.State.COMPLETE) {
                if (Stream.concat(MatrixSettings.JUDGING.stream(), Stream.of(MatrixSettings.SOAK, Profile.OPTION))
                        .anyMatch(given::has)) {
                    throw new UsageException(
                            "that matrix is complete, so there is nothing to resume; judge it anew with --from, or begin another");
                }
                given.err().println("That matrix is complete, so nothing is measured; --from diagnoses it again.");
                MatrixOutput.print(given, earlier.result(), earlier.pairs());
                return Conclusion.tell(given, earlier.result());
            }
            return measure(
                    Resumption.complete(
                            earlier.result(),
                            folder.path(),
                            given,
                            place.direct().isPresent()),
                    earlier.result(),
                    () -> folder);
        }
    }

    private int measure(Invocation given, @Nullable Result earlier, Supplier<ResultFolder> folders) {
        Launch launch = MatrixSettings.launch(given, MatrixSettings.transport(given));
        Invocation invocation = MatrixSettings.withTimesFor(launch.first().launcher(), given);
        MatrixPlan plan = MatrixSettings.plan(invocation);
        MatrixMeasurement measurement = new MatrixMeasurement(
                plan,
                launch,
                MatrixSettings.pairing(invocation),
                invocation.has(MatrixSettings.COVER),
                invocation
                        .find(MatrixSettings.SOAK)
                        .filter(time -> !time.isZero())
                        .orElse(null),
                LimitSettings.expectations(
                        invocation, plan.series().stream().map(Series::key).toList()),
                LimitSettings.tolerances(invocation),
                MatrixSettings.workloads(invocation, true),
                MatrixSettings.schedule(invocation));
        if ((measurement.soak() != null || measurement.cover())
                && plan.workloads().isEmpty()) {
            throw new UsageException((measurement.cover() ? "--cover chooses" : "--soak repeats")
                    + " the pairs; add a pattern of pairs, such as pingpong");
        }
        Topology topology =
                invocation.find(MatrixSettings.TOPOLOGY).map(Topology::read).orElse(Topology.NONE);
        // Options that leave no pair are refused before anything starts.
        launch.plannedRanks().ifPresent(ranks -> Pairing.requirePairs(ranks, measurement.pairs()));
        if (measurement.cover() && (earlier == null || earlier.matrix() == null)) {
            if (!invocation.has(MatrixSettings.TOPOLOGY)) {
                throw new UsageException(
                        "--cover switches needs to know the switches; add --topology FILE, or take a sample with --steps");
            }
            launch.plannedRanks().ifPresent(ranks -> SwitchCover.require(ranks, topology.above(ranks)));
        }
        if (new LaunchSettings(given).followedRankZero()) {
            return ExitStatus.FINE;
        }
        try (ResultFolder folder = folders.get();
                MatrixStore store = new MatrixStore(
                        folder, invocation.heading(invocation.inForce(settings())), plan.series(), topology)) {
            if (earlier != null && earlier.matrix() != null) {
                store.resume(earlier, earlier.matrix());
            } else {
                launch.plannedRanks().ifPresent(store::begin);
            }
            Runnable hint = Resumption.hint(invocation, folder.path(), launch);
            Interruption.onRequest(hint);
            Result result;
            try {
                result = measurement.run(store, invocation::progressBar, hint);
            } catch (RunFailure | OutOfMemoryError e) {
                hint.run();
                throw e;
            }
            if (store.hasRanks()) {
                MatrixOutput.print(invocation, result, store.pairs());
            }
            return Conclusion.tell(invocation, result, folder, false);
        }
    }

    private int diagnoseStored(Invocation given) {
        Set<Setting<?>> allowed = new HashSet<>(MatrixSettings.JUDGING);
        allowed.addAll(List.of(FROM, SweepSettings.OUT, Conclusion.FORMAT, Profile.OPTION));
        for (Setting<?> setting : settings()) {
            if (given.typed(setting) && !allowed.contains(setting)) {
                throw new UsageException(
                        "--from measures nothing, so --" + setting.name() + " does not apply; leave it out");
            }
        }
        Source source = Resumption.matrixAt(given.get(FROM));
        Result stored = source.result();
        Invocation invocation = Resumption.withStored(
                given, stored, Stream.concat(LimitSettings.EXPECTING.stream(), LimitSettings.TOLERATING.stream()));
        Matrix index = source.matrix().orElseThrow();
        Optional<Topology> topology = invocation.find(MatrixSettings.TOPOLOGY).map(Topology::read);
        Matrix matrix = index.withSwitches(
                topology.map(file -> file.above(index.ranks())).orElse(index.switches()));
        Diagnosis diagnosis = new Diagnosis(
                        matrix,
                        source.pairs(),
                        LimitSettings.expectations(
                                invocation,
                                matrix.series().stream().map(Series::key).toList()),
                        LimitSettings.tolerances(invocation),
                        Retester.NONE)
                .ofCover(stored.plan().containsKey(MatrixSettings.COVER.name()));
        List<String> notes = Stream.of(
                        matrix.notes(),
                        topology.flatMap(file -> file.missing(index.ranks())).stream()
                                .toList(),
                        diagnosis.notes(matrix),
                        source.notes())
                .flatMap(List::stream)
                .distinct()
                .toList();
        Stream<Finding> ofPoints = stored.findings().stream()
                .filter(finding -> stored.points().stream()
                        .anyMatch(point -> finding.message().equals(point.reason())));
        Result result = stored.withMatrix(matrix.withNotes(notes))
                .judgedAnew(
                        Stream.concat(diagnosis.findings(matrix).stream(), ofPoints)
                                .toList(),
                        diagnosis.review(matrix));
        if (invocation.has(SweepSettings.OUT)) {
            try (ResultFolder copy = invocation.newFolder()) {
                copy.saveCopy(result, source.pairs());
            }
        }
        MatrixOutput.print(invocation, result, source.pairs());
        boolean complete = stored.state() == Result.State.COMPLETE;
        if (!complete) {
            invocation.err().println("linkgauge: that matrix is not complete; measure the rest with --resume");
        }
        int status = Conclusion.tell(invocation, result);
        return complete ? status : ExitStatus.FAILED;
    }
}
