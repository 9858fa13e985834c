package org.linkgauge.internal.result;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;

/**
 * All that is known of one run. Every table and export derives from it.
 *
 * @param format the version of this layout
 * @param linkgauge the version of the program that wrote it
 * @param command the command that made it, such as {@code run}
 * @param arguments the command line, from the command on
 * @param started when the run began, in ISO 8601
 * @param failures why parts of the run failed
 * @param plan the options in force, under their names in a profile
 * @param cliffs those that {@code --find-cliffs} found
 * @param checks what {@code verify} covered
 * @param matrix the index of the pairs, if the run was a matrix
 */
public record Result(
        int format,
        String linkgauge,
        String command,
        List<String> arguments,
        String label,
        String started,
        State state,
        List<String> failures,
        Map<String, String> plan,
        List<JobRecord> jobs,
        List<Point> points,
        List<Finding> findings,
        @JsonSetter(nulls = Nulls.AS_EMPTY) List<Cliff> cliffs,
        @JsonSetter(nulls = Nulls.AS_EMPTY) List<Check> checks,
        @Nullable Matrix matrix) {
    public static final int FORMAT = 1;

    /** The same run with the index of its pairs, and all its findings. */
    public Result withMatrix(Matrix index, List<Finding> all) {
        return new Result(
                format, linkgauge, command, arguments, label, started, state, failures, plan, jobs, points, all, cliffs,
                checks, index);
    }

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
}
