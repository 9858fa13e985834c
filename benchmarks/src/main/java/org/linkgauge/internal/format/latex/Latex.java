package org.linkgauge.internal.format.latex;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.format.osu.OsuText;
import org.linkgauge.internal.format.text.TextTable;
import org.linkgauge.internal.result.Entry;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Reading;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** A table for each sweep, for a document that loads {@code booktabs}. A column without any figure is left out. */
public final class Latex {
    private static final Map<String, String> COMMANDS = Map.of(
            "\\", "\\textbackslash{}",
            "~", "\\textasciitilde{}",
            "^", "\\textasciicircum{}",
            "<", "\\textless{}",
            ">", "\\textgreater{}",
            "|", "\\textbar{}",
            "-", "-{}");
    private static final Pattern SPECIAL = Pattern.compile("[\\\\~^<>|#$%&_{}]|-(?=-)");

    private static final Set<String> PAIRWISE = Set.of("pingpong", "unidirectional", "bidirectional", "loaded");

    private record Column(String heading, Function<Reading, String> cell) {}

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

    private Latex() {}

    public static String render(List<Source> sources) {
        StringBuilder text = new StringBuilder("% Needs \\usepackage{booktabs}\n");
        sources.forEach(source -> source.sweeps().forEach(sweep -> add(text, source, sweep)));
        return text.toString();
    }

    private static void add(StringBuilder text, Source source, List<Entry> sweep) {
        List<Column> columns = COLUMNS.stream()
                .filter(column ->
                        sweep.stream().anyMatch(entry -> !cell(column, entry).equals("--")))
                .toList();
        PointKey key = sweep.get(0).key();
        text.append("\\begin{table}\n  \\centering\n  \\caption{" + escaped(source.name() + ": " + Titles.sweep(key))
                + ". " + times(key) + "; MB is $10^6$ bytes.}\n");
        text.append("  \\begin{tabular}{" + "r".repeat(columns.size() + 1) + "}\n    \\toprule\n");
        text.append(row("Size", columns.stream().map(Column::heading))).append("    \\midrule\n");
        for (Entry entry : sweep) {
            String size = Sizes.format(entry.key().sizeBytes()).replace(" ", "\\,");
            text.append(row(size, columns.stream().map(column -> cell(column, entry))));
        }
        text.append("    \\bottomrule\n  \\end{tabular}\n\\end{table}\n");
    }

    private static String times(PointKey key) {
        if (key.operation().equals("read") || !PAIRWISE.contains(key.pattern())) {
            return "Times are of a whole operation";
        }
        return key.window() > 1
                ? "Times are per message, and percentiles are of the means of windows of " + key.window()
                : "Times are one-way";
    }

    private static String cell(Column column, Entry entry) {
        String cell = column.cell().apply(requireNonNull(entry.overall()));
        return cell.equals("-") ? "--" : cell;
    }

    private static String row(String first, Stream<String> others) {
        return Stream.concat(Stream.of(first), others).collect(Collectors.joining(" & ", "    ", " \\\\\n"));
    }

    private static String escaped(String text) {
        return SPECIAL.matcher(OsuText.line(text))
                .replaceAll(
                        match -> Matcher.quoteReplacement(COMMANDS.getOrDefault(match.group(), "\\" + match.group())));
    }
}
