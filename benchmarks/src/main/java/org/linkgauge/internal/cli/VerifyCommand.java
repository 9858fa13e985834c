package org.linkgauge.internal.cli;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.Shell;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.format.text.CheckTable;
import org.linkgauge.internal.format.text.ProgressBar;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.RankFailure;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.measure.verify.Verifier;
import org.linkgauge.internal.result.Check;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.transport.TransportOption;
import org.linkgauge.internal.transport.registry.Transports;

/** {@code linkgauge verify}. */
final class VerifyCommand implements Subcommand {
    private static final Setting<List<Long>> SIZE =
            Setting.list("size", "LIST", "Try only these sizes, and bisect between them.", Sizes::parseSweep);
    private static final Setting<Long> MAX_SIZE = Setting.of(
                    "max-size", "SIZE", "Try each power of two and each threshold up to this size.", Sizes::parse)
            .orElse("8MiB");
    private static final Setting<List<Operation>> OPERATION = Setting.list(
            "operation",
            "LIST",
            "One or more of send, write, read. Default: all that the transport has.",
            Setting.each(Operation::parse));
    /** What a finding's command sets anew, or does without. */
    private static final Set<String> NOT_REPEATED =
            Set.of("transport", "operation", "memory", "size", "max-size", "out", "label", "profile", "strict");

    @Override
    public String name() {
        return "verify";
    }

    @Override
    public String summary() {
        return "Check that data arrives intact, at every size, operation and memory combination.";
    }

    @Override
    public List<Setting<?>> settings() {
        List<Setting<?>> own = List.of(
                LaunchSettings.TRANSPORT,
                OPERATION,
                SweepSettings.MEMORY,
                SIZE,
                MAX_SIZE,
                BufferSettings.SEED,
                SweepSettings.LABEL,
                SweepSettings.OUT,
                SweepSettings.STRICT,
                Profile.OPTION);
        return Stream.concat(own.stream(), LaunchSettings.settings().stream()).toList();
    }

    @Override
    public int run(Invocation invocation) {
        if (invocation.has(SIZE) && invocation.has(MAX_SIZE)) {
            throw new UsageException("give --size or --max-size, not both");
        }
        LaunchSettings launch = new LaunchSettings(invocation);
        List<JobSpec> jobs = launch.jobs(invocation.get(LaunchSettings.TRANSPORT), hosts -> 2);
        if (launch.followedRankZero()) {
            return ExitStatus.FINE;
        }
        ResultFolder folder =
                ResultFolder.create(invocation.find(SweepSettings.OUT).orElse(null));
        String label = invocation.find(SweepSettings.LABEL).orElse("");
        Recording recording = new Recording(
                new Recording.Heading(name(), invocation.arguments(), label, invocation.inForce(settings())),
                folder::save);
        ProgressBar progress = invocation.progressBar(jobs.size());
        for (JobSpec spec : jobs) {
            progress.stage(jobs.indexOf(spec), spec.transport().name());
            for (List<Operation> operations :
                    operations(invocation, spec, launch.direct().isPresent())) {
                try (Job job = new Job(spec)) {
                    try {
                        verify(invocation, job, spec, operations, recording, progress);
                    } finally {
                        folder.log(job.output());
                    }
                } catch (RunFailure e) {
                    recording.fail(spec.transport().name(), RunFailure.explain(e));
                    break;
                }
            }
        }
        progress.clear();
        Result result = recording.finish();
        invocation.out().println(CheckTable.render(result.checks()));
        boolean tooFew = result.checks().stream().allMatch(check -> check.messages() == 0)
                || (invocation.get(SweepSettings.STRICT)
                        && result.checks().stream().anyMatch(check -> check.skipped() != null));
        int status = Conclusion.tell(invocation, result, folder, tooFew);
        return result.findings().isEmpty() ? status : ExitStatus.FINDING;
    }

    /** The operations of each job. A library opened for one-sided transfers may send differently, so sends go first. */
    private static List<List<Operation>> operations(Invocation invocation, JobSpec spec, boolean oneJob) {
        List<Operation> all = invocation.find(OPERATION).orElse(List.of(Operation.values())).stream()
                .filter(operation ->
                        Transports.lack(spec.transport(), operation).isEmpty())
                .sorted()
                .toList();
        return List.copyOf(all.stream()
                .collect(Collectors.groupingBy(
                        operation -> oneJob || operation == Operation.SEND, LinkedHashMap::new, Collectors.toList()))
                .values());
    }

    private void verify(
            Invocation invocation,
            Job job,
            JobSpec spec,
            List<Operation> operations,
            Recording recording,
            ProgressBar progress) {
        String transport = spec.transport().name();
        List<Workload> kinds = operations.stream()
                .flatMap(operation -> invocation.get(SweepSettings.MEMORY).stream()
                        .map(memory -> Workload.of(transport, Patterns.UNIDIRECTIONAL, memory, 0, 1)
                                .with(operation)))
                .toList();
        try {
            recording.add(new JobRecord(transport, 1, job.start(rank -> Transports.optionsFor(operations))));
        } catch (RankFailure e) {
            // A library may have one-sided transfers on one network and not on another.
            if (invocation.has(OPERATION) || operations.contains(Operation.SEND)) {
                throw e;
            }
            kinds.forEach(
                    kind -> recording.add(new Check(kind.key(), Route.UNKNOWN, 0, 0, 0, 0, RunFailure.explain(e))));
            return;
        }
        job.connectAll(2);
        for (Workload kind : kinds) {

            Verifier verifier = new Verifier(job, kind, invocation.get(BufferSettings.SEED), progress::show);
            LongFunction<String> command = size -> command(invocation, spec, kind, size);
            List<Finding> findings;
            try {
                findings = verifier.verify(
                        invocation
                                .find(SIZE)
                                .<SortedSet<Long>>map(TreeSet::new)
                                .orElseGet(() -> verifier.sizesUpTo(invocation.get(MAX_SIZE))),
                        command);
            } catch (RunFailure e) {
                verifier.findingsSoFar(command).forEach(recording::add);
                throw e;
            }
            findings.forEach(recording::add);
            recording.add(verifier.coverage(findings.size()));
        }
        job.finish();
    }

    private String command(Invocation invocation, JobSpec spec, Workload kind, long size) {
        List<String> words = new ArrayList<>(List.of(
                "linkgauge",
                name(),
                "--transport",
                kind.transport(),
                "--operation",
                Names.of(kind.operation()),
                "--memory",
                kind.memory().toString(),
                "--size",
                Long.toString(size)));
        Set<String> foreign = Transports.options().stream()
                .filter(option -> !spec.transport().options().contains(option))
                .map(TransportOption::name)
                .collect(Collectors.toSet());
        new TreeMap<>(invocation.given()).forEach((option, texts) -> {
            if (!NOT_REPEATED.contains(option) && !foreign.contains(option)) {
                texts.forEach(text -> words.add("--" + option + "=" + text));
            }
        });
        return words.stream().map(Shell::quote).collect(Collectors.joining(" "));
    }
}
