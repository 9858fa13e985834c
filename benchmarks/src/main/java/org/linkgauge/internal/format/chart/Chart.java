package org.linkgauge.internal.format.chart;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Cliff;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Source;

/** Curves of one quantity that mean the same, and so can share their axes. */
public record Chart(Quantity quantity, Across across, String title, List<Curve> curves) {

    /** The logarithm of the factor by which a size may differ from that of its curve. */
    private static final double MOST_ROUNDING = 0.3;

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
            for (List<Point> shown : shown(source, quantity, across)) {
                for (Point point : shown) {
                    Double value = quantity.of(point, 0);
                    String name = across.curveOf((across == Across.LOAD ? point : shown.get(0)).key());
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

    /**
     * Along the ranks or pairs, one size stands for a sweep: the largest for bandwidth, and else the smallest that all
     * counts have. A collective may have rounded it, so each count gives its nearest, after the one that names the curve.
     */
    private static Collection<List<Point>> shown(Source source, Quantity quantity, Across across) {
        if (across == Across.SIZE || across == Across.LOAD) {
            return source.sweeps();
        }
        Comparator<Point> bySize = Comparator.comparingLong(point -> point.key().sizeBytes());
        List<List<Point>> curves = new ArrayList<>();
        for (List<List<Point>> sweeps : source.sweeps().stream()
                .collect(Collectors.groupingBy(
                        sweep -> sweep.get(0).key().sweep().onPairs(1), LinkedHashMap::new, Collectors.toList()))
                .values()) {
            Point target = quantity == Quantity.BANDWIDTH
                    ? sweeps.stream()
                            .map(sweep -> sweep.get(sweep.size() - 1))
                            .max(bySize)
                            .orElseThrow()
                    : sweeps.stream().map(sweep -> sweep.get(0)).max(bySize).orElseThrow();
            ToDoubleFunction<Point> distance = point -> Math.abs(
                    Math.log((point.key().sizeBytes() + 1.0) / (target.key().sizeBytes() + 1)));
            curves.add(sweeps.stream()
                    .map(sweep -> Collections.min(sweep, Comparator.comparingDouble(distance)))
                    .filter(point -> distance.applyAsDouble(point) < MOST_ROUNDING)
                    .sorted(Comparator.comparingDouble(distance))
                    .toList());
        }
        return curves;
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
