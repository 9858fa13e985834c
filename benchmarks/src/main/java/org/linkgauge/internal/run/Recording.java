package org.linkgauge.internal.run;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.job.PairTrial;
import org.linkgauge.internal.result.Check;
import org.linkgauge.internal.result.Cliff;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Result;

/** A result in the making. It hands a snapshot to a listener after every change, so that nothing measured is lost. */
public final class Recording {
    private final Heading heading;
    private final Consumer<Result> listener;
    private final String started = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    private final Map<PointKey, Point> points = new LinkedHashMap<>();
    private final List<JobRecord> jobs = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();
    private final List<Cliff> cliffs = new ArrayList<>();
    private final List<Check> checks = new ArrayList<>();
    private Result.State state = Result.State.RUNNING;

    /** The parts of a result that are known before it starts. */
    public record Heading(String command, List<String> arguments, String label, Map<String, String> plan) {}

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

    Point point(PointKey key) {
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

    public void add(JobRecord job) {
        jobs.add(job);
    }

    public void add(Finding finding) {
        findings.add(finding);
    }

    public void add(Cliff cliff) {
        cliffs.add(cliff);
    }

    public void add(Check check) {
        checks.add(check);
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

    public Result result() {
        return new Result(
                Result.FORMAT,
                Installation.version(),
                heading.command(),
                heading.arguments(),
                heading.label(),
                started,
                state,
                List.copyOf(failures),
                heading.plan(),
                List.copyOf(jobs),
                List.copyOf(points.values()),
                List.copyOf(findings),
                List.copyOf(cliffs),
                List.copyOf(checks),
                null);
    }
}
