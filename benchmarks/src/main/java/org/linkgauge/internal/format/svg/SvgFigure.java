package org.linkgauge.internal.format.svg;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.linkgauge.internal.common.Xml;
import org.linkgauge.internal.format.html.Distribution;
import org.linkgauge.internal.result.Entry;
import org.linkgauge.internal.result.Reading;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** Figures for a paper: plain SVG with real text, in colours and marks that also tell apart in grey. */
public final class SvgFigure {
    private static final List<String> COLOURS =
            List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000");
    private static final List<String> DASHES = List.of("none", "6 3", "2 2", "8 3 2 3");
    private static final int PANEL = 440;
    private static final int LEFT = 70;
    private static final int TOP = 14;
    private static final int WIDTH = 340;
    private static final int HEIGHT = 230;
    private static final int LEGEND = TOP + HEIGHT + 62;
    private static final int LINE = 17;

    /** What a panel shows. */
    public enum Kind {
        LATENCY,
        BANDWIDTH,
        TAIL
    }

    private record Mark(double x, double y, double low, double high) {}

    private final StringBuilder svg = new StringBuilder();
    private final List<String> legend = new ArrayList<>();
    private int panels;

    private SvgFigure() {}

    /** Puts the panels side by side. Empty if none has anything to show. */
    public static Optional<String> render(List<Source> sources, List<Kind> kinds) {
        SvgFigure figure = new SvgFigure();
        kinds.forEach(kind -> figure.addPanel(kind, curves(sources, kind)));
        return figure.panels == 0 ? Optional.empty() : Optional.of(figure.finish());
    }

    /** A logarithmic axis has no place for 0 bytes. The tail is that of each sweep's shortest message. */
    private static Map<String, List<Mark>> curves(List<Source> sources, Kind kind) {
        Map<String, List<Mark>> curves = new LinkedHashMap<>();
        for (Source source : sources) {
            String prefix = sources.size() > 1 ? source.name() + ": " : "";
            for (List<Entry> sweep : source.sweeps()) {
                Entry first = sweep.get(0);
                if (kind == Kind.TAIL) {
                    first.percentiles()
                            .ifPresent(samples -> curves.put(
                                    prefix + Titles.point(first.key()),
                                    Distribution.of(samples).tail().stream()
                                            .map(at -> new Mark(at.get(0), at.get(1), at.get(1), at.get(1)))
                                            .toList()));
                } else {
                    curves.put(
                            prefix + Titles.sweep(first.key()),
                            sweep.stream()
                                    .filter(entry -> entry.key().sizeBytes() > 0)
                                    .flatMap(entry -> mark(entry, kind).stream())
                                    .toList());
                }
            }
        }
        curves.values().removeIf(List::isEmpty);
        return curves;
    }

    private static Optional<Mark> mark(Entry entry, Kind kind) {
        Reading all = requireNonNull(entry.overall());
        boolean time = kind == Kind.LATENCY;
        double unit = time ? 1000 : 1;
        Double low = time ? all.latencyLowNs() : all.bandwidthLowMbS();
        Double high = time ? all.latencyHighNs() : all.bandwidthHighMbS();
        return Optional.ofNullable(time ? all.latencyMeanNs() : all.bandwidthMbS())
                .map(value -> new Mark(
                        (double) entry.key().sizeBytes(),
                        value / unit,
                        Objects.requireNonNullElse(low, value) / unit,
                        Objects.requireNonNullElse(high, value) / unit));
    }

    private void addPanel(Kind kind, Map<String, List<Mark>> curves) {
        if (curves.isEmpty()) {
            return;
        }
        List<Mark> marks = curves.values().stream().flatMap(List::stream).toList();
        DoubleSummaryStatistics xs = marks.stream().mapToDouble(Mark::x).summaryStatistics();
        DoubleSummaryStatistics ys = marks.stream().mapToDouble(Mark::y).summaryStatistics();
        SvgAxis x = kind == Kind.TAIL ? SvgAxis.percentiles(xs.getMax()) : SvgAxis.sizes(xs.getMin(), xs.getMax());
        String title = switch (kind) {
            case LATENCY -> "Mean one-way latency (µs)";
            case BANDWIDTH -> "Bandwidth (MB/s)";
            case TAIL -> "One-way latency (µs)";
        };
        SvgAxis y = SvgAxis.decimal(title, ys.getMin(), ys.getMax());
        add("<g transform='translate(%d %d)'>", panels++ * PANEL + LEFT, TOP);
        addAxes(x, y);
        curves.forEach((name, curve) -> addCurve(name, curve, x, y, kind != Kind.TAIL));
        add("</g>");
    }

    private void addAxes(SvgAxis x, SvgAxis y) {
        x.ticks().forEach((value, label) -> {
            double at = WIDTH * x.place(value);
            add("<path d='M%.1f 0V%d' stroke='#ddd'/>", at, HEIGHT);
            add("<text x='%.1f' y='%d' text-anchor='middle'>%s</text>", at, HEIGHT + 17, label);
        });
        y.ticks().forEach((value, label) -> {
            double at = HEIGHT * (1 - y.place(value));
            add("<path d='M0 %.1fH%d' stroke='#ddd'/>", at, WIDTH);
            add("<text x='-6' y='%.1f' text-anchor='end'>%s</text>", at + 4, label);
        });
        add("<rect width='%d' height='%d' fill='none' stroke='#000'/>", WIDTH, HEIGHT);
        add("<text x='%d' y='%d' text-anchor='middle'>%s</text>", WIDTH / 2, HEIGHT + 37, x.title());
        add("<text transform='translate(-55 %d) rotate(-90)' text-anchor='middle'>%s</text>", HEIGHT / 2, y.title());
    }

    private void addCurve(String name, List<Mark> curve, SvgAxis x, SvgAxis y, boolean dots) {
        if (!legend.contains(name)) {
            legend.add(name);
        }
        int index = legend.indexOf(name);
        Function<ToDoubleFunction<Mark>, List<String>> places = value -> curve.stream()
                .map(mark -> String.format(
                        Locale.ROOT,
                        "%.1f,%.1f",
                        WIDTH * x.place(mark.x()),
                        HEIGHT * (1 - y.place(value.applyAsDouble(mark)))))
                .collect(Collectors.toCollection(ArrayList::new));
        List<String> band = places.apply(Mark::low);
        Collections.reverse(band);
        band.addAll(places.apply(Mark::high));
        List<String> line = places.apply(Mark::y);
        add("<polygon points='%s' fill='%s' fill-opacity='0.15'/>", String.join(" ", band), colour(index));
        add("<polyline points='%s' %s/>", String.join(" ", line), stroke(index));
        if (dots) {
            line.forEach(at -> add("<circle transform='translate(%s)' r='2.2' fill='%s'/>", at, colour(index)));
        }
    }

    private String finish() {
        for (int index = 0; index < legend.size(); index++) {
            int y = LEGEND + index * LINE;
            add("<path d='M%d %dh28' %s/>", LEFT, y - 4, stroke(index));
            add("<text x='%d' y='%d'>%s</text>", LEFT + 34, y, Xml.text(legend.get(index)));
        }
        return String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
                font-family="Helvetica, Arial, sans-serif" font-size="12">
                <rect width="%1$d" height="%2$d" fill="#fff"/>
                %3$s</svg>
                """, panels * PANEL, LEGEND + legend.size() * LINE, svg);
    }

    private static String colour(int index) {
        return COLOURS.get(index % COLOURS.size());
    }

    private static String stroke(int index) {
        return "fill='none' stroke-width='1.6' stroke='" + colour(index) + "' stroke-dasharray='"
                + DASHES.get(index % DASHES.size()) + "'";
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of its own.
    private void add(String element, Object... values) {
        svg.append(String.format(Locale.ROOT, element, values)).append('\n');
    }
}
