package org.linkgauge.internal.format.html;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.analysis.compare.Comparison;
import org.linkgauge.internal.analysis.compare.Verdict;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.format.text.ComparisonSections;
import org.linkgauge.internal.format.text.GpuTable;
import org.linkgauge.internal.format.text.MemoryGrid;
import org.linkgauge.internal.format.text.Section;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/**
 * {@code report.html}: one file that needs no network. It holds Apache ECharts, the page's own script and style, and
 * the data as JSON. The script puts every string on the page as text, never as markup.
 */
public final class HtmlReport {
    public static final String FILE = "report.html";

    private static final String ECHARTS = "META-INF/resources/webjars/echarts/5.3.1/dist/echarts.min.js";

    private record Page(
            String title,
            List<Remark> findings,
            List<Sweep> sweeps,
            List<Heat> matrices,
            Section memory,
            List<Section> memoryTables,
            Section loads,
            Section checks,
            List<Compared> comparisons,
            Section provenance) {}

    /** {@code level} is {@code bad}, {@code note} or {@code good}. */
    private record Remark(String level, String text) {}

    private record Sweep(String name, boolean windowed, List<Dot> points, Section table) {}

    private record Dot(long size, Figures figures, @Nullable Distribution distribution) {}

    private record Heat(String source, HeatMapData map) {}

    private record Compared(Comparison comparison, List<Section> sections) {}

    private HtmlReport() {}

    public static String render(List<Source> sources, List<Comparison> comparisons) {
        Page page = new Page(
                sources.stream().map(Source::name).collect(Collectors.joining(" · ")),
                findings(sources, comparisons),
                sources.stream()
                        .flatMap(source -> source.sweeps().stream().map(sweep -> sweep(source, sweep, sources.size())))
                        .toList(),
                sources.stream().flatMap(HtmlReport::heatMaps).toList(),
                ResultSections.memory(sources),
                sources.stream()
                        .flatMap(source -> memoryTables(source, sources.size()))
                        .toList(),
                ResultSections.loads(sources),
                ResultSections.checks(sources),
                comparisons.stream()
                        .map(comparison -> new Compared(comparison, ComparisonSections.of(comparison)))
                        .toList(),
                ResultSections.provenance(sources));
        String data = Json.MAPPER.valueToTree(page).toString().replace("<", "\\u003c");
        String scripts = Stream.of(ECHARTS, "report/page.js", "report/charts.js", "report/heatmap.js")
                .map(name -> "<script>" + resource(name) + "</script>\n")
                .collect(Collectors.joining());
        return resource("report/page.html")
                .replace("/* style */", resource("report/page.css"))
                .replace(
                        "<!-- scripts -->",
                        "<script id=\"data\" type=\"application/json\">" + data + "</script>\n" + scripts);
    }

    private static List<Remark> findings(List<Source> sources, List<Comparison> comparisons) {
        List<Remark> remarks = new ArrayList<>();
        for (Source source : sources) {
            String prefix = sources.size() > 1 ? source.name() + ": " : "";
            source.findings().forEach(finding -> remarks.add(new Remark("bad", prefix + finding.message())));
            source.result()
                    .cliffs()
                    .forEach(cliff -> remarks.add(new Remark("note", prefix + "Cliff: " + cliff.describe())));
            source.notes().forEach(note -> remarks.add(new Remark("note", prefix + note)));
            source.matrix()
                    .ifPresent(matrix ->
                            matrix.notes().forEach(note -> remarks.add(new Remark("note", prefix + note))));
            source.points().stream()
                    .filter(point -> point.figures() == null)
                    .collect(Collectors.groupingBy(
                            point -> point.status() + ": " + point.reason(), LinkedHashMap::new, Collectors.toList()))
                    .forEach((why, entries) -> remarks.add(new Remark(
                            entries.get(0).status() == Point.Status.FAILED ? "bad" : "note",
                            prefix
                                    + Titles.point(entries.get(0).key())
                                    + (entries.size() > 1 ? " and " + (entries.size() - 1) + " more " : " ")
                                    + why)));
        }
        for (Comparison comparison : comparisons) {
            Verdict verdict = comparison.verdict();
            remarks.add(new Remark(
                    verdict == Verdict.SLOWER ? "bad" : verdict == Verdict.INCONCLUSIVE ? "note" : "good",
                    "Verdict: " + verdict + ". " + String.join(" ", ComparisonSections.summary(comparison))));
        }
        return remarks.stream()
                .distinct()
                .sorted(Comparator.comparing(remark -> !remark.level().equals("bad")))
                .toList();
    }

    private static Sweep sweep(Source source, List<Point> entries, int sources) {
        PointKey key = entries.get(0).key();
        String name = (sources > 1 ? source.name() + " · " : "") + Titles.sweep(key);
        List<Dot> points = entries.stream()
                .map(point -> new Dot(
                        point.key().sizeBytes(),
                        point.measured(),
                        point.percentiles().map(Distribution::of).orElse(null)))
                .toList();
        return new Sweep(name, key.window() > 1, points, ResultSections.figures(name, entries));
    }

    private static Stream<Section> memoryTables(Source source, int sources) {
        String prefix = sources > 1 ? source.name() + " · " : "";

        return Stream.concat(
                        MemoryGrid.of(source.ours() ? source.points() : List.of()).stream(),
                        GpuTable.of(source.result()).stream())
                .map(table -> new Section(
                        prefix + table.title(),
                        table.firstTextColumn(),
                        table.headings(),
                        table.rows(),
                        table.sentences()));
    }

    private static Stream<Heat> heatMaps(Source source) {
        return source.matrix().stream()
                .flatMap(matrix -> IntStream.range(0, matrix.series().size())
                        .mapToObj(index -> new Heat(source.name(), HeatMapData.of(source, matrix, index))));
    }

    private static String resource(String name) {
        return TextFiles.resource(name).orElseThrow();
    }
}
