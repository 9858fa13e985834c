package org.linkgauge.internal.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.linkgauge.internal.analysis.diagnosis.Expectations;
import org.linkgauge.internal.analysis.diagnosis.PointLimits;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.format.text.GpuTable;
import org.linkgauge.internal.format.text.LatencyHistogram;
import org.linkgauge.internal.format.text.LoadTable;
import org.linkgauge.internal.format.text.MemoryGrid;
import org.linkgauge.internal.format.text.ProfilerSections;
import org.linkgauge.internal.format.text.ProgressBar;
import org.linkgauge.internal.format.text.Section;
import org.linkgauge.internal.format.text.SweepTable;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.measure.load.LoadPlan;
import org.linkgauge.internal.measure.load.LoadedRun;
import org.linkgauge.internal.measure.load.QosVerdict;
import org.linkgauge.internal.measure.record.JobFrame;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.measure.sweep.Plan;
import org.linkgauge.internal.measure.sweep.Precision;
import org.linkgauge.internal.measure.sweep.Sweeps;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** {@code linkgauge run}. */
final class RunCommand implements Subcommand {
    static final Setting<Boolean> FIND_CLIFFS = Setting.toggle(
            "find-cliffs", "Find the sizes at which the time per message jumps, and add them to the sweep.");
    static final Setting<Double> PRECISION = Setting.of(
            "precision",
            "PERCENT",
            "Add forks for each point until its interval is this tight, as 2%.",
            Precision::parseShare);
    private static final Setting<Duration> BUDGET = Setting.of(
                    "budget",
                    "TIME",
                    "For --precision: start no fork that would take a transport past this time.",
                    Durations::parse)
            .orElse("2m");

    @Override
    public String name() {
        return "run";
    }

    @Override
    public String summary() {
        return "Measure latency or bandwidth between two ranks or in one group, over a sweep of sizes.";
    }

    @Override
    public List<Setting<?>> settings() {
        return Stream.of(
                        SweepSettings.settings(),
                        List.<Setting<?>>of(
                                ScalingSettings.PAIRS,
                                PRECISION,
                                BUDGET,
                                FIND_CLIFFS,
                                SweepSettings.PROF,
                                Conclusion.FORMAT),
                        LimitSettings.EXPECTING,
                        LoadSettings.settings(),
                        LaunchSettings.settings())
                .flatMap(List::stream)
                .<Setting<?>>map(setting -> setting.equals(LaunchSettings.RANKS) ? ScalingSettings.RANKS : setting)
                .toList();
    }

    @Override
    public int run(Invocation invocation) {
        return LoadSettings.asked(invocation)
                ? runLoaded(LoadSettings.withUsualValues(invocation))
                : sweep(SweepSettings.withTimeToProfile(invocation));
    }

    private int sweep(Invocation invocation) {
        LaunchSettings launch = new LaunchSettings(invocation);
        List<ScalingSettings.Count> counts = ScalingSettings.counts(invocation, forks(invocation, launch));
        Plan plan = counts.get(0).plan();
        List<Point> planned = counts.stream()
                .flatMap(count -> Sweeps.planned(count.plan(), invocation.get(LaunchSettings.TRANSPORT)).stream())
                .toList();
        Optional<Precision> precision = precision(invocation, launch);
        if (invocation.has(SweepSettings.PROF)
                && counts.stream().anyMatch(count -> count.plan().pairs() > 1)) {
            throw new UsageException(
                    "a profiler's start would keep --concurrent-pairs from running together; profile one pair");
        }
        if (invocation.get(FIND_CLIFFS) && plan.sizes().size() < 2) {
            throw new UsageException(
                    "--find-cliffs looks between the sizes of a sweep; give a range, as --size 1..4MiB");
        }
        return record(invocation, launch, plan.forks(), planned, (frame, progress) -> {
            if (plan.ranks() > 2 * plan.pairs() && !plan.patterns().stream().allMatch(Pattern::collective)) {
                progress.note("Note: patterns of pairs run between ranks 0 and 1; the other ranks stay idle.");
            }
            Set<PointKey> printed = new HashSet<>();
            for (ScalingSettings.Count count : counts) {
                Sweeps sweeps = new Sweeps(count.plan(), frame, progress);
                for (JobSpec job : count.jobs()) {
                    if (!frame.interrupted()) {
                        sweeps.measure(job, invocation.get(FIND_CLIFFS), precision);
                        progress.clear();
                        printTables(
                                invocation.tables(),
                                pointsOf(frame.recording(), job).stream()
                                        .filter(point -> counts.size() == 1
                                                || (point.figures() != null && printed.add(point.key())))
                                        .toList());
                    }
                }
            }
            Result result = frame.recording().result();
            if (invocation.get(FIND_CLIFFS)
                    && result.failures().isEmpty()
                    && result.cliffs().isEmpty()) {
                invocation.tables().println("No cliffs.");
            }
            result.cliffs().forEach(cliff -> invocation.tables().println("Cliff: " + cliff.describe()));
            ProfilerSections.of(List.of(Source.of(Path.of(""), result)))
                    .forEach(section -> invocation.tables().println(section.text()));
            GpuTable.of(result).ifPresent(gpus -> invocation.tables().println(gpus.text()));
        });
    }

    private int runLoaded(Invocation invocation) {
        if (invocation.has(ScalingSettings.PAIRS)
                || invocation.all(ScalingSettings.RANKS).size() > 1) {
            throw new UsageException("a loaded run has one count of --ranks, and no --concurrent-pairs");
        }
        LaunchSettings launch = new LaunchSettings(invocation);
        List<JobSpec> jobs = launch.jobs(
                invocation.get(LaunchSettings.TRANSPORT), hosts -> LoadSettings.usualRanks(invocation, hosts));
        LoadPlan plan = LoadSettings.plan(invocation, jobs, forks(invocation, launch));
        if (launch.direct().isPresent() && plan.checkQos()) {
            throw LaunchSettings.needsLauncher("--check-qos");
        }
        List<Point> planned = jobs.stream()
                .flatMap(job -> LoadedRun.planned(plan, job).stream())
                .toList();
        return record(invocation, launch, plan.forks(), planned, (frame, progress) -> {
            for (JobSpec job : jobs) {
                if (!frame.interrupted()) {
                    new LoadedRun(plan, frame, progress).measure(job);
                    progress.clear();
                    invocation.tables().println(LoadTable.render(pointsOf(frame.recording(), job)));
                }
            }
            for (QosVerdict verdict : QosVerdict.of(frame.recording().result().points())) {
                invocation.tables().println(verdict.words());
                verdict.finding().ifPresent(frame.recording()::add);
            }
        });
    }

    /** Has the planned points measured into a new folder, and holds them to the user's limits. */
    private int record(
            Invocation invocation,
            LaunchSettings launch,
            int forks,
            List<Point> planned,
            BiConsumer<JobFrame, ProgressBar> measure) {
        Expectations expectations = LimitSettings.expectations(
                invocation, planned.stream().map(Point::key).toList());
        if (launch.followedRankZero()) {
            return ExitStatus.FINE;
        }
        List<Setting<?>> applying = new ArrayList<>(settings());
        if (!LoadSettings.asked(invocation)) {
            applying.removeAll(LoadSettings.settings());
        }
        Map<String, String> inForce = invocation.inForce(applying);
        inForce.put(SweepSettings.FORKS.name(), Integer.toString(forks));
        try (ResultFolder folder = invocation.newFolder()) {
            JobFrame frame = folder.record(invocation.heading(inForce));
            Recording recording = frame.recording();
            recording.plan(planned);
            measure.accept(frame, invocation.progressBar((long) planned.size() * forks));
            if (!expectations.equals(Expectations.NONE)) {
                PointLimits limits =
                        new PointLimits(expectations, recording.result().points());
                recording.judged(limits.findings(), limits.review());
            }
            return conclude(invocation, recording.finish(), folder);
        }
    }

    private static Optional<Precision> precision(Invocation invocation, LaunchSettings launch) {
        if (invocation.has(BUDGET) && !invocation.has(PRECISION)) {
            throw new UsageException(
                    "--budget limits --precision; give both, or set the time of each point with --min-runtime");
        }
        if (invocation.has(PRECISION) && launch.direct().isPresent()) {
            throw LaunchSettings.needsLauncher("--precision");
        }
        return invocation.find(PRECISION).map(share -> new Precision(share, invocation.get(BUDGET)));
    }

    private static int forks(Invocation invocation, LaunchSettings launch) {
        if (launch.direct().isEmpty()) {
            return invocation.get(SweepSettings.FORKS);
        }
        if (invocation.has(SweepSettings.FORKS) && invocation.get(SweepSettings.FORKS) > 1) {
            throw LaunchSettings.needsLauncher("more than --forks 1");
        }
        return 1;
    }

    private static List<Point> pointsOf(Recording recording, JobSpec job) {
        return recording.result().points().stream()
                .filter(point -> point.key().transport().equals(job.transport().name()))
                .toList();
    }

    private static void printTables(PrintWriter out, List<Point> tried) {
        List<Section> grids = MemoryGrid.of(tried);
        for (List<Point> sweep : Point.sweeps(tried)) {
            Optional<Point> smallest = sweep.stream()
                    .filter(point -> point.figures() != null)
                    .min(Comparator.comparingLong(point -> point.key().sizeBytes()));
            if (smallest.isPresent()) {
                out.println(SweepTable.render(sweep));
                if (smallest.get().key().window() == 1 && grids.isEmpty()) {
                    out.println(LatencyHistogram.render(smallest.get()));
                }
            }
        }
        grids.forEach(grid -> out.println(grid.text()));
        out.flush();
    }

    private static int conclude(Invocation invocation, Result result, ResultFolder folder) {
        PrintWriter err = invocation.err();
        List<Point> skipped = result.points().stream()
                .filter(point -> point.status() == Point.Status.SKIPPED)
                .toList();
        if (result.failures().isEmpty()) {
            skipped.forEach(point -> err.println("Skipped " + Titles.point(point.key()) + ": " + point.reason()));
        }
        boolean tooFew = skipped.size() == result.points().size()
                || (invocation.get(SweepSettings.STRICT) && !skipped.isEmpty());
        return Conclusion.tell(invocation, result, folder, tooFew);
    }
}
