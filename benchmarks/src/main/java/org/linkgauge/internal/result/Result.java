package org.linkgauge.internal.result;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.annotation.Nulls;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.common.Names;

/**
 * All that is known of one run. Every table and export derives from it.
 *
 * @param format the version of this layout
 * @param linkgauge the version of the program that wrote it
 * @param command the command that made it, such as {@code run}
 * @param arguments the command line, from the command on
 * @param experiment the identifier that the two sides of one {@code ab} share
 * @param started when the run began, in ISO 8601
 * @param failures why parts of the run failed
 * @param plan the options in force, under their names in a profile
 * @param review null unless a matrix was diagnosed or limits were set
 * @param cliffs those that {@code --find-cliffs} found
 * @param checks what {@code verify} covered
 * @param matrix the index of the pairs, if the run was a matrix
 */
@JsonIgnoreProperties(
        value = {"verdict", "drain"},
        allowGetters = true)
public record Result(
        int format,
        String linkgauge,
        String command,
        List<String> arguments,
        String label,
        @Nullable String experiment,
        String started,
        State state,
        List<String> failures,
        Map<String, String> plan,
        List<JobRecord> jobs,
        List<Point> points,
        List<Finding> findings,
        @Nullable Review review,
        @JsonSetter(nulls = Nulls.AS_EMPTY) List<Cliff> cliffs,
        @JsonSetter(nulls = Nulls.AS_EMPTY) List<Check> checks,
        @Nullable Matrix matrix) {

    public static final int FORMAT = 2;

    /** How far the run got. A stored result that says "running" is of a run that goes on, or that was killed. */
    public enum State {
        RUNNING,
        COMPLETE,
        FAILED;

        @JsonValue
        @Override
        public String toString() {
            return Names.of(this);
        }
    }

    /** Whether the system under test can be signed for. */
    public enum Verdict {
        PASS,
        FAIL,
        INCOMPLETE;

        @JsonValue
        @Override
        public String toString() {
            return Names.of(this);
        }
    }

    /** What another tool measured. */
    public static Result imported(
            String tool, String label, Instant started, List<Point> points, @Nullable Matrix matrix) {
        return new Result(
                FORMAT,
                Installation.version(),
                tool,
                List.of(),
                label,
                null,
                started.toString(),
                State.COMPLETE,
                List.of(),
                Map.of(),
                List.of(),
                points,
                List.of(),
                null,
                List.of(),
                List.of(),
                matrix);
    }

    /** A finding wins over anything that is missing. */
    @JsonProperty
    public Verdict verdict() {
        return !findings.isEmpty() ? Verdict.FAIL : gaps().isEmpty() ? Verdict.PASS : Verdict.INCOMPLETE;
    }

    /** Whether it was held to anything, as a sweep without limits is not. */
    public boolean judged() {
        return review != null || !Set.of("run", "ab").contains(command);
    }

    /** The hosts that a finding blames by themselves. */
    @JsonProperty
    public List<String> drain() {
        return findings.stream()
                .filter(Finding::blamesItsHosts)
                .flatMap(finding -> finding.hosts().stream())
                .distinct()
                .toList();
    }

    /** What was asked for, and was not measured or not cleared. */
    public List<String> gaps() {
        List<String> gaps = new ArrayList<>();
        if (state != State.COMPLETE) {
            gaps.add("the run did not finish");
        } else if (matrix != null && review == null) {
            gaps.add("this matrix was not checked for stalls and loss; run 'linkgauge matrix --from' on it");
        }
        long unmeasured =
                points.stream().filter(point -> point.figures() == null).count();
        if (unmeasured > 0) {
            gaps.add(unmeasured + " of " + points.size() + " points were not measured");
        }
        long skipped = checks.stream().filter(check -> check.skipped() != null).count();
        if (skipped > 0) {
            gaps.add(skipped + " of " + checks.size() + " checks were skipped, in whole or in part");
        }
        gaps.addAll(review == null ? List.of() : review.unverified());
        return gaps;
    }

    public Result withPoints(List<Point> others) {
        return with(jobs, others);
    }

    public Result with(List<JobRecord> otherJobs, List<Point> others) {
        return new Result(
                format,
                linkgauge,
                command,
                arguments,
                label,
                experiment,
                started,
                state,
                failures,
                plan,
                otherJobs,
                others,
                findings,
                review,
                cliffs,
                checks,
                matrix);
    }

    public Result withMatrix(Matrix index) {
        return new Result(
                format,
                linkgauge,
                command,
                arguments,
                label,
                experiment,
                started,
                state,
                failures,
                plan,
                jobs,
                points,
                findings,
                review,
                cliffs,
                checks,
                index);
    }

    /** The same run, judged anew by this version. */
    public Result judgedAnew(List<Finding> all, Review basis) {
        return new Result(
                FORMAT,
                linkgauge,
                command,
                arguments,
                label,
                experiment,
                started,
                state,
                failures,
                plan,
                jobs,
                points,
                all,
                basis,
                cliffs,
                checks,
                matrix);
    }
}
