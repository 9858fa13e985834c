package org.linkgauge.internal.format.html;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.format.chart.Chart;
import org.linkgauge.internal.format.chart.Quantity;
import org.linkgauge.internal.format.text.CheckTable;
import org.linkgauge.internal.format.text.LoadTable;
import org.linkgauge.internal.format.text.Section;
import org.linkgauge.internal.format.text.SweepTable;
import org.linkgauge.internal.format.text.TextTable;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Hardware;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** The tables of the HTML page that do not compare. */
final class ResultSections {
    private ResultSections() {}

    static Section figures(String title, List<Point> sweep) {
        List<List<String>> rows = new ArrayList<>();
        boolean shares =
                sweep.stream().anyMatch(point -> SweepTable.lineShare(point).isPresent());
        for (Point point : sweep) {
            Figures all = point.measured();
            List<String> row = new ArrayList<>(List.of(
                    Sizes.format(point.key().sizeBytes()),
                    Integer.toString(point.key().window()),
                    Integer.toString(point.forks().size()),
                    TextTable.micros(all.latencyMeanNs()),
                    TextTable.interval(all),
                    TextTable.ranks(all),
                    TextTable.micros(all.latencyP50Ns()),
                    TextTable.micros(all.latencyP99Ns()),
                    TextTable.micros(all.latencyP999Ns()),
                    TextTable.number(all.bandwidthMbS()),
                    TextTable.interval(all.bandwidthLowMbS(), all.bandwidthHighMbS()),
                    TextTable.number(Quantity.RATE.of(point, 0)),
                    point.disturbedBy()));
            row.addAll(
                    11,
                    shares
                            ? List.of(SweepTable.lineShare(point)
                                    .map(Hardware::percent)
                                    .orElse("-"))
                            : List.of());
            rows.add(row);
        }
        List<String> headings = new ArrayList<>(List.of(
                "size",
                "window",
                "forks",
                "mean µs",
                "95% interval",
                "each rank",
                "p50 µs",
                "p99 µs",
                "p99.9 µs",
                "MB/s",
                "95% interval",
                "messages/s",
                "disturbed by"));
        headings.addAll(11, shares ? List.of("of line rate") : List.of());
        List<String> sentences =
                new ArrayList<>(List.of(Titles.units(sweep.get(0).key())));
        SweepTable.hardwareNotes(sweep).forEach(note -> sentences.add("Note: " + note + "."));
        return new Section(title, headings.size() - 1, headings, rows, sentences);
    }

    /** Each sweep by its time at the shortest message, and by its best bandwidth. */
    static Section headlines(List<Source> sources) {
        List<List<String>> rows = new ArrayList<>();
        for (Source source : sources) {
            for (List<Point> sweep : source.sweeps()) {
                Point best = Collections.max(sweep, Comparator.comparingDouble(ResultSections::bandwidth));
                PointKey key = sweep.get(0).key();
                BiConsumer<Quantity, Point> add = (quantity, point) -> Optional.ofNullable(quantity.of(point, 0))
                        .ifPresent(value -> rows.add(List.of(
                                TextTable.number(value),
                                TextTable.interval(quantity.of(point, -1), quantity.of(point, 1)),
                                quantity.title(point.key()),
                                Chart.prefix(sources, source)
                                        + Titles.point(point.key())
                                        + (point.disturbances().isEmpty() ? "" : " (disturbed)"))));
                if (key.load() == null && !key.info().streams()) {
                    add.accept(Quantity.MEAN, sweep.get(0));
                }
                if (key.info().streams() && !best.equals(sweep.get(0))) {
                    add.accept(Quantity.RATE, sweep.get(0));
                }
                if (!best.key().measuresLatency() && key.load() == null) {
                    add.accept(Quantity.BANDWIDTH, best);
                }
            }
        }
        return new Section("At a glance", 2, List.of("value", "95% interval", "figure", "point"), rows, List.of());
    }

    private static double bandwidth(Point point) {
        return Objects.requireNonNullElse(point.measured().bandwidthMbS(), 0.0);
    }

    static Section loads(List<Source> sources) {
        List<List<String>> rows = new ArrayList<>();
        for (Source source : sources) {
            LoadTable.probes(source.points())
                    .forEach(loads -> LoadTable.rows(loads)
                            .forEach(row -> rows.add(with(
                                    row,
                                    loads.get(0).key().transport() + " "
                                            + Sizes.format(loads.get(0).key().sizeBytes()),
                                    source.name()))));
        }
        return new Section(
                "Latency under load",
                LoadTable.HEADINGS.size() - 1,
                with(LoadTable.HEADINGS, "probe", "result"),
                rows,
                List.of());
    }

    static Section checks(List<Source> sources) {
        List<List<String>> rows = sources.stream()
                .flatMap(source ->
                        source.result().checks().stream().map(check -> with(CheckTable.row(check), source.name())))
                .toList();
        return new Section("Verified data", 0, with(CheckTable.HEADINGS, "result"), rows, List.of());
    }

    private static List<String> with(List<String> cells, String... more) {
        return Stream.concat(cells.stream(), Stream.of(more)).toList();
    }

    /** A row for each fact, and a column for each result. */
    static Section provenance(List<Source> sources) {
        Map<String, List<String>> rows = new LinkedHashMap<>();
        for (int column = 0; column < sources.size(); column++) {
            Source source = sources.get(column);
            Map<String, String> facts = new LinkedHashMap<>();
            Result result = source.result();
            if (source.ours()) {
                facts.put("command", "linkgauge " + String.join(" ", result.arguments()));
                facts.put("started", result.started());
            }
            facts.putAll(source.environment());
            for (Map.Entry<String, String> fact : facts.entrySet()) {
                List<String> row = rows.computeIfAbsent(
                        fact.getKey(), name -> new ArrayList<>(Collections.nCopies(sources.size() + 1, "-")));
                row.set(0, fact.getKey());
                row.set(column + 1, fact.getValue());
            }
        }
        List<String> headings = Stream.concat(
                        Stream.of("fact"), sources.stream().map(Source::name))
                .toList();
        return new Section("", 0, headings, List.copyOf(rows.values()), List.of());
    }
}
