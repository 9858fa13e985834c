package org.linkgauge.internal.format.text;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Titles;

/** Source memory by destination memory, for one transport, pattern and size. */
public final class MemoryGrid {
    private static final double SLOW_FACTOR = 2;
    private static final List<String> KINDS =
            List.of("host", "pinned", "managed", "device", "async", "async-fabric", "fabric");

    private MemoryGrid() {}

    /** For each sweep that has several pairs of memory: latency at its shortest size, and bandwidth at its longest. */
    public static List<Section> of(List<Point> points) {
        List<Section> grids = new ArrayList<>();
        for (List<Point> sweep : points.stream()
                .collect(Collectors.groupingBy(
                        point -> onHost(point.key()).sweep(), LinkedHashMap::new, Collectors.toList()))
                .values()) {
            TreeMap<Long, List<Point>> bySize = sweep.stream()
                    .collect(
                            Collectors.groupingBy(point -> point.key().sizeBytes(), TreeMap::new, Collectors.toList()));
            bySize.values()
                    .removeIf(cells -> cells.size() < 2 || cells.stream().allMatch(point -> point.figures() == null));
            for (List<Point> cells : bySize.values()) {
                PointKey key = cells.get(0).key();
                boolean latency = key.measuresLatency();
                if (key.sizeBytes() == (latency ? bySize.firstKey() : bySize.lastKey())) {
                    grids.add(grid(cells, latency));
                }
            }
        }
        return grids;
    }

    private static Section grid(List<Point> cells, boolean latency) {
        List<Point> measured =
                cells.stream().filter(point -> point.figures() != null).toList();
        Point reference = measured.stream()
                .filter(point -> isAt(point, "device", "device"))
                .findFirst()
                .orElseGet(() -> Collections.min(measured, Comparator.comparingDouble(MemoryGrid::meanNs)));
        List<String> destinations = kinds(cells, PointKey::dstMemory);
        List<List<String>> rows = new ArrayList<>();
        for (String src : kinds(cells, PointKey::srcMemory)) {
            Stream<String> texts = destinations.stream()
                    .map(dst -> cells.stream()
                            .filter(point -> isAt(point, src, dst))
                            .map(point -> text(point, latency, reference))
                            .findFirst()
                            .orElse("-"));
            rows.add(Stream.concat(Stream.of(src), texts).toList());
        }
        List<String> headings =
                Stream.concat(Stream.of("from \\ to"), destinations.stream()).toList();
        String legend = String.format(
                Locale.ROOT,
                "SLOW: more than %.0f times the time of %s to %s. s: staged. d: disturbed.",
                SLOW_FACTOR,
                reference.key().srcMemory(),
                reference.key().dstMemory());
        boolean counted =
                measured.stream().anyMatch(point -> NvLinkMark.of(point).isPresent());
        String title = Titles.point(onHost(reference.key())) + (latency ? ": mean us" : ": MB/s");
        return new Section(
                title, headings.size(), headings, rows, counted ? List.of(legend, NvLinkMark.LEGEND) : List.of(legend));
    }

    /** The marks come first, so that the figures line up. */
    private static String text(Point point, boolean latency, Point reference) {
        Figures figures = point.figures();
        if (figures == null) {
            return Names.of(point.status());
        }
        return (meanNs(point) > SLOW_FACTOR * meanNs(reference) ? "SLOW " : "")
                + NvLinkMark.of(point).map(mark -> mark + " ").orElse("")
                + (point.key().path().equals("staged") ? "s " : "")
                + (point.disturbances().isEmpty() ? "" : "d ")
                + (latency ? TextTable.micros(figures.latencyMeanNs()) : TextTable.number(figures.bandwidthMbS()));
    }

    private static double meanNs(Point point) {
        return requireNonNull(point.measured().latencyMeanNs());
    }

    private static boolean isAt(Point point, String src, String dst) {
        return point.key().srcMemory().equals(src) && point.key().dstMemory().equals(dst);
    }

    private static List<String> kinds(List<Point> cells, Function<PointKey, String> end) {
        return cells.stream()
                .map(Point::key)
                .map(end)
                .distinct()
                .sorted(Comparator.comparingInt(KINDS::indexOf))
                .toList();
    }

    private static PointKey onHost(PointKey key) {
        return key.withMemory("host", "host", "direct");
    }
}
