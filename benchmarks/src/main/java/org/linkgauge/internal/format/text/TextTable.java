package org.linkgauge.internal.format.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Figures;

/** Aligned columns for a terminal. */
public final class TextTable {
    private final int firstTextColumn;
    private final List<List<String>> rows = new ArrayList<>();

    /** Columns before {@code firstTextColumn} hold numbers and are aligned right; the others are aligned left. */
    public TextTable(int firstTextColumn, String... headings) {
        this.firstTextColumn = firstTextColumn;
        add(headings);
    }

    public void add(String... cells) {
        rows.add(List.of(cells));
    }

    public String render() {
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .toArray();
        StringBuilder text = new StringBuilder();
        for (List<String> row : rows) {
            List<String> cells = new ArrayList<>();
            for (int column = 0; column < widths.length; column++) {
                String cell = row.get(column);
                String padding = " ".repeat(widths[column] - cell.length());
                cells.add(column < firstTextColumn ? padding + cell : cell + padding);
            }
            text.append(String.join("  ", cells).stripTrailing()).append('\n');
        }
        return text.toString();
    }

    /** Prints a figure with four significant digits, or three if it is below 1, or a dash for none. */
    public static String number(@Nullable Double value) {
        if (value == null) {
            return "-";
        }
        int magnitude = value > 0 ? (int) Math.floor(Math.log10(value)) : 0;
        int decimals = Math.max(0, (magnitude < 0 ? 2 : 3) - magnitude);
        return String.format(Locale.ROOT, "%." + decimals + "f", value);
    }

    public static String interval(@Nullable Double low, @Nullable Double high) {
        return low == null ? "-" : number(low) + " to " + number(high);
    }

    /** The two ends of the mean's interval, in microseconds. */
    public static String interval(Figures figures) {
        return figures.latencyLowNs() == null
                ? "-"
                : micros(figures.latencyLowNs()) + " to " + micros(figures.latencyHighNs());
    }

    /** The means of the fastest and the slowest rank or pair, in microseconds. */
    public static String ranks(Figures figures) {
        return figures.fastestRankNs() == null
                ? "-"
                : micros(figures.fastestRankNs()) + " to " + micros(figures.slowestRankNs());
    }

    public static String micros(@Nullable Double nanos) {
        return number(nanos == null ? null : nanos / 1000);
    }
}
