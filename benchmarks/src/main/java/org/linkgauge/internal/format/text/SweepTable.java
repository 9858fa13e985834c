package org.linkgauge.internal.format.text;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Hardware;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Titles;

/** The table of one sweep: what carried the data, then a row per size. */
public final class SweepTable {
    private SweepTable() {}

    public static String render(List<Point> sweep) {
        boolean bus = sweep.get(0).scale().busFactor() != null;
        boolean parts = sweep.stream()
                .anyMatch(point -> point.figures() != null && point.figures().fastestRankNs() != null);
        boolean shares = sweep.stream().anyMatch(point -> lineShare(point).isPresent());
        List<String> headings = new ArrayList<>(List.of(
                "size",
                "mean us",
                "95% interval",
                "p50 us",
                "p99 us",
                "p99.9 us",
                "max us",
                "MB/s",
                bus ? "bus MB/s" : "msg/s",
                "samples",
                "notes"));
        headings.addAll(8, shares ? List.of("of line") : List.of());
        headings.addAll(3, parts ? List.of(sweep.get(0).key().pairs() > 1 ? "each pair" : "each rank") : List.of());
        TextTable table = new TextTable(headings.size() - 1, headings.toArray(String[]::new));
        int mostForks =
                sweep.stream().mapToInt(point -> point.forks().size()).max().orElseThrow();
        for (Point point : sweep) {
            String size = Sizes.format(point.key().sizeBytes());
            Figures figures = point.figures();
            if (figures == null) {
                String[] cells = Collections.nCopies(headings.size(), "-").toArray(String[]::new);
                cells[0] = size;
                cells[cells.length - 1] = Names.of(point.status());
                table.add(cells);
                continue;
            }
            List<String> cells = new ArrayList<>(List.of(
                    size,
                    TextTable.micros(figures.latencyMeanNs()),
                    TextTable.interval(figures),
                    TextTable.micros(figures.latencyP50Ns()),
                    TextTable.micros(figures.latencyP99Ns()),
                    TextTable.micros(figures.latencyP999Ns()),
                    TextTable.micros(figures.latencyMaxNs()),
                    TextTable.number(figures.bandwidthMbS()),
                    bus ? TextTable.number(figures.busMbS()) : TextTable.number(figures.messagesPerS()),
                    String.valueOf(figures.samples()),
                    notes(point, sweep, mostForks)));
            cells.addAll(
                    8, shares ? List.of(lineShare(point).map(Hardware::percent).orElse("-")) : List.of());
            cells.addAll(3, parts ? List.of(TextTable.ranks(figures)) : List.of());
            table.add(cells.toArray(String[]::new));
        }
        return heading(sweep, mostForks)
                + table.render()
                + hardwareNotes(sweep).stream()
                        .map(note -> "Note: " + note + ".\n")
                        .collect(Collectors.joining());
    }

    /** What holds a sweep's figures down, and whether its ports can have carried them. */
    public static List<String> hardwareNotes(List<Point> sweep) {
        List<String> notes = new ArrayList<>(sweep.stream()
                .flatMap(SweepTable::hardware)
                .flatMap(hardware -> hardware.notes().stream())
                .distinct()
                .toList());
        if (sweep.stream().anyMatch(SweepTable::aboveLine)) {
            notes.add("a figure is above the line rate, so its data took another path than the ports named,"
                    + " such as a further adapter, NVLink or shared memory");
        }
        return notes;
    }

    /** Each direction's bandwidth as a share of the line rate, if one pair ran and all its forks had the same. */
    public static Optional<Double> lineShare(Point point) {
        Double bandwidth = point.figures() == null ? null : point.figures().bandwidthMbS();
        List<Optional<Double>> rates = point.forks().stream()
                .map(fork -> lineMbS(fork.route()))
                .distinct()
                .toList();
        return bandwidth == null
                        || rates.size() != 1
                        || point.key().pairs() > 1
                        || point.key().info().collective()
                ? Optional.empty()
                : rates.get(0).map(line -> bandwidth / (point.scale().streams() * line));
    }

    private static boolean aboveLine(Point point) {
        return lineShare(point).filter(Hardware::aboveLine).isPresent();
    }

    private static Optional<Double> lineMbS(Route route) {
        return Optional.ofNullable(route.hardware()).map(Hardware::lineMbS);
    }

    private static Stream<Hardware> hardware(Point point) {
        return point.forks().stream()
                .flatMap(fork -> Stream.ofNullable(fork.route().hardware()));
    }

    /** One line, so that a wrong path or a slow link shows before the sweep is over. */
    public static String firstLook(Point point) {
        PointKey key = point.key();
        return "First point: " + key.transport() + " " + key.pattern() + " " + Sizes.format(key.sizeBytes()) + ", "
                + TextTable.micros(
                        point.figures() == null ? null : point.figures().latencyMeanNs())
                + (point.disturbances().isEmpty() ? " us, " : " us (" + point.disturbedBy() + "), ")
                + route(key, point.route());
    }

    /** What was measured, and what carried it. */
    static String title(List<Point> sweep, int forks) {
        PointKey key = sweep.get(0).key();
        StringBuilder text = new StringBuilder(String.format(
                Locale.ROOT,
                "%s %s, %s -> %s memory, %s\n",
                key.transport(),
                key.pattern()
                        + (key.operation().equals("send") ? "" : " " + key.operation())
                        + (key.inPlace() ? " in place" : ""),
                key.srcMemory(),
                key.dstMemory(),
                (key.hostToHost() ? "" : key.path() + ", ")
                        + (key.pairs() > 1 ? key.pairs() + " pairs, " : "")
                        + forks(forks)));
        Map<String, Set<Long>> sizes = new LinkedHashMap<>();
        sweep.forEach(point -> point.forks()
                .forEach(fork -> sizes.computeIfAbsent(route(key, fork.route()), route -> new LinkedHashSet<>())
                        .add(point.key().sizeBytes())));
        boolean bySize = sizes.values().stream().distinct().count() > 1;
        sizes.forEach((route, its) -> text.append(route)
                .append(bySize ? its.stream().map(Sizes::format).collect(Collectors.joining(", ", ", at ", "")) : "")
                .append('\n'));
        return text.toString();
    }

    private static String heading(List<Point> sweep, int forks) {
        PointKey key = sweep.get(0).key();
        String group = key.info().collective() ? " All " + (key.dstRank() + 1) + " ranks take part." : "";
        return title(sweep, forks) + Titles.units(key) + group + " MB is 10^6 bytes.\n";
    }

    private static String route(PointKey key, Route route) {
        return end(key.srcRank(), route.srcHost(), route.srcDevice()) + " -> "
                + end(key.dstRank(), route.dstHost(), route.dstDevice())
                + (route.library() == null ? "" : ", carried by " + route.library())
                + (route.protocol() == null ? "" : " over " + route.protocol())
                + lineMbS(route)
                        .map(line -> ", line rate " + TextTable.number(line) + " MB/s")
                        .orElse("");
    }

    private static String end(int rank, @Nullable String host, @Nullable String device) {
        return "rank " + rank + (host == null ? "" : " on " + host) + (device == null ? "" : " (" + device + ")");
    }

    private static String notes(Point point, List<Point> sweep, int usualForks) {
        List<String> notes =
                new ArrayList<>(point.disturbances().stream().map(Names::of).toList());
        if (aboveLine(point)) {
            notes.add("above line rate");
        }
        if (point.key().info().ofLibrary()
                && point.route().protocol() != null
                && sweep.stream()
                                .map(any -> any.route().protocol())
                                .filter(Objects::nonNull)
                                .distinct()
                                .count()
                        > 1) {
            notes.add(point.route().protocol());
        }
        NvLinkMark.of(point).ifPresent(notes::add);
        if (point.key().window() != sweep.get(0).key().window()) {
            notes.add("window " + point.key().window());
        }
        if (point.forks().size() != usualForks) {
            notes.add(forks(point.forks().size()));
        }
        return String.join(", ", notes);
    }

    private static String forks(int count) {
        return count + (count == 1 ? " fork" : " forks");
    }
}
