package org.linkgauge.internal.result;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One point of a stored measurement.
 *
 * @param overall null unless it was measured; {@code reason} then says why not
 * @param rounding the most by which printing can have changed a figure, as a share of it
 * @param point the full record, with histograms, if the file is ours
 */
public record Entry(
        PointKey key,
        Point.Status status,
        @Nullable String reason,
        @Nullable Reading overall,
        List<Reading> forks,
        double rounding,
        @Nullable Point point) {

    static Entry of(Point point) {
        Figures figures = point.figures();
        List<Reading> forks = point.forks().stream()
                .map(fork -> Reading.of(fork.fork(), fork.figures())
                        .paced(
                                fork.paceBefore(),
                                fork.paceAfter(),
                                fork.disturbances().contains(Disturbance.PREEMPTED)))
                .toList();
        return figures == null
                ? new Entry(point.key(), point.status(), point.reason(), null, List.of(), 0, point)
                : new Entry(point.key(), point.status(), null, Reading.of(0, figures), forks, 0, point);
    }

    public static Entry measured(PointKey key, List<Reading> forks, double rounding) {
        return new Entry(key, Point.Status.OK, null, Reading.together(forks), List.copyOf(forks), rounding, null);
    }

    public static Entry without(PointKey key, Point.Status status, String reason) {
        return new Entry(key, status, reason, null, List.of(), 0, null);
    }

    /** The distribution of its samples, if the file keeps them. */
    public Optional<Percentiles> percentiles() {
        return point == null || overall == null ? Optional.empty() : Optional.of(point.percentiles());
    }
}
