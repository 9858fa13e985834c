package org.linkgauge.internal.cli;

import java.io.PrintWriter;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.format.text.VerdictText;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Review;

/** The last words of a command that measures or diagnoses, and its exit status. */
final class Conclusion {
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
        PrintWriter out = invocation.out();
        Review review = result.review();
        boolean judged = review != null || !result.command().equals("run");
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
        if (judged) {
            out.println(VerdictText.line(result));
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
