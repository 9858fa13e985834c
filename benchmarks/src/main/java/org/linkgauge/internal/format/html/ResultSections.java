package org.linkgauge.internal.format.html;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.format.text.CheckTable;
import org.linkgauge.internal.format.text.LoadTable;
import org.linkgauge.internal.format.text.Section;
import org.linkgauge.internal.format.text.TextTable;
import org.linkgauge.internal.result.Figures;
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
        for (Point point : sweep) {
            Figures all = point.measured();

            rows.add(List.of(
                    Sizes.format(point.key().sizeBytes()),
                    Integer.toString(point.key().window()),
                    Integer.toString(point.forks().size()),
                    TextTable.micros(all.latencyMeanNs()),
                    TextTable.interval(all),
                    TextTable.micros(all.latencyP50Ns()),
                    TextTable.micros(all.latencyP99Ns()),
                    TextTable.micros(all.latencyP999Ns()),
                    TextTable.number(all.bandwidthMbS()),
                    point.disturbedBy()));
        }
        List<String> headings = List.of(
                "size",
                "window",
                "forks",
                "mean µs",
                "95% interval",
                "p50 µs",
                "p99 µs",
                "p99.9 µs",
                "MB/s",
                "disturbed by");
        return new Section(title, 9, headings, rows, List.of());
    }

    /** Each pair of memories at its shortest message and at its best bandwidth. */
    static Section memory(List<Source> sources) {
        List<List<String>> rows = new ArrayList<>();
        for (Source source : sources) {
            for (List<Point> sweep : source.sweeps()) {
                Point shortest = sweep.get(0);
                Point best = Collections.max(sweep, Comparator.comparingDouble(ResultSections::bandwidth));
                PointKey key = shortest.key();
                rows.add(List.of(
                        TextTable.micros(shortest.measured().latencyMeanNs()),
                        Sizes.format(key.sizeBytes()),
                        bandwidth(best) > 0 ? TextTable.number(bandwidth(best)) : "-",
                        bandwidth(best) > 0 ? Sizes.format(best.key().sizeBytes()) : "-",
                        key.srcMemory(),
                        key.dstMemory(),
                        key.path(),
                        Titles.sweep(key)
                                + (shortest.disturbances().isEmpty()
                                                && best.disturbances().isEmpty()
                                        ? ""
                                        : " (disturbed)"),
                        source.name()));
            }
        }
        List<String> headings = List.of("mean µs", "at", "best MB/s", "at", "from", "to", "path", "sweep", "result");
        return new Section("", 4, headings, rows, List.of());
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
                "", LoadTable.HEADINGS.size() - 1, with(LoadTable.HEADINGS, "probe", "result"), rows, List.of());
    }

    static Section checks(List<Source> sources) {
        List<List<String>> rows = sources.stream()
                .flatMap(source ->
                        source.result().checks().stream().map(check -> with(CheckTable.row(check), source.name())))
                .toList();
        return new Section("", 0, with(CheckTable.HEADINGS, "result"), rows, List.of());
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
