package org.linkgauge.internal.format.csv;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Entry;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.Pace;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Reading;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Scale;
import org.linkgauge.internal.result.Source;

/** Any results as one table, in the columns of {@code summary.csv}. The {@code label} tells the results apart. */
public final class TidyCsv {
    private TidyCsv() {}

    /** With {@code perFork}, each fork has a row, and the column {@code fork} stands for {@code forks}. */
    public static String render(List<Source> sources, boolean perFork) {
        List<Map<String, String>> rows = new ArrayList<>();
        for (Source source : sources) {
            Result result = source.result();
            String label = result != null && sources.size() == 1 ? result.label() : source.name();
            for (Entry entry : source.entries()) {
                if (!perFork) {
                    rows.add(row(label, entry));
                } else if (entry.forks().isEmpty()) {
                    rows.add(ofFork(row(label, entry), null));
                } else {
                    IntStream.range(0, entry.forks().size()).forEach(index -> rows.add(forkRow(label, entry, index)));
                }
            }
        }
        return SummaryCsv.table(rows);
    }

    private static Map<String, String> row(String label, Entry entry) {
        Point point = entry.point();
        if (point != null) {
            return SummaryCsv.row(label, point);
        }
        Map<String, String> row = SummaryCsv.row(
                label,
                new Point(
                        entry.key(),
                        entry.status(),
                        entry.reason(),
                        Route.UNKNOWN,
                        new Scale(1, 1),
                        null,
                        List.of(),
                        List.of()));
        SummaryCsv.addFields(row, Figures.class, entry.overall());
        row.put(
                "forks",
                entry.forks().isEmpty() ? "" : Integer.toString(entry.forks().size()));
        return row;
    }

    private static Map<String, String> forkRow(String label, Entry entry, int index) {
        Reading reading = entry.forks().get(index);
        Point point = entry.point();
        Map<String, String> row;
        if (point == null) {
            row = row(label, entry);
            SummaryCsv.addFields(row, Figures.class, reading);
        } else {
            Fork fork = point.forks().get(index);
            row = SummaryCsv.row(
                    label,
                    new Point(
                            point.key(),
                            point.status(),
                            null,
                            fork.route(),
                            point.scale(),
                            fork.figures(),
                            fork.disturbances(),
                            List.of(fork)));
        }
        return ofFork(row, reading);
    }

    private static Map<String, String> ofFork(Map<String, String> row, @Nullable Reading fork) {
        String number = fork == null ? "" : Integer.toString(fork.fork());
        Map<String, String> renamed = new LinkedHashMap<>();
        row.forEach((column, cell) -> {
            boolean count = column.equals("forks");
            renamed.put(count ? "fork" : column, count ? number : cell);
        });
        addPace(renamed, "before_", fork == null ? null : fork.paceBefore());
        addPace(renamed, "after_", fork == null ? null : fork.paceAfter());
        return renamed;
    }

    private static void addPace(Map<String, String> row, String prefix, @Nullable Pace pace) {
        Map<String, String> cells = new LinkedHashMap<>();
        SummaryCsv.addFields(cells, Pace.class, pace);
        cells.forEach((column, cell) -> row.put(prefix + column, cell));
    }
}
