package org.linkgauge.internal.format.svg;

import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.linkgauge.internal.common.Xml;

/** Panels of curves side by side, over one legend: plain SVG with real text, which also reads in grey. */
final class SvgCanvas {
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

    /** A figure with its interval. {@code disturbed} ones are drawn hollow. */
    record Mark(double x, double y, double low, double high, boolean disturbed) {}

    private final StringBuilder svg = new StringBuilder();
    private final List<String> legend = new ArrayList<>();
    private int panels;
    private boolean anyDisturbed;

    boolean isEmpty() {
        return panels == 0;
    }

    void addPanel(
            Function<DoubleSummaryStatistics, SvgAxis> across,
            String title,
            Map<String, List<Mark>> curves,
            boolean dots) {
        List<Mark> marks = curves.values().stream().flatMap(List::stream).toList();
        DoubleSummaryStatistics ys = marks.stream().mapToDouble(Mark::y).summaryStatistics();
        SvgAxis x = across.apply(marks.stream().mapToDouble(Mark::x).summaryStatistics());
        SvgAxis y = SvgAxis.decimal(title, ys.getMin(), ys.getMax());
        add("<g transform='translate(%d %d)'>", panels++ * PANEL + LEFT, TOP);
        addAxes(x, y);
        curves.forEach((name, curve) -> addCurve(name, curve, x, y, dots));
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
        for (int at = 0; dots && at < curve.size(); at++) {
            boolean hollow = curve.get(at).disturbed();
            anyDisturbed |= hollow;
            add(
                    "<circle transform='translate(%s)' r='%s' fill='%s' stroke='%s'/>",
                    line.get(at), hollow ? "3.5" : "1.8", hollow ? "#fff" : colour(index), colour(index));
        }
    }

    String finish() {
        for (int index = 0; index < legend.size(); index++) {
            int y = LEGEND + index * LINE;
            add("<path d='M%d %dh28' %s/>", LEFT, y - 4, stroke(index));
            add("<text x='%d' y='%d'>%s</text>", LEFT + 34, y, Xml.text(legend.get(index)));
        }
        int bottom = LEGEND + legend.size() * LINE;
        if (anyDisturbed) {
            add("<circle cx='%d' cy='%d' r='3.5' fill='#fff' stroke='#000'/>", LEFT + 14, bottom - 4);
            add("<text x='%d' y='%d'>Disturbed: the figure may not be the link's</text>", LEFT + 34, bottom);
            bottom += LINE;
        }
        return String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
                font-family="Helvetica, Arial, sans-serif" font-size="12">
                <rect width="%1$d" height="%2$d" fill="#fff"/>
                %3$s</svg>
                """, panels * PANEL, bottom, svg);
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
