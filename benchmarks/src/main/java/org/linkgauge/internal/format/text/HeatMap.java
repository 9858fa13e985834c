package org.linkgauge.internal.format.text;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.linkgauge.internal.format.chart.Tiles;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Quantiles;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Series;

/** One series of a matrix for a terminal. Where a mark stands for several pairs it shows the worst, so none can hide. */
public final class HeatMap {
    private static final int MOST_MARKS = 64;
    private static final int WIDE_MARKS = 32;
    private static final List<Shade> SHADES = List.of(
            new Shade(1.1, '.', 32),
            new Shade(1.25, ':', 36),
            new Shade(1.5, '+', 33),
            new Shade(2, '*', 35),
            new Shade(Double.MAX_VALUE, '#', 31),
            new Shade(Double.POSITIVE_INFINITY, 'X', 41));

    /** A mark and its ANSI colour, for times up to a multiple of the median. */
    private record Shade(double upTo, char mark, int colour) {}

    private HeatMap() {}

    public static String render(Matrix matrix, int index, Pairs pairs, boolean colour) {
        Series series = matrix.series().get(index);
        Tiles tiles = Tiles.of(matrix, index, pairs, MOST_MARKS);
        int perMark = tiles.ranksPerTile();
        int marks = tiles.worstNs().length;
        Quantiles times = tiles.times();
        double medianNs = times.count() == 0 ? 1 : times.at(50);
        int width = marks > WIDE_MARKS ? 1 : 2;
        List<String> labels = IntStream.range(0, marks)
                .mapToObj(mark -> mark * perMark + " "
                        + matrix.ranks().get(mark * perMark).host())
                .toList();
        String margin = "%-" + labels.stream().mapToInt(String::length).max().orElseThrow() + "s  ";
        StringBuilder text = new StringBuilder(heading(series, times));
        if (matrix.soak() != null) {
            text.append("These are the figures of the last pass.\n");
        }
        if (tiles.preempted() > 0) {
            text.append(tiles.preempted() + " of them were disturbed: other work kept a rank from its core.\n");
        }
        text.append(String.format(Locale.ROOT, margin, ""))
                .append(ruler(marks, perMark, width))
                .append('\n');
        for (int row = 0; row < marks; row++) {
            String line = Arrays.stream(tiles.worstNs()[row])
                    .mapToObj(timeNs -> mark(timeNs / medianNs, colour) + " ".repeat(width - 1))
                    .collect(Collectors.joining());
            text.append((String.format(Locale.ROOT, margin, labels.get(row)) + line).stripTrailing())
                    .append('\n');
        }
        return text
                + "Rows start, columns answer. Slowdown against the median:  . under 10%   : under 25%   + under 50%   * under 100%   # more   X failed\n"
                + (perMark > 1 ? "A mark is the worst of " + perMark + " x " + perMark + " ranks.\n" : "");
    }

    private static String heading(Series series, Quantiles times) {
        Route route = series.route();
        String title = series.key().transport() + " " + series.name()
                + (series.key().window() > 1 ? ", window " + series.key().window() : "")
                + (route.library() == null ? "" : ", carried by " + route.library())
                + (route.protocol() == null ? "" : " over " + route.protocol()) + "\n";
        if (times.count() == 0) {
            return title + "No pair was measured.\n";
        }
        return title + times.count() + " directed pairs: best "
                + series.figure(times.at(0)) + ", median "
                + series.figure(times.at(50)) + ", worst "
                + series.figure(times.at(100))
                + (series.measuresLatency() ? ", one way.\n" : ". MB is 10^6 bytes.\n");
    }

    private static String ruler(int marks, int perMark, int width) {
        int every = marks <= 10 ? 1 : 8 / width;
        return IntStream.iterate(0, mark -> mark < marks, mark -> mark + every)
                .mapToObj(mark -> String.format(Locale.ROOT, "%-" + every * width + "d", mark * perMark))
                .collect(Collectors.joining())
                .stripTrailing();
    }

    private static String mark(double ratio, boolean colour) {
        if (ratio == 0) {
            return " ";
        }
        Shade shade =
                SHADES.stream().filter(one -> ratio <= one.upTo()).findFirst().orElseThrow();
        return colour ? "\033[" + shade.colour() + "m" + shade.mark() + "\033[0m" : String.valueOf(shade.mark());
    }
}
