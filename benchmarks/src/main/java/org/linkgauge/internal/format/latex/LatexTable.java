package org.linkgauge.internal.format.latex;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.linkgauge.internal.common.Names;

/** One {@code booktabs} table. Cells are text, except for the marks of this class. A column without any figure is left out. */
final class LatexTable {
    static final String NONE = "-";

    /** After a disturbed figure. */
    static final String MARK = "\u2020";

    private static final Map<String, String> COMMANDS = Map.of(
            "\\",
            "\\textbackslash{}",
            "~",
            "\\textasciitilde{}",
            "^",
            "\\textasciicircum{}",
            "<",
            "\\textless{}",
            ">",
            "\\textgreater{}",
            "|",
            "\\textbar{}",
            "-",
            "-{}",
            "[",
            "{[}",
            "µ",
            "$\\mu$",
            MARK,
            "$^\\dagger$");
    private static final Pattern SPECIAL = Pattern.compile("[\\\\~^<>|#$%&_{}\\[µ\u2020]|-(?=-)");

    /** Above this many columns, a table is set smaller to fit the page. */
    private static final int MOST_WIDE_COLUMNS = 6;

    private final List<String> headings;
    private final List<List<String>> rows = new ArrayList<>();

    LatexTable(List<String> headings) {
        this.headings = headings;
    }

    void add(List<String> cells) {
        rows.add(cells);
    }

    String render(String caption) {
        int[] shown = IntStream.range(0, headings.size())
                .filter(column -> column == 0
                        || rows.stream().anyMatch(row -> !row.get(column).equals(NONE)))
                .toArray();
        boolean marked = rows.stream().flatMap(List::stream).anyMatch(cell -> cell.endsWith(MARK));
        StringBuilder text = new StringBuilder("\\begin{table}\n  \\centering\n");
        text.append("  \\caption{"
                + escaped(caption + (marked ? " " + MARK + "Disturbed, so the figure may not be the link's." : ""))
                        .replace("10\\textasciicircum{}6", "$10^6$")
                + "}\n");
        text.append(shown.length > MOST_WIDE_COLUMNS ? "  \\scriptsize\\setlength{\\tabcolsep}{3pt}\n" : "");
        text.append("  \\begin{tabular}{" + "r".repeat(shown.length) + "}\n    \\toprule\n" + row(headings, shown)
                + "    \\midrule\n");
        rows.forEach(cells -> text.append(row(cells, shown)));
        return text + "    \\bottomrule\n  \\end{tabular}\n\\end{table}\n";
    }

    private static String row(List<String> cells, int[] shown) {
        return Arrays.stream(shown)
                .mapToObj(cells::get)
                .map(LatexTable::cell)
                .collect(Collectors.joining(" & ", "    ", " \\\\\n"));
    }

    private static String cell(String text) {
        return text.equals(NONE)
                ? "--"
                : escaped(text)
                        .replaceAll("(?<=\\d) to (?=\\d)", "--")
                        .replaceAll("(?<=\\d) (?=[KMGT]?i?B)", "\\\\,")
                        .replaceFirst("^\\*", "{}*");
    }

    private static String escaped(String text) {
        return SPECIAL.matcher(Names.oneLine(text))
                .replaceAll(
                        match -> Matcher.quoteReplacement(COMMANDS.getOrDefault(match.group(), "\\" + match.group())));
    }
}
