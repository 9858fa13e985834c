package org.linkgauge.internal.format.svg;

import java.util.Locale;
import java.util.Optional;
import org.linkgauge.internal.common.Xml;
import org.linkgauge.internal.format.chart.Tiles;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** One series of a matrix as a panel of grey tiles, darker where a pair is slower. */
final class SvgMatrix {
    private static final int MOST_TILES = 64;
    private static final int MOST_LABELS = 16;

    /** The shades span at least this factor, or a healthy matrix would show its noise as faults. */
    private static final double LEAST_SPAN = 1.5;

    private SvgMatrix() {}

    static void draw(SvgCanvas canvas, Source source, Matrix matrix, int index) {
        Series series = matrix.series().get(index);
        Tiles tiles = Tiles.of(matrix, index, source.pairs(), MOST_TILES);
        int count = tiles.worstNs().length;
        int size = SvgCanvas.HEIGHT;
        double side = (double) size / count;
        double bestNs = tiles.times().count() == 0 ? 1 : tiles.times().at(0);
        double span = Math.max(
                LEAST_SPAN, tiles.times().count() == 0 ? 1 : tiles.times().at(100) / bestNs);
        canvas.panel(() -> {
            for (int row = 0; row < count; row++) {
                for (int column = 0; column < count; column++) {
                    double ns = tiles.worstNs()[row][column];
                    if (Double.isInfinite(ns)) {
                        canvas.add(
                                "<path d='M%.2f %.2fl%3$.2f %3$.2fm0 -%3$.2fl-%3$.2f %3$.2f' stroke='#000'/>",
                                column * side, row * side, side);
                    } else if (ns > 0) {
                        canvas.add(
                                "<rect x='%.2f' y='%.2f' width='%3$.2f' height='%3$.2f' fill='%4$s'/>",
                                column * side, row * side, side, grey(Math.log(ns / bestNs) / Math.log(span)));
                    }
                }
            }
            for (int tile = 0; tile < count; tile += (count + MOST_LABELS - 1) / MOST_LABELS) {
                String label = Xml.text(tiles.label(matrix, tile));
                canvas.add(
                        "<text x='-4' y='%.1f' font-size='10' text-anchor='end'>%s</text>",
                        (tile + 0.5) * side + 3, label);
                canvas.add(
                        "<text transform='translate(%.1f %d) rotate(-45)' font-size='10' text-anchor='end'>%s</text>",
                        (tile + 0.5) * side + 3, size + 10, label);
            }
            canvas.add("<rect width='%1$d' height='%1$d' fill='none' stroke='#000'/>", size);
            for (int shade = 0; shade <= 4; shade++) {
                canvas.add(
                        "<rect x='%d' y='%d' width='14' height='14' fill='%s' stroke='#000' stroke-width='.5'/>",
                        size + 12, 18 * shade, grey(shade / 4.0));
                canvas.add(
                        "<text x='%d' y='%d'>%s</text>",
                        size + 31,
                        18 * shade + 11,
                        series.figure(bestNs * Math.pow(span, shade / 4.0)).replace("us", "µs"));
            }
            canvas.add(
                    "<text y='-3' font-size='11'>%s</text>",
                    Xml.text(Titles.point(series.key()) + ": " + series.figureName(source.ours())));
        });
        canvas.remark("Rows start, and columns answer. A cross is a failed pair, and white was not measured.");
        Optional.of(tiles.remarks())
                .filter(text -> !text.isEmpty())
                .ifPresent(text -> canvas.remark(series.name() + ":" + text));
    }

    private static String grey(double darkness) {
        return "#"
                + String.format(Locale.ROOT, "%02x", Math.round(230 - 200 * Math.max(0, Math.min(1, darkness))))
                        .repeat(3);
    }
}
