package org.linkgauge.internal.measure.record;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.PairTrial;
import org.linkgauge.internal.result.Check;
import org.linkgauge.internal.result.Cliff;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.Pace;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Review;

/** A result in the making. It hands a snapshot to a listener after every change, so that nothing measured is lost. */
public final class Recording {
    private final Heading heading;
    private final Consumer<Result> listener;
    private final String started = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    private final Map<PointKey, Point> points = new LinkedHashMap<>();
    private final List<JobRecord> jobs = new ArrayList<>();
    private final Map<String, JobRecord> firstJobs = new HashMap<>();
    private final List<String> failures = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();
    private final List<Cliff> cliffs = new ArrayList<>();
    private final List<Check> checks = new ArrayList<>();
    private @Nullable Review review;
    private Result.State state = Result.State.RUNNING;

    /** The parts of a result that are known before it starts. */
    public record Heading(
            String command,
            List<String> arguments,
            String label,
            Map<String, String> plan,
            @Nullable String experiment) {
        public Heading(String command, List<String> arguments, String label, Map<String, String> plan) {
            this(command, arguments, label, plan, null);
        }
    }

    public Recording(Heading heading, Consumer<Result> listener) {
        this.heading = heading;
        this.listener = listener;
    }

    /** Puts points last, in this order, and anew if they were planned before. */
    public void plan(List<Point> planned) {
        planned.forEach(point -> points.remove(point.key()));
        planned.forEach(point -> points.put(point.key(), point));
        listener.accept(result());
    }

    public Point point(PointKey key) {
        return requireNonNull(points.get(key));
    }

    public void update(PointKey key, UnaryOperator<Point> change) {
        points.computeIfPresent(key, (unused, point) -> change.apply(point));
        listener.accept(result());
    }

    /** Records what became of a point in one fork. */
    public void add(PointKey key, int fork, PairTrial.Outcome outcome) {
        add(key, fork, outcome, null);
    }

    /** The same, beside bulk traffic that moved so much. */
    public void add(PointKey key, int fork, PairTrial.Outcome outcome, @Nullable Double loadMbS) {
        if (outcome instanceof PairTrial.Measured measured) {
            update(
                    key,
                    point -> point.withFork(
                            fork, measured.route(), measured.disturbances(), measured.samples(), loadMbS));
        } else if (outcome instanceof PairTrial.Skipped skipped) {
            update(key, point -> point.skipped(skipped.reason()));
        } else if (outcome instanceof PairTrial.Corrupt corrupt) {
            add(corrupt.finding());
            update(key, point -> point.failed(corrupt.finding().message()));
        }
    }

    /** The same, with how fast the machine was around it. */
    public void add(PointKey key, int fork, PairTrial.Outcome outcome, Pace before, Pace after) {
        if (outcome instanceof PairTrial.Measured it) {
            update(
                    key,
                    point -> point.withFork(fork, it.route(), it.disturbances(), it.samples(), null)
                            .observed(
                                    fork,
                                    before,
                                    after,
                                    it.jmh() == null ? null : it.jmh().trial()));
        } else {
            add(key, fork, outcome);
        }
    }

    /** Its path is a part of a point's key, so all jobs of a transport must stage alike. */
    public void add(JobRecord job) {
        JobRecord first = firstJobs.computeIfAbsent(job.transport(), unused -> job);
        if (!first.stagedKinds().equals(job.stagedKinds())) {
            throw new RunFailure("this job stages " + job.stagedKinds() + " memory, and the first staged "
                    + first.stagedKinds() + "; make the hosts' libraries alike, or give --staged");
        }
        jobs.add(job);
    }

    /** A planned key, with the path that its transport's jobs give it. */
    public PointKey withPath(PointKey key) {
        JobRecord job = firstJobs.get(key.transport());
        return job == null ? key : job.withPath(key);
    }

    public void add(Finding finding) {
        findings.add(finding);
    }

    /** Records a diagnosis. */
    public void judged(List<Finding> found, Review basis) {
        findings.addAll(0, found);
        review = basis;
    }

    public void add(Cliff cliff) {
        cliffs.add(new Cliff(withPath(cliff.key()), cliff.beforeNs(), cliff.afterNs(), cliff.setting()));
    }

    public void add(Check check) {
        checks.add(new Check(
                withPath(check.key()),
                check.route(),
                check.sizes(),
                check.messages(),
                check.bytes(),
                check.failingRanges(),
                check.skipped()));
        listener.accept(result());
    }

    /** Notes why a transport's jobs failed. It is also why its remaining points are skipped. */
    public void fail(String transport, String why) {
        failures.add(transport + ": " + why);
        points.replaceAll((key, point) ->
                key.transport().equals(transport) && point.untried() ? point.skipped("not measured: " + why) : point);
        listener.accept(result());
    }

    public Result finish() {
        state = failures.isEmpty() ? Result.State.COMPLETE : Result.State.FAILED;
        listener.accept(result());
        return result();
    }

    /** An unchanged point stays the same object, which {@link RunningJson} need not write again. */
    private Point withPath(Point point) {
        PointKey key = withPath(point.key());
        return key.path().equals(point.key().path()) ? point : point.withKey(key);
    }

    public Result result() {
        return new Result(
                Result.FORMAT,
                Installation.version(),
                heading.command(),
                heading.arguments(),
                heading.label(),
                heading.experiment(),
                started,
                state,
                List.copyOf(failures),
                heading.plan(),
                List.copyOf(jobs),
                points.values().stream().map(this::withPath).toList(),
                List.copyOf(findings),
                review,
                List.copyOf(cliffs),
                List.copyOf(checks),
                null);
    }
}
