package org.linkgauge.internal.format.svg;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.Document;
import org.linkgauge.internal.format.Export;
import org.linkgauge.internal.format.Exporter;
import org.linkgauge.internal.format.html.Distribution;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** Figures for a paper. Only sweeps whose figures mean the same share a panel. */
public final class SvgFigure implements Exporter {
    public static final List<String> FIGURES = List.of("latency", "bandwidth", "tail");

    @Override
    public Document export(Export request) {
        SvgCanvas canvas = new SvgCanvas();
        for (String figure : request.figures()) {
            boolean tail = figure.equals("tail");
            panels(request.swept(), figure)
                    .forEach((title, curves) -> canvas.addPanel(
                            xs -> tail ? SvgAxis.percentiles(xs.getMax()) : SvgAxis.sizes(xs.getMin(), xs.getMax()),
                            title,
                            curves,
                            !tail));
        }
        if (canvas.isEmpty()) {
            throw new UsageException(
                    "there is nothing to draw: a figure needs sizes above 0, and a tail needs the samples of a Linkgauge result");
        }
        return Document.of(canvas.finish());
    }

    /** The curves by their names, under the title of their axis. The tail is that of each sweep's shortest message. */
    private static Map<String, Map<String, List<SvgCanvas.Mark>>> panels(List<Source> sources, String figure) {
        Map<String, Map<String, List<SvgCanvas.Mark>>> panels = new LinkedHashMap<>();
        for (Source source : sources) {
            for (List<Point> sweep : source.sweeps()) {
                Point first = sweep.get(0);
                boolean tail = figure.equals("tail");
                // A logarithmic axis has no place for 0 bytes.
                List<SvgCanvas.Mark> curve = tail
                        ? tail(first)
                        : sweep.stream()
                                .filter(point -> point.key().sizeBytes() > 0)
                                .flatMap(point -> mark(point, figure).stream())
                                .toList();
                String name = (sources.size() > 1 ? source.name() + ": " : "")
                        + (tail ? Titles.point(first.key()) : Titles.sweep(first.key()))
                        + (tail && !first.disturbances().isEmpty() ? " (disturbed)" : "");
                if (!curve.isEmpty()) {
                    panels.computeIfAbsent(title(first.key(), figure), unused -> new LinkedHashMap<>())
                            .put(name, curve);
                }
            }
        }
        return panels;
    }

    private static String title(PointKey key, String figure) {
        String time = key.info().timeName(key.operation()) + " (µs)";
        return Names.capital(
                switch (figure) {
                    case "latency" -> "mean " + time;
                    case "bandwidth" -> key.info().bandwidthName() + " (MB/s)";
                    default -> time;
                });
    }

    private static List<SvgCanvas.Mark> tail(Point point) {
        return point.percentiles().stream()
                .flatMap(samples -> Distribution.of(samples).tail().stream())
                .map(at -> new SvgCanvas.Mark(at.get(0), at.get(1), at.get(1), at.get(1), false))
                .toList();
    }

    private static Optional<SvgCanvas.Mark> mark(Point point, String figure) {
        Figures all = point.measured();
        boolean time = figure.equals("latency");
        double unit = time ? 1000 : 1;
        Double low = time ? all.latencyLowNs() : all.bandwidthLowMbS();
        Double high = time ? all.latencyHighNs() : all.bandwidthHighMbS();
        return Optional.ofNullable(time ? all.latencyMeanNs() : all.bandwidthMbS())
                .map(value -> new SvgCanvas.Mark(
                        (double) point.key().sizeBytes(),
                        value / unit,
                        Objects.requireNonNullElse(low, value) / unit,
                        Objects.requireNonNullElse(high, value) / unit,
                        !point.disturbances().isEmpty()));
    }
}
