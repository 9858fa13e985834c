package org.linkgauge.internal.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.Shell;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.format.text.CheckTable;
import org.linkgauge.internal.format.text.ProgressBar;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.measure.record.JobFrame;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.measure.verify.Verification;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.transport.TransportOption;
import org.linkgauge.internal.transport.registry.Transports;

/** {@code linkgauge verify}. */
final class VerifyCommand implements Subcommand {
    private static final Setting<List<Long>> SIZE =
            Setting.list("size", "LIST", "Try only these sizes, and bisect between them.", Sizes::parseSweep);
    static final Setting<Long> MAX_SIZE = Setting.of(
                    "max-size", "SIZE", "Try each power of two and each threshold up to this size.", Sizes::parse)
            .orElse("8MiB");
    private static final Setting<List<Operation>> OPERATION = Setting.list(
            "operation",
            "LIST",
            "One or more of send, write, read. Default: all that the transport has.",
            Setting.each(Operation::parse));
    private static final Setting<List<Pattern>> PATTERN = Setting.list(
            "pattern",
            "LIST",
            "unidirectional, or collectives. Default: that, and all collectives of the library.",
            Setting.each(VerifyCommand::pattern));

    /** What a finding's command sets anew, or does without. */
    private static final Set<String> NOT_REPEATED = Set.of(
            "transport",
            "operation",
            "pattern",
            "memory",
            "size",
            "max-size",
            "out",
            "label",
            "profile",
            "strict",
            "format");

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
                PATTERN,
                SweepSettings.MEMORY,
                SIZE,
                MAX_SIZE,
                BufferSettings.SEED,
                SweepSettings.LABEL,
                SweepSettings.OUT,
                SweepSettings.STRICT,
                Conclusion.FORMAT,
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
        Verification.Plan plan = new Verification.Plan(
                invocation.find(OPERATION).orElse(null),
                invocation.find(PATTERN).orElse(null),
                invocation.get(SweepSettings.MEMORY),
                invocation.find(SIZE).orElse(null),
                invocation.get(MAX_SIZE),
                invocation.get(BufferSettings.SEED),
                launch.direct().isPresent(),
                (spec, kind) -> command(invocation, spec, kind));
        try (ResultFolder folder = invocation.newFolder()) {
            JobFrame frame = folder.record(invocation.heading(invocation.inForce(settings())));
            ProgressBar progress = invocation.progressBar(jobs.size());
            for (JobSpec spec : jobs) {
                progress.stage(jobs.indexOf(spec), spec.transport().name());
                new Verification(plan, frame, progress).verify(spec);
            }
            progress.clear();
            Result result = frame.recording().finish();
            invocation.tables().println(CheckTable.render(result.checks()));
            boolean tooFew = result.checks().stream().allMatch(check -> check.messages() == 0)
                    || (invocation.get(SweepSettings.STRICT)
                            && result.checks().stream().anyMatch(check -> check.skipped() != null));
            int status = Conclusion.tell(invocation, result, folder, tooFew);
            return result.findings().isEmpty() ? status : ExitStatus.FINDING;
        }
    }

    /** The command line that tries one size again. */
    static String command(Invocation invocation, JobSpec spec, Workload kind) {
        List<String> words = new ArrayList<>(List.of(
                "linkgauge",
                "verify",
                "--transport",
                kind.transport(),
                kind.collective() ? "--pattern" : "--operation",
                kind.collective() ? kind.pattern() : Names.of(kind.operation()),
                "--memory",
                kind.memory().toString(),
                "--size",
                Long.toString(kind.sizeBytes())));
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

    private static Pattern pattern(String name) {
        Pattern pattern = Patterns.parse(name);
        if (!pattern.collective() && !pattern.equals(Patterns.UNIDIRECTIONAL)) {
            throw new UsageException(
                    pattern.name() + " sends as unidirectional does, so verify that, or add --check to a run");
        }
        return pattern;
    }
}
