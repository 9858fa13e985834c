package org.linkgauge.internal.cli;

import java.io.PrintWriter;
import java.util.List;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.format.text.VerdictText;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Review;

/** The last words of a command that measures or diagnoses, and its exit status. */
final class Conclusion {
    static final Setting<String> FORMAT = Setting.of(
                    "format",
                    "NAME",
                    "table; or json, for the verdict and the findings alone.",
                    name -> Names.choose("format", name, List.of("table", "json")))
            .orElse("table");

    /** What {@code --format json} prints. */
    private record Summary(
            Result.Verdict verdict,
            List<String> drain,
            List<Finding> findings,
            String coverage,
            List<String> gaps,
            List<Review.Limit> limits,
            List<String> failures) {}

    private Conclusion() {}

    /** {@code tooFew} says that so much was skipped that the run counts as failed. */
    static int tell(Invocation invocation, Result result, ResultFolder folder, boolean tooFew) {
        folder.logFile().ifPresent(file -> invocation.err().println("What the ranks printed is in " + file));
        invocation.err().println("Results are in " + folder.path());
        result.failures().forEach(failure -> invocation.err().println("linkgauge: " + failure));
        int status = tell(invocation, result);
        return tooFew ? ExitStatus.FAILED : status;
    }

    /** A sweep without limits was held to nothing, so it gets no line that says PASS. */
    static int tell(Invocation invocation, Result result) {
        PrintWriter out = invocation.tables();
        Review review = result.review();

        if (review != null && !review.limits().isEmpty()) {
            out.println(VerdictText.limits(review).text());
        }
        result.findings().stream()
                .map(Finding::message)
                .distinct()
                .forEach(message -> out.println("Finding: " + message));
        if (result.matrix() != null && result.verdict() == Result.Verdict.PASS) {
            out.println("No findings.");
        }
        if (result.judged()) {
            out.println(VerdictText.line(result));
        }
        if (invocation.get(FORMAT).equals("json")) {
            invocation
                    .out()
                    .print(Json.pretty(new Summary(
                            result.verdict(),
                            result.drain(),
                            result.findings(),
                            VerdictText.coverage(result),
                            result.gaps(),
                            review == null ? List.of() : review.limits(),
                            result.failures())));
        }
        if (!result.failures().isEmpty()) {
            return ExitStatus.FAILED;
        }
        if (!result.findings().isEmpty()) {
            return ExitStatus.FINDING;
        }
        boolean signed = review != null || result.matrix() != null;
        return signed && result.verdict() == Result.Verdict.INCOMPLETE ? ExitStatus.FAILED : ExitStatus.FINE;
    }
}
