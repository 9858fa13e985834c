package org.linkgauge.internal.format.text;

import java.util.List;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Check;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Review;
import org.linkgauge.internal.result.Titles;

/** A result's verdict in words. */
public final class VerdictText {
    private VerdictText() {}

    /** "PASS: ...", "FAIL: ..." or "INCOMPLETE: ...", with what was covered. */
    public static String line(Result result) {
        return result.verdict().name() + ": " + grounds(result);
    }

    /** Why it has its verdict, and what was covered. */
    public static String grounds(Result result) {
        String why = switch (result.verdict()) {
            case PASS -> "no findings";
            case FAIL ->
                Names.count(result.findings().size(), "finding")
                        + (result.drain().isEmpty() ? "" : "; drain " + Names.some(result.drain(), 8));
            case INCOMPLETE -> String.join("; ", result.gaps());
        };
        return why + ". Covered " + coverage(result) + ".";
    }

    /** Each limit beside the worst and the median figure. */
    public static Section limits(Review review) {
        List<List<String>> rows = review.limits().stream()
                .map(limit -> List.of(
                        limit.criterion().format(limit.limit()),
                        limit.worst() == null ? "-" : limit.criterion().format(limit.worst()),
                        limit.median() == null ? "-" : limit.criterion().format(limit.median()),
                        Long.toString(limit.missed()),
                        limit.criterion().words() + " of " + Titles.point(limit.key())))
                .toList();
        return new Section("Limits", 4, List.of("limit", "worst", "median", "missed", "figure"), rows, List.of());
    }

    public static String coverage(Result result) {
        if (result.review() != null) {
            return result.review().coverage();
        }
        if (!result.checks().isEmpty()) {
            return Names.count(
                    result.checks().stream().mapToLong(Check::messages).sum(), "checked message");
        }
        return result.matrix() != null
                ? Names.count(result.matrix().ranks().size(), "rank")
                : Names.count(
                        result.points().stream()
                                .filter(point -> point.figures() != null)
                                .count(),
                        "point");
    }
}
