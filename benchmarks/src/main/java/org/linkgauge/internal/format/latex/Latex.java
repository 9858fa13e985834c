package org.linkgauge.internal.format.latex;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.Document;
import org.linkgauge.internal.format.Export;
import org.linkgauge.internal.format.Exporter;
import org.linkgauge.internal.format.chart.Across;
import org.linkgauge.internal.format.chart.Chart;
import org.linkgauge.internal.format.chart.Quantity;
import org.linkgauge.internal.format.chart.Tiles;
import org.linkgauge.internal.format.text.TextTable;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** Tables for a paper: each sweep, like sweeps side by side, the scaling over ranks and pairs, and each matrix. */
public final class Latex implements Exporter {
    private static final int MOST_TILES = 12;
    private static final int MOST_SIDE_BY_SIDE = 6;
    private static final String MEGABYTE = " MB is 10^6 bytes.";

    @Override
    public Document export(Export request) {
        List<Source> sources = request.sources();
        List<String> tables = new ArrayList<>();
        for (Source source : sources) {
            source.sweeps().forEach(sweep -> tables.add(sweep(source, sweep)));
            source.matrix()
                    .ifPresent(matrix -> IntStream.range(0, matrix.series().size())
                            .forEach(series -> tables.add(matrix(source, matrix, series))));
        }
        for (Across across : List.of(Across.SIZE, Across.RANKS, Across.PAIRS)) {
            List<Quantity> quantities = across == Across.RANKS
                    ? List.of(Quantity.MEAN, Quantity.BANDWIDTH)
                    : List.of(Quantity.MEAN, Quantity.MEDIAN, Quantity.BANDWIDTH, Quantity.RATE);
            quantities.stream()
                    .flatMap(quantity -> Chart.of(sources, quantity, across).stream())
                    .filter(chart -> across != Across.SIZE || chart.curves().size() > 1)
                    .forEach(chart -> tables.addAll(sideBySide(chart)));
        }
        if (tables.isEmpty()) {
            throw new UsageException("no point was measured; --format csv says why");
        }
        // LaTeX holds only so many tables that it has not placed yet.
        return Document.of(IntStream.range(0, tables.size())
                .mapToObj(at -> (at % 12 == 11 ? "\\clearpage\n" : "") + tables.get(at))
                .collect(Collectors.joining("", "% Needs \\usepackage{booktabs}\n", "")));
    }

    private static String sweep(Source source, List<Point> sweep) {
        LatexTable table = new LatexTable(
                List.of("Size", "Mean (µs)", "95% CI", "Median (µs)", "95% CI", "p99 (µs)", "MB/s", "Messages/s"));
        for (Point point : sweep) {
            table.add(List.of(
                    Sizes.format(point.key().sizeBytes())
                            + (point.disturbances().isEmpty() ? "" : LatexTable.MARK),
                    TextTable.number(Quantity.MEAN.of(point, 0)),
                    TextTable.interval(Quantity.MEAN.of(point, -1), Quantity.MEAN.of(point, 1)),
                    TextTable.number(Quantity.MEDIAN.of(point, 0)),
                    TextTable.interval(Quantity.MEDIAN.of(point, -1), Quantity.MEDIAN.of(point, 1)),
                    TextTable.number(Quantity.P99.of(point, 0)),
                    TextTable.number(Quantity.BANDWIDTH.of(point, 0)),
                    TextTable.number(Quantity.RATE.of(point, 0))));
        }
        PointKey key = sweep.get(0).key();
        return table.render(source.name() + ": " + Titles.sweep(key) + ". " + Titles.units(key) + MEGABYTE);
    }

    /** A column for each curve. The words that all their names share go into the caption. */
    private static List<String> sideBySide(Chart chart) {
        List<String> tables = new ArrayList<>();
        for (int first = 0; first < chart.curves().size(); first += MOST_SIDE_BY_SIDE) {
            List<Chart.Curve> curves =
                    chart.curves().subList(first, Math.min(chart.curves().size(), first + MOST_SIDE_BY_SIDE));
            List<String> shared = new ArrayList<>(curves.size() > 1 ? words(curves.get(0)) : List.of());
            curves.forEach(curve -> shared.retainAll(words(curve)));
            boolean intervals = curves.size() <= MOST_SIDE_BY_SIDE / 2;
            List<String> headings = new ArrayList<>(List.of(chart.across().title()));
            for (Chart.Curve curve : curves) {
                String own = words(curve).stream()
                        .filter(word -> !shared.contains(word))
                        .collect(Collectors.joining(" "));
                headings.addAll(List.of(own.isEmpty() ? curve.name() : own, "95% CI"));
            }
            LatexTable table = new LatexTable(headings);
            curves.stream()
                    .flatMap(curve -> curve.marks().stream())
                    .map(Chart.Mark::x)
                    .distinct()
                    .sorted()
                    .forEach(x -> {
                        List<String> cells = new ArrayList<>(List.of(
                                chart.across() == Across.SIZE
                                        ? Sizes.format(x.longValue())
                                        : Long.toString(x.longValue())));
                        curves.forEach(curve -> cells.addAll(curve.marks().stream()
                                .filter(mark -> mark.x() == x)
                                .findFirst()
                                .map(mark -> List.of(
                                        TextTable.number(mark.y())
                                                + (mark.disturbedBy().isEmpty() ? "" : LatexTable.MARK),
                                        intervals ? TextTable.interval(mark.low(), mark.high()) : LatexTable.NONE))
                                .orElse(List.of(LatexTable.NONE, LatexTable.NONE))));
                        table.add(cells);
                    });
            tables.add(table.render(chart.title() + (shared.isEmpty() ? "" : " of " + String.join(" ", shared)) + "."
                    + (chart.quantity() == Quantity.BANDWIDTH ? MEGABYTE : "")));
        }
        return tables;
    }

    private static List<String> words(Chart.Curve curve) {
        return List.of(curve.name().split(" ", -1));
    }

    private static String matrix(Source source, Matrix matrix, int index) {
        Series series = matrix.series().get(index);
        Tiles tiles = Tiles.of(matrix, index, source.pairs(), MOST_TILES);
        List<String> labels = IntStream.range(0, tiles.worstNs().length)
                .mapToObj(tile -> tiles.label(matrix, tile))
                .toList();
        LatexTable table =
                new LatexTable(Stream.concat(Stream.of(""), labels.stream()).toList());
        for (int row = 0; row < labels.size(); row++) {
            table.add(Stream.concat(
                            Stream.of(labels.get(row)),
                            Arrays.stream(tiles.worstNs()[row])
                                    .mapToObj(ns -> ns == 0
                                            ? LatexTable.NONE
                                            : Double.isInfinite(ns) ? "failed" : TextTable.number(series.value(ns))))
                    .toList());
        }
        return table.render(source.name() + ": " + series.figureName(source.ours()) + " (" + series.unit() + ") of "
                + Titles.point(series.key()) + ". Rows start, and columns answer." + tiles.remarks()
                + (series.measuresLatency() ? "" : MEGABYTE));
    }
}
