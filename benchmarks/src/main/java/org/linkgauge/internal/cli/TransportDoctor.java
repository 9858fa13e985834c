package org.linkgauge.internal.cli;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.format.text.CheckTable;
import org.linkgauge.internal.format.text.ProgressBar;
import org.linkgauge.internal.format.text.SweepTable;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.rank.Schedule;
import org.linkgauge.internal.measure.record.JobFrame;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.measure.sweep.Plan;
import org.linkgauge.internal.measure.sweep.Sweeps;
import org.linkgauge.internal.measure.verify.Verification;
import org.linkgauge.internal.result.Check;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Hardware;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.transport.Transport;

/** The part of {@code doctor} that tries transports. Each probe is a real exchange between child processes, so a crash is only a finding. */
final class TransportDoctor {
    private static final Schedule ONE_EXCHANGE = Schedule.of(Duration.ZERO, Duration.ZERO, 1);

    private final BugReport report;
    private final Set<String> devices = new HashSet<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private final List<Check> checks = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();
    private final List<String> brokenOff = new ArrayList<>();

    TransportDoctor(BugReport report) {
        this.report = report;
    }

    /** Prints a line for a transport, and returns whether it works. With {@code --thorough}, one that does is verified. */
    boolean examine(Invocation given, Transport transport, String title) {
        Invocation invocation = given.with(SweepSettings.MEMORY, transport.needsGpu() ? "device" : "host");
        List<MemoryPair> memories = invocation.get(SweepSettings.MEMORY);
        JobSpec job = new LaunchSettings(invocation)
                .jobs(List.of(transport), hosts -> 2)
                .get(0);
        Plan probe = new Plan(List.of(Patterns.PING_PONG), memories, List.of(65_536L), null, 1, ONE_EXCHANGE);
        JobFrame frame = frame(title);
        frame.recording().plan(Sweeps.planned(probe, List.of(transport)));
        new Sweeps(probe, frame, ProgressBar.silent()).measure(job);
        Result result = finish(frame);
        Point point = result.points().get(0);
        Route route = point.route();
        boolean works = result.failures().isEmpty() && point.status() == Point.Status.OK;
        String detail = works
                ? route.library()
                        + (route.protocol() == null ? "" : " over " + route.protocol())
                        + (route.srcDevice() == null ? "" : " (" + route.srcDevice() + ")")
                : failures(result).findFirst().orElse(String.valueOf(point.reason()));
        DoctorCommand.report(invocation, title, works, detail);
        Stream.of(route.srcDevice(), route.dstDevice())
                .forEach(names -> devices.addAll(List.of(String.valueOf(names).split("\\+", -1))));
        SweepTable.hardwareNotes(result.points()).stream()
                .filter(note -> note.endsWith(Hardware.MOVE_NEARER))
                .forEach(notes::add);
        if (!invocation.get(DoctorCommand.THOROUGH)) {
            return works;
        }
        findings.addAll(result.findings());
        // Wrong data in the first message is what the sizes are tried for.
        if (works || !result.findings().isEmpty()) {
            verify(invocation, job, title, memories);
        } else if (!result.jobs().isEmpty() && !result.failures().isEmpty()) {
            brokenOff.add(title + " opened, but failed on its first messages, so nothing of it was checked.");
        }
        return works;
    }

    /** The devices that carried data. */
    Set<String> devices() {
        return devices;
    }

    /** Prints what is left to say, and returns the exit status that the checks call for. */
    int conclude(Invocation invocation) {
        notes.forEach(note -> invocation.out().println("Note: " + note));
        if (!invocation.get(DoctorCommand.THOROUGH)) {
            return ExitStatus.FINE;
        }
        invocation
                .out()
                .print("\nChecked data\n" + (checks.isEmpty() ? "None was checked.\n" : CheckTable.render(checks)));
        brokenOff.forEach(line -> invocation.out().println(line));
        findings.forEach(finding -> invocation.out().println("Finding: " + finding.message()));
        if (!findings.isEmpty()) {
            return ExitStatus.FINDING;
        }
        return brokenOff.isEmpty() && checks.stream().anyMatch(check -> check.messages() > 0)
                ? ExitStatus.FINE
                : ExitStatus.FAILED;
    }

    private void verify(Invocation invocation, JobSpec job, String title, List<MemoryPair> memories) {
        Invocation asVerify = invocation.without(DoctorCommand.THOROUGH);
        Verification.Plan plan = new Verification.Plan(
                null,
                null,
                memories,
                null,
                invocation.get(VerifyCommand.MAX_SIZE),
                invocation.get(BufferSettings.SEED),
                false,
                (spec, kind) -> VerifyCommand.command(asVerify, spec, kind));
        JobFrame frame = frame(title);
        ProgressBar progress = invocation.progressBar(1);
        new Verification(plan, frame, progress).verify(job);
        progress.clear();
        Result result = finish(frame);
        checks.addAll(result.checks());
        findings.addAll(result.findings());
        failures(result)
                .forEach(why -> brokenOff.add("The checks of " + title + " broke off after "
                        + Names.count(result.checks().size(), "operation") + ": " + why));
    }

    private JobFrame frame(String title) {
        return new JobFrame(
                new Recording(new Recording.Heading("doctor", List.of(), "", Map.of()), result -> {}),
                lines -> report.log(title, lines),
                (path, content) -> {});
    }

    private Result finish(JobFrame frame) {
        Interruption.check();
        Result result = frame.recording().finish();
        result.jobs().forEach(job -> report.ranks(job.ranks()));
        return result;
    }

    private static Stream<String> failures(Result result) {
        return result.failures().stream().map(failure -> failure.split(": ", 2)[1]);
    }
}
