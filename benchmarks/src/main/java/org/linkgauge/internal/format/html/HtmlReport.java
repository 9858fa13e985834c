package org.linkgauge.internal.format.html;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.analysis.compare.Comparison;
import org.linkgauge.internal.analysis.trend.History;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.format.chart.Across;
import org.linkgauge.internal.format.chart.Chart;
import org.linkgauge.internal.format.chart.Distribution;
import org.linkgauge.internal.format.chart.Quantity;
import org.linkgauge.internal.format.text.ComparisonSections;
import org.linkgauge.internal.format.text.GpuTable;
import org.linkgauge.internal.format.text.MemoryGrid;
import org.linkgauge.internal.format.text.ProfilerSections;
import org.linkgauge.internal.format.text.Section;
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

    private static final List<String> SCRIPTS = List.of(
            "META-INF/resources/webjars/echarts/5.3.1/dist/echarts.min.js",
            "report/page.js",
            "report/plot.js",
            "report/charts.js",
            "report/heatmap.js");

    private record Page(
            String title,
            Answer answer,
            @Nullable History history,
            List<Section> hosts,
            List<HeatMapData> maps,
            List<Chart> charts,
            List<Section> figures,
            List<Shape> distributions,
            List<Section> memory,
            List<Section> profilers,
            List<Compared> comparisons,
            Section provenance) {}

    private record Shape(String name, long size, String time, Distribution samples) {}

    private record Compared(double threshold, List<RatioDot> dots, List<Section> sections) {}

    private HtmlReport() {}

    public static String render(List<Source> sources, List<Comparison> comparisons) {
        return render(sources, comparisons, null);
    }

    /** With a history, the sources are those of its runs that are shown in full, newest first. */
    public static String render(List<Source> sources, List<Comparison> comparisons, @Nullable History history) {
        List<Section> hosts = new ArrayList<>();
        List<HeatMapData> maps = new ArrayList<>();
        List<Section> figures = new ArrayList<>();
        List<Shape> distributions = new ArrayList<>();
        List<Section> memory = new ArrayList<>();
        for (Source source : sources) {
            String prefix = Chart.prefix(sources, source);
            source.matrix()
                    .filter(unused -> history == null || hosts.isEmpty())
                    .ifPresent(
                            matrix -> hosts.add(HostTable.of(source, matrix, prefix.isEmpty() ? "" : source.name())));
            maps.addAll(HeatMapData.of(source, prefix));
            for (List<Point> sweep : source.sweeps()) {
                PointKey key = sweep.get(0).key();
                String name = prefix + Titles.sweep(key);
                figures.add(ResultSections.figures(name, sweep));
                sweep.forEach(point -> point.percentiles()
                        .ifPresent(samples -> distributions.add(new Shape(
                                name,
                                point.key().sizeBytes(),
                                Names.capital(key.info().timeName(key.operation())) + " (µs)",
                                Distribution.of(samples)))));
            }
            Stream.concat(
                            MemoryGrid.of(source.ours() ? source.points() : List.of()).stream(),
                            GpuTable.of(source.result()).stream())
                    .forEach(table -> memory.add(table.titled(prefix + table.title())));
        }
        Page page = new Page(
                history == null
                        ? sources.stream().map(Source::name).collect(Collectors.joining(" · "))
                        : history.runs().size() + " runs, up to "
                                + sources.get(0).name(),
                Answer.of(sources, comparisons, history),
                history,
                hosts,
                maps,
                charts(sources),
                figures,
                distributions,
                memory,
                ProfilerSections.of(sources),
                comparisons.stream().map(HtmlReport::compared).toList(),
                ResultSections.provenance(sources));
        String data = Json.compact(page).replace("<", "\\u003c");
        String[] around = resource("report/page.html")
                .replace("/* style */", resource("report/page.css"))
                .split("<!-- scripts -->", 2);
        List<String> parts = new ArrayList<>(
                List.of(around[0], "<script id=\"data\" type=\"application/json\">", data, "</script>\n"));
        SCRIPTS.forEach(name -> parts.addAll(List.of("<script>", resource(name), "</script>\n")));
        parts.add(around[1]);
        return String.join("", parts);
    }

    /** A curve against size needs two sizes, unless nothing else can be drawn. */
    private static List<Chart> charts(List<Source> sources) {
        List<Chart> all = new ArrayList<>();
        for (Across across : Across.values()) {
            for (Quantity quantity :
                    across == Across.LOAD ? List.of(Quantity.MEDIAN, Quantity.P99) : List.of(Quantity.values())) {
                all.addAll(Chart.of(sources, quantity, across));
            }
        }
        if (all.stream().anyMatch(chart -> chart.across() != Across.SIZE)) {
            all.removeIf(chart ->
                    chart.curves().stream().allMatch(curve -> curve.marks().size() < 2));
        }
        return all;
    }

    private static Compared compared(Comparison comparison) {
        return new Compared(
                comparison.threshold(),
                comparison.points().stream().map(RatioDot::of).toList(),
                ComparisonSections.of(comparison));
    }

    private static String resource(String name) {
        return TextFiles.resource(name).orElseThrow();
    }
}
