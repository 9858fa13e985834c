package org.linkgauge.internal.format.text;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Point;

/** The table of a probe's latency under each load, with its ratios to the idle one. */
public final class LoadTable {
    public static final List<String> HEADINGS = List.of(
            "load",
            "achieved MB/s",
            "p50 us",
            "p99 us",
            "p99.9 us",
            "max us",
            "p50 / idle",
            "p99 / idle",
            "probes",
            "notes");

    private LoadTable() {}

    /** One table for each probe among some points. */
    public static String render(List<Point> points) {
        return probes(points).stream().map(LoadTable::table).collect(Collectors.joining("\n"));
    }

    /** The measured points of each probe. */
    public static Collection<List<Point>> probes(List<Point> points) {
        return points.stream()
                .filter(point -> point.figures() != null && point.key().load() != null)
                .collect(
                        Collectors.groupingBy(point -> point.key().under("0"), LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    public static List<List<String>> rows(List<Point> loads) {
        Figures idle = "0".equals(loads.get(0).key().load()) ? loads.get(0).figures() : null;
        return loads.stream().map(point -> row(point, idle)).toList();
    }

    private static String table(List<Point> loads) {
        Point first = loads.get(0);
        TextTable table = new TextTable(HEADINGS.size() - 1, HEADINGS.toArray(String[]::new));
        rows(loads).forEach(row -> table.add(row.toArray(String[]::new)));
        return SweepTable.title(List.of(first), first.forks().size())
                + "Probes have " + Sizes.format(first.key().sizeBytes())
                + ". Times are half a round trip, counted from when the probe was due. MB is 10^6 bytes.\n"
                + table.render();
    }

    private static List<String> row(Point point, @Nullable Figures idle) {
        Figures figures = point.measured();
        return List.of(
                String.valueOf(point.key().load()),
                TextTable.number(point.loadMbS().orElse(null)),
                TextTable.micros(figures.latencyP50Ns()),
                TextTable.micros(figures.latencyP99Ns()),
                TextTable.micros(figures.latencyP999Ns()),
                TextTable.micros(figures.latencyMaxNs()),
                ratio(figures.latencyP50Ns(), idle == null ? null : idle.latencyP50Ns()),
                ratio(figures.latencyP99Ns(), idle == null ? null : idle.latencyP99Ns()),
                String.valueOf(figures.samples()),
                point.disturbedBy());
    }

    private static String ratio(@Nullable Double loadedNs, @Nullable Double idleNs) {
        return loadedNs == null || idleNs == null ? "-" : String.format(Locale.ROOT, "%.2f", loadedNs / idleNs);
    }
}
