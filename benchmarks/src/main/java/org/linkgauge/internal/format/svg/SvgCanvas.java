package org.linkgauge.internal.format.svg;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Xml;
import org.linkgauge.internal.format.chart.Chart;

/** Panels in rows, over one legend: plain SVG with real text. Each line has its own dashes and mark, so it reads in grey. */
final class SvgCanvas {
    private static final List<String> COLOURS =
            List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000");
    private static final List<String> DASHES = List.of("none", "6 3", "2 2", "8 3 2 3", "12 3");
    private static final List<String> MARKS = List.of(
            "M-2.6 0a2.6 2.6 0 1 0 5.2 0a2.6 2.6 0 1 0-5.2 0z",
            "M-2.4-2.4h4.8v4.8h-4.8z",
            "M0-3.2 3 2.2H-3z",
            "M0-3.4 3.4 0 0 3.4-3.4 0z",
            "M0 3.2 3-2.2H-3z",
            "M-1-3.2h2v2.2h2.2v2H1v2.2h-2V1h-2.2v-2H-1z");
    static final int WIDTH = 340;
    static final int HEIGHT = 230;
    private static final int PANEL = 450;
    private static final int ROW = 310;
    private static final int LEFT = 80;
    private static final int TOP = 14;
    private static final int LINE = 17;
    private static final int PER_ROW = 3;

    private final StringBuilder svg = new StringBuilder();
    private final List<String> legend = new ArrayList<>();
    private final Set<String> remarks = new LinkedHashSet<>();
    private int panels;

    boolean isEmpty() {
        return panels == 0;
    }

    /** Draws a panel, whose own origin is the top left corner of its frame. */
    void panel(Runnable content) {
        add("<g transform='translate(%d %d)'>", panels % PER_ROW * PANEL + LEFT, panels / PER_ROW * ROW + TOP);
        content.run();
        add("</g>");
        panels++;
    }

    void remark(String text) {
        remarks.add(text);
    }

    void chart(SvgAxis x, String title, List<Chart.Curve> curves, boolean everyMark) {
        DoubleSummaryStatistics ys = curves.stream()
                .flatMap(curve -> curve.marks().stream())
                .mapToDouble(Chart.Mark::y)
                .summaryStatistics();
        SvgAxis y = SvgAxis.decimal(title, ys.getMin(), ys.getMax());
        panel(() -> {
            axes(x, y);
            curves.forEach(curve -> curve(curve, x, y, everyMark));
        });
    }

    String finish() {
        int y = (panels + PER_ROW - 1) / PER_ROW * ROW;
        for (int index = 0; index < legend.size(); index++, y += LINE) {
            add("<path d='M%d %dh36' %s/>", LEFT, y - 4, stroke(index));
            mark(index, LEFT + 18 + "," + (y - 4), false);
            add("<text x='%d' y='%d'>%s</text>", LEFT + 42, y, Xml.text(legend.get(index)));
        }
        for (String remark : remarks) {
            add("<text x='%d' y='%d'>%s</text>", LEFT, y, Xml.text(remark));
            y += LINE;
        }
        int longest = Stream.concat(legend.stream(), remarks.stream())
                .mapToInt(String::length)
                .max()
                .orElse(0);
        return String.format(
                Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
                font-family="Helvetica, Arial, sans-serif" font-size="12">
                <rect width="%1$d" height="%2$d" fill="#fff"/>
                %3$s</svg>
                """, Math.max(Math.min(panels, PER_ROW) * PANEL, LEFT + 42 + 6 * longest), y, svg);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of its own.
    void add(String element, Object... values) {
        svg.append(String.format(Locale.ROOT, element, values)).append('\n');
    }

    private void axes(SvgAxis x, SvgAxis y) {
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
        add("<text transform='translate(-62 %d) rotate(-90)' text-anchor='middle'>%s</text>", HEIGHT / 2, y.title());
    }

    private void curve(Chart.Curve curve, SvgAxis x, SvgAxis y, boolean everyMark) {
        if (!legend.contains(curve.name())) {
            legend.add(curve.name());
        }
        int index = legend.indexOf(curve.name());
        Function<Function<Chart.Mark, @Nullable Double>, List<String>> places = value -> curve.marks().stream()
                .map(mark -> String.format(
                        Locale.ROOT,
                        "%.1f,%.1f",
                        WIDTH * x.place(mark.x()),
                        HEIGHT * (1 - y.place(Objects.requireNonNullElse(value.apply(mark), mark.y())))))
                .toList();
        List<String> line = places.apply(Chart.Mark::y);
        List<String> lows = places.apply(Chart.Mark::low);
        List<String> highs = places.apply(Chart.Mark::high);
        add("<polyline points='%s' %s/>", String.join(" ", line), stroke(index));
        for (int at = 0; at < line.size(); at += everyMark ? 1 : 5) {
            if (!lows.get(at).equals(highs.get(at))) {
                add("<path d='M%sL%s' stroke='%s'/>", lows.get(at), highs.get(at), colour(index));
                remark("Bars are 95% intervals over forks.");
            }
            mark(index, line.get(at), !curve.marks().get(at).disturbedBy().isEmpty());
        }
        for (long size : curve.cliffs()) {
            add(
                    "<path d='M%.1f 0V%d' stroke='%s' stroke-dasharray='1 3'/>",
                    WIDTH * x.place((double) size), HEIGHT, colour(index));
            remark("Dotted vertical lines are protocol cliffs.");
        }
    }

    private void mark(int index, String place, boolean hollow) {
        add(
                "<path transform='translate(%s)' d='%s' fill='%s' stroke='%s'/>",
                place, MARKS.get(index % MARKS.size()), hollow ? "#fff" : colour(index), colour(index));
        if (hollow) {
            remark("Disturbed: the figure of a hollow mark may not be the link's.");
        }
    }

    private static String colour(int index) {
        return COLOURS.get(index % COLOURS.size());
    }

    private static String stroke(int index) {
        return "fill='none' stroke-width='1.4' stroke='" + colour(index) + "' stroke-dasharray='"
                + DASHES.get(index % DASHES.size()) + "'";
    }
}
