package org.linkgauge.internal.format.latex;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.format.Document;
import org.linkgauge.internal.format.Export;
import org.linkgauge.internal.format.Exporter;
import org.linkgauge.internal.format.text.TextTable;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** A table for each sweep, for a document that loads {@code booktabs}. A column without any figure is left out. */
public final class Latex implements Exporter {
    private static final Map<String, String> COMMANDS = Map.of(
            "\\", "\\textbackslash{}",
            "~", "\\textasciitilde{}",
            "^", "\\textasciicircum{}",
            "<", "\\textless{}",
            ">", "\\textgreater{}",
            "|", "\\textbar{}",
            "-", "-{}");
    private static final Pattern SPECIAL = Pattern.compile("[\\\\~^<>|#$%&_{}]|-(?=-)");

    private static final String MARK = "$^\\dagger$";

    private record Column(String heading, Function<Figures, String> cell) {}

    private static final List<Column> COLUMNS = List.of(
            new Column("Mean ($\\mu$s)", all -> TextTable.micros(all.latencyMeanNs())),
            new Column(
                    "95\\% CI ($\\mu$s)",
                    all -> all.latencyLowNs() == null
                            ? "-"
                            : TextTable.micros(all.latencyLowNs()) + "--" + TextTable.micros(all.latencyHighNs())),
            new Column("p50 ($\\mu$s)", all -> TextTable.micros(all.latencyP50Ns())),
            new Column("p99 ($\\mu$s)", all -> TextTable.micros(all.latencyP99Ns())),
            new Column("MB/s", all -> TextTable.number(all.bandwidthMbS())));

    @Override
    public Document export(Export request) {
        StringBuilder text = new StringBuilder("% Needs \\usepackage{booktabs}\n");
        request.swept().forEach(source -> source.sweeps().forEach(sweep -> add(text, source, sweep)));
        return Document.of(text.toString());
    }

    private static void add(StringBuilder text, Source source, List<Point> sweep) {
        List<Column> columns = COLUMNS.stream()
                .filter(column ->
                        sweep.stream().anyMatch(point -> !cell(column, point).equals("--")))
                .toList();
        PointKey key = sweep.get(0).key();
        text.append("\\begin{table}\n  \\centering\n  \\caption{" + escaped(source.name() + ": " + Titles.sweep(key))
                + ". " + Titles.units(key) + " MB is $10^6$ bytes." + disturbances(sweep) + "}\n");
        text.append("  \\begin{tabular}{" + "r".repeat(columns.size() + 1) + "}\n    \\toprule\n");
        text.append(row("Size", columns.stream().map(Column::heading))).append("    \\midrule\n");
        for (Point point : sweep) {
            String size = Sizes.format(point.key().sizeBytes()).replace(" ", "\\,")
                    + (point.disturbances().isEmpty() ? "" : MARK);
            text.append(row(size, columns.stream().map(column -> cell(column, point))));
        }
        text.append("    \\bottomrule\n  \\end{tabular}\n\\end{table}\n");
    }

    private static String disturbances(List<Point> sweep) {
        String causes = Point.disturbedBy(sweep);
        return causes.isEmpty() ? "" : " " + MARK + "Disturbed (" + causes + "), so the figures may not be the link's.";
    }

    private static String cell(Column column, Point point) {
        String cell = column.cell().apply(point.measured());
        return cell.equals("-") ? "--" : cell;
    }

    private static String row(String first, Stream<String> others) {
        return Stream.concat(Stream.of(first), others).collect(Collectors.joining(" & ", "    ", " \\\\\n"));
    }

    private static String escaped(String text) {
        return SPECIAL.matcher(Names.oneLine(text))
                .replaceAll(
                        match -> Matcher.quoteReplacement(COMMANDS.getOrDefault(match.group(), "\\" + match.group())));
    }
}
