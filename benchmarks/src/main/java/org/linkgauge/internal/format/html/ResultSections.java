package org.linkgauge.internal.format.html;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.format.text.CheckTable;
import org.linkgauge.internal.format.text.LoadTable;
import org.linkgauge.internal.format.text.Section;
import org.linkgauge.internal.format.text.TextTable;
import org.linkgauge.internal.result.Entry;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Reading;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** The tables of the HTML page that do not compare. */
final class ResultSections {
    private ResultSections() {}

    static Section figures(String title, List<Entry> sweep) {
        List<List<String>> rows = new ArrayList<>();
        for (Entry entry : sweep) {
            Reading all = requireNonNull(entry.overall());
            Point point = entry.point();
            rows.add(List.of(
                    Sizes.format(entry.key().sizeBytes()),
                    Integer.toString(entry.key().window()),
                    Integer.toString(entry.forks().size()),
                    TextTable.micros(all.latencyMeanNs()),
                    all.latencyLowNs() == null
                            ? "-"
                            : TextTable.micros(all.latencyLowNs()) + " to " + TextTable.micros(all.latencyHighNs()),
                    TextTable.micros(all.latencyP50Ns()),
                    TextTable.micros(all.latencyP99Ns()),
                    TextTable.micros(all.latencyP999Ns()),
                    TextTable.number(all.bandwidthMbS()),
                    point == null
                            ? ""
                            : point.disturbances().stream().map(Names::of).collect(Collectors.joining(", "))));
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
            for (List<Entry> sweep : source.sweeps()) {
                Entry shortest = sweep.get(0);
                Entry best = Collections.max(sweep, Comparator.comparingDouble(ResultSections::bandwidth));
                PointKey key = shortest.key();
                rows.add(List.of(
                        TextTable.micros(requireNonNull(shortest.overall()).latencyMeanNs()),
                        Sizes.format(key.sizeBytes()),
                        bandwidth(best) > 0 ? TextTable.number(bandwidth(best)) : "-",
                        bandwidth(best) > 0 ? Sizes.format(best.key().sizeBytes()) : "-",
                        key.srcMemory(),
                        key.dstMemory(),
                        key.path(),
                        Titles.sweep(key),
                        source.name()));
            }
        }
        List<String> headings = List.of("mean µs", "at", "best MB/s", "at", "from", "to", "path", "sweep", "result");
        return new Section("", 4, headings, rows, List.of());
    }

    private static double bandwidth(Entry entry) {
        return Objects.requireNonNullElse(requireNonNull(entry.overall()).bandwidthMbS(), 0.0);
    }

    static Section loads(List<Source> sources) {
        List<List<String>> rows = new ArrayList<>();
        for (Source source : sources) {
            Stream.ofNullable(source.result())
                    .flatMap(result -> LoadTable.probes(result.points()).stream())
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
                .flatMap(source -> Stream.ofNullable(source.result())
                        .flatMap(result -> result.checks().stream())
                        .map(check -> with(CheckTable.row(check), source.name())))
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
            if (result != null && source.kind() == Source.Kind.LINKGAUGE) {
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
