package org.linkgauge.internal.measure.sweep;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Point;

/**
 * How tight each point's interval is to be.
 *
 * @param share the most that the upper end of the mean's interval may lie above the mean
 * @param budget how long one transport may take in all
 */
public record Precision(double share, Duration budget) {
    public static double parseShare(String text) {
        String number = text.replaceAll("\\s", "");
        if (!number.matches("\\d{1,2}(\\.\\d+)?%") || Double.parseDouble(number.replace("%", "")) == 0) {
            throw new UsageException("'" + text + "' is not a percentage above 0 and below 100; write it as 2%");
        }
        return Double.parseDouble(number.replace("%", "")) / 100;
    }

    /** Whether more forks would be of use to a point. */
    public boolean missedBy(Point point) {
        Figures figures = point.figures();
        return figures != null
                && (figures.latencyHighNs() == null
                        || figures.latencyHighNs() > (1 + share) * requireNonNull(figures.latencyMeanNs()));
    }
}
