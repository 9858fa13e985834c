package org.linkgauge.internal.cli;

import java.io.PrintWriter;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Result;

/** The last words of a command that measures, and its exit status. */
final class Conclusion {
    private Conclusion() {}

    /** {@code tooFew} says that so much was skipped that the run counts as failed. */
    static int tell(Invocation invocation, Result result, ResultFolder folder, boolean tooFew) {
        PrintWriter err = invocation.err();
        result.findings().stream()
                .map(Finding::message)
                .distinct()
                .forEach(message -> invocation.out().println("Finding: " + message));
        folder.logFile().ifPresent(file -> err.println("What the ranks printed is in " + file));
        err.println("Results are in " + folder.path());
        result.failures().forEach(failure -> err.println("linkgauge: " + failure));
        if (!result.failures().isEmpty() || tooFew) {
            return ExitStatus.FAILED;
        }
        return result.findings().isEmpty() ? ExitStatus.FINE : ExitStatus.FINDING;
    }
}
