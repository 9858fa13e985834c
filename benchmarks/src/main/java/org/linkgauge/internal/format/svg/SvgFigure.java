package org.linkgauge.internal.format.svg;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.Document;
import org.linkgauge.internal.format.Export;
import org.linkgauge.internal.format.Exporter;
import org.linkgauge.internal.format.chart.Across;
import org.linkgauge.internal.format.chart.Chart;
import org.linkgauge.internal.format.chart.Distribution;
import org.linkgauge.internal.format.chart.Quantity;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** Figures for a paper. Only curves whose figures mean the same share a panel. */
public final class SvgFigure implements Exporter {
    public static final List<String> FIGURES =
            List.of("latency", "median", "bandwidth", "rate", "tail", "ranks", "pairs", "load", "matrix");

    /** Each is drawn if the results have anything for it. */
    public static final String USUAL = "latency,bandwidth,ranks,pairs,load,matrix";

    @Override
    public Document export(Export request) {
        SvgCanvas canvas = new SvgCanvas();
        List<Source> sources = request.sources();
        for (String figure : request.figures()) {
            switch (figure) {
                case "latency" -> draw(canvas, sources, Across.SIZE, Quantity.MEAN);
                case "median" -> draw(canvas, sources, Across.SIZE, Quantity.MEDIAN);
                case "bandwidth" -> draw(canvas, sources, Across.SIZE, Quantity.BANDWIDTH);
                case "rate" -> draw(canvas, sources, Across.SIZE, Quantity.RATE);
                case "ranks" -> draw(canvas, sources, Across.RANKS, Quantity.MEAN, Quantity.BANDWIDTH);
                case "pairs" -> draw(canvas, sources, Across.PAIRS, Quantity.MEAN, Quantity.BANDWIDTH, Quantity.RATE);
                case "load" -> draw(canvas, sources, Across.LOAD, Quantity.MEDIAN, Quantity.P99);
                case "tail" -> drawTails(canvas, sources);
                default ->
                    sources.forEach(source -> source.matrix()
                            .ifPresent(
                                    matrix -> IntStream.range(0, matrix.series().size())
                                            .forEach(series -> SvgMatrix.draw(canvas, source, matrix, series))));
            }
        }
        if (canvas.isEmpty()) {
            throw new UsageException(
                    "there is nothing to draw: a curve needs sizes above 0, a tail the samples of a Linkgauge result,"
                            + " and ranks, pairs or load two or more of them");
        }
        return Document.of(canvas.finish());
    }

    private static void draw(SvgCanvas canvas, List<Source> sources, Across across, Quantity... quantities) {
        for (Chart chart : Stream.of(quantities)
                .flatMap(quantity -> Chart.of(sources, quantity, across).stream())
                .toList()) {
            // A logarithmic axis has no place for 0 bytes.
            List<Chart.Curve> curves = chart.curves().stream()
                    .map(curve -> new Chart.Curve(
                            curve.name(),
                            curve.marks().stream()
                                    .filter(mark -> across == Across.LOAD || mark.x() > 0)
                                    .toList(),
                            curve.cliffs()))
                    .filter(curve -> !curve.marks().isEmpty())
                    .toList();
            if (!curves.isEmpty()) {
                DoubleSummaryStatistics xs = xs(curves);
                canvas.chart(
                        across == Across.LOAD
                                ? SvgAxis.linear(across.title(), xs.getMax())
                                : SvgAxis.doubling(across, xs.getMin(), xs.getMax()),
                        chart.title(),
                        curves,
                        true);
            }
        }
    }

    /** The tail is that of each sweep's shortest message. */
    private static void drawTails(SvgCanvas canvas, List<Source> sources) {
        Map<String, List<Chart.Curve>> byTitle = new LinkedHashMap<>();
        for (Source source : sources) {
            for (List<Point> sweep : source.sweeps()) {
                Point point = sweep.get(0);
                PointKey key = point.key();
                point.percentiles()
                        .map(Distribution::of)
                        .ifPresent(samples -> byTitle.computeIfAbsent(
                                        Names.capital(key.info().timeName(key.operation())) + " (µs)",
                                        unused -> new ArrayList<>())
                                .add(new Chart.Curve(
                                        Chart.prefix(sources, source) + Titles.point(key),
                                        samples.tail().stream()
                                                .map(at -> new Chart.Mark(
                                                        at.get(0), at.get(1), null, null, point.disturbedBy()))
                                                .toList(),
                                        List.of())));
            }
        }
        byTitle.forEach(
                (title, curves) -> canvas.chart(SvgAxis.percentiles(xs(curves).getMax()), title, curves, false));
    }

    private static DoubleSummaryStatistics xs(List<Chart.Curve> curves) {
        return curves.stream()
                .flatMap(curve -> curve.marks().stream())
                .mapToDouble(Chart.Mark::x)
                .summaryStatistics();
    }
}
