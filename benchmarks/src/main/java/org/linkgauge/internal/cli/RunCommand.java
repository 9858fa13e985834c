package org.linkgauge.internal.cli;

import java.io.PrintWriter;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.pattern.Pattern;
import org.linkgauge.internal.report.LatencyHistogram;
import org.linkgauge.internal.report.ProgressBar;
import org.linkgauge.internal.report.SweepTable;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.run.Plan;
import org.linkgauge.internal.run.Recording;
import org.linkgauge.internal.run.ResultFolder;
import org.linkgauge.internal.run.Sweeps;
import org.linkgauge.internal.transport.Transport;

/** {@code linkgauge run}. */
final class RunCommand implements Subcommand {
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
        return Stream.concat(SweepSettings.settings().stream(), LaunchSettings.settings().stream())
                .toList();
    }

    @Override
    public int run(Invocation invocation) {
        LaunchSettings launch = new LaunchSettings(invocation);
        List<Transport> transports = invocation.get(LaunchSettings.TRANSPORT);
        List<Pattern> patterns = invocation.get(SweepSettings.PATTERN);
        int perHost = invocation.find(LaunchSettings.RANKS_PER_HOST).orElse(1);
        List<JobSpec> jobs = launch.jobs(
                transports,
                hosts -> patterns.stream().anyMatch(Pattern::collective)
                        ? Math.max(2, Math.max(1, hosts.size()) * perHost)
                        : 2);
        Plan plan = SweepSettings.plan(invocation, forks(invocation, launch))
                .among(jobs.get(0).launcher().ranks());
        if (launch.followedRankZero()) {
            return ExitStatus.FINE;
        }
        ResultFolder folder =
                ResultFolder.create(invocation.find(SweepSettings.OUT).orElse(null));
        Map<String, String> inForce = invocation.inForce(settings());
        inForce.put(SweepSettings.FORKS.name(), Integer.toString(plan.forks()));
        String label = invocation.find(SweepSettings.LABEL).orElse("");
        Recording recording =
                new Recording(new Recording.Heading(name(), invocation.arguments(), label, inForce), folder::save);
        List<Point> planned = Sweeps.planned(plan, transports);
        recording.plan(planned);

        ProgressBar progress = invocation.progressBar((long) planned.size() * plan.forks());
        if (plan.ranks() > 2 && !patterns.stream().allMatch(Pattern::collective)) {
            progress.note("Note: patterns of pairs run between ranks 0 and 1; the other ranks stay idle.");
        }
        Sweeps sweeps = new Sweeps(plan, recording, progress, folder::log);
        for (JobSpec job : jobs) {
            if (!Interruption.requested() || recording.result().failures().isEmpty()) {
                sweeps.measure(job);
                progress.clear();
                printTables(invocation.out(), recording.result(), job.transport());
            }
        }
        return conclude(invocation, recording.finish(), folder);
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

    private static void printTables(PrintWriter out, Result result, Transport transport) {
        List<Point> tried = result.points().stream()
                .filter(point -> point.key().transport().equals(transport.name()))
                .toList();
        for (List<Point> sweep : SweepTable.sweeps(tried)) {
            Optional<Point> smallest = sweep.stream()
                    .filter(point -> point.figures() != null)
                    .min(Comparator.comparingLong(point -> point.key().sizeBytes()));
            if (smallest.isPresent()) {
                out.println(SweepTable.render(sweep));
                if (smallest.get().key().window() == 1) {
                    out.println(LatencyHistogram.render(smallest.get()));
                }
            }
        }
        out.flush();
    }

    private static int conclude(Invocation invocation, Result result, ResultFolder folder) {
        PrintWriter err = invocation.err();
        List<Point> skipped = result.points().stream()
                .filter(point -> point.status() == Point.Status.SKIPPED)
                .toList();
        if (result.failures().isEmpty()) {
            skipped.forEach(point -> err.println("Skipped " + point.key().transport() + " "
                    + point.key().pattern() + " " + Sizes.format(point.key().sizeBytes()) + ": " + point.reason()));
        }
        result.findings().stream()
                .map(Finding::message)
                .distinct()
                .forEach(message -> invocation.out().println("Finding: " + message));
        folder.logFile().ifPresent(file -> err.println("What the ranks printed is in " + file));
        err.println("Results are in " + folder.path());
        result.failures().forEach(failure -> err.println("linkgauge: " + failure));
        boolean tooFew = skipped.size() == result.points().size()
                || (invocation.get(SweepSettings.STRICT) && !skipped.isEmpty());
        if (!result.failures().isEmpty() || tooFew) {
            return ExitStatus.FAILED;
        }
        return result.findings().isEmpty() ? ExitStatus.FINE : ExitStatus.FINDING;
    }
}
