package org.linkgauge.internal.format.chart;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Cliff;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Source;

/** Curves of one quantity that mean the same, and so can share their axes. */
public record Chart(Quantity quantity, Across across, String title, List<Curve> curves) {

    /**
     * One line.
     *
     * @param cliffs the sizes at which its time jumps
     */
    public record Curve(String name, List<Mark> marks, List<Long> cliffs) {}

    /** A figure with its 95% interval, and what disturbed it. */
    public record Mark(
            double x,
            double y,
            @Nullable Double low,
            @Nullable Double high,
            String disturbedBy) {}

    /** A chart for each meaning that the quantity has among some results. */
    public static List<Chart> of(List<Source> sources, Quantity quantity, Across across) {
        Map<String, List<Curve>> byTitle = new LinkedHashMap<>();
        for (Source source : sources) {
            Map<String, List<Point>> lines = new LinkedHashMap<>();
            for (List<Point> sweep : source.sweeps()) {
                for (Point point : shown(sweep, quantity, across)) {
                    Double value = quantity.of(point, 0);
                    String name = across.curveOf(point.key());
                    if (value != null && value > 0 && name != null) {
                        lines.computeIfAbsent(name, unused -> new ArrayList<>()).add(point);
                    }
                }
            }
            lines.values().removeIf(points -> across != Across.SIZE && points.size() < 2);
            lines.forEach((name, points) -> byTitle.computeIfAbsent(
                            quantity.title(points.get(0).key()), unused -> new ArrayList<>())
                    .add(curve(prefix(sources, source) + name, source, points, quantity, across)));
        }
        return byTitle.entrySet().stream()
                .map(chart -> new Chart(quantity, across, chart.getKey(), chart.getValue()))
                .toList();
    }

    /** What tells a result's curves from those of the others. */
    public static String prefix(List<Source> all, Source one) {
        return all.size() > 1 ? one.name() + ": " : "";
    }

    /** Along the ranks or pairs, one size stands for a sweep: the largest for bandwidth, and else the smallest. */
    private static List<Point> shown(List<Point> sweep, Quantity quantity, Across across) {
        return across == Across.SIZE || across == Across.LOAD
                ? sweep
                : List.of(sweep.get(quantity == Quantity.BANDWIDTH ? sweep.size() - 1 : 0));
    }

    private static Curve curve(String name, Source source, List<Point> points, Quantity quantity, Across across) {
        List<Mark> marks = points.stream()
                .map(point -> new Mark(
                        across.of(point),
                        requireNonNull(quantity.of(point, 0)),
                        quantity.of(point, -1),
                        quantity.of(point, 1),
                        point.disturbedBy()))
                .sorted(Comparator.comparingDouble(Mark::x))
                .toList();
        List<Long> cliffs = source.result().cliffs().stream()
                .map(Cliff::key)
                .filter(key -> across == Across.SIZE
                        && key.sweep().equals(points.get(0).key().sweep()))
                .map(PointKey::sizeBytes)
                .toList();
        return new Curve(name, marks, cliffs);
    }
}
