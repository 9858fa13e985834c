package org.linkgauge.internal.format.html;

import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.analysis.compare.Comparison;
import org.linkgauge.internal.analysis.compare.Verdict;
import org.linkgauge.internal.analysis.trend.History;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.format.chart.Chart;
import org.linkgauge.internal.format.text.ComparisonSections;
import org.linkgauge.internal.format.text.Section;
import org.linkgauge.internal.format.text.TextTable;
import org.linkgauge.internal.format.text.VerdictText;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/**
 * What the page opens with: the verdicts, the figures that sum the results up, and the findings.
 *
 * @param remarks the worst first
 */
record Answer(List<Banner> banners, List<Section> tables, List<Remark> remarks) {
    private static final int MOST_CHANGES = 20;
    private static final int FEW_RUNS = 5;

    /** How much something matters. */
    enum Level {
        BAD,
        WARNING,
        NOTE,
        GOOD;

        @JsonValue
        @Override
        public String toString() {
            return Names.of(this);
        }
    }

    record Banner(Level level, String word, String text) {}

    record Remark(Level level, String text) {}

    /** With a history, only the first source, which is the newest, is judged. */
    static Answer of(List<Source> sources, List<Comparison> comparisons, @Nullable History history) {
        List<Banner> banners = new ArrayList<>();
        List<Section> tables = new ArrayList<>();
        List<Remark> remarks = new ArrayList<>();
        List<Source> judged = history == null ? sources : sources.subList(0, 1);

        for (Source source : judged) {
            String prefix = history == null ? Chart.prefix(sources, source) : source.name() + ": ";
            banner(source, prefix).ifPresent(banners::add);
            Stream.ofNullable(source.result().review())
                    .map(review -> VerdictText.limits(review).titled(prefix + "Limits"))
                    .forEach(tables::add);
            remarks(source).forEach(remark -> remarks.add(new Remark(remark.level(), prefix + remark.text())));
        }
        comparisons.stream()
                .limit(history == null ? Long.MAX_VALUE : history.runs().size() < FEW_RUNS ? 1 : 0)
                .forEach(comparison -> banners.add(banner(comparison)));
        tables.addAll(
                List.of(ResultSections.loads(judged), ResultSections.checks(judged), ResultSections.headlines(judged)));
        tables.removeIf(table -> table.rows().isEmpty());
        if (history != null) {
            remarks.addAll(changes(history));
            sources.stream()
                    .skip(1)
                    .forEach(source -> source.findings()
                            .forEach(finding -> remarks.add(new Remark(
                                    Level.WARNING, "Earlier, in " + source.name() + ": " + finding.message()))));
            List<String> failed = history.runs().subList(0, history.runs().size() - sources.size()).stream()
                    .filter(run -> run.verdict() == Result.Verdict.FAIL)
                    .map(History.Run::name)
                    .toList();
            if (!failed.isEmpty()) {
                remarks.add(new Remark(
                        Level.WARNING, "These earlier runs had findings: " + Names.some(failed, MOST_CHANGES) + "."));
            }
        }
        return new Answer(
                banners.stream()
                        .sorted(Comparator.comparing(banner -> banner.level() != Level.BAD))
                        .toList(),
                tables,
                remarks.stream()
                        .distinct()
                        .sorted(Comparator.comparing(Remark::level))
                        .toList());
    }

    private static Banner banner(Comparison comparison) {
        Verdict verdict = comparison.verdict();
        return new Banner(
                verdict == Verdict.SLOWER ? Level.BAD : verdict == Verdict.INCONCLUSIVE ? Level.WARNING : Level.GOOD,
                verdict.name(),
                String.join(" ", ComparisonSections.summary(comparison)));
    }

    /** A sweep without limits was held to nothing, so it cannot pass. */
    private static Optional<Banner> banner(Source source, String prefix) {
        Result result = source.result();
        Result.Verdict verdict = result.verdict();
        if (!source.ours() || (verdict == Result.Verdict.PASS && !result.judged())) {
            return Optional.empty();
        }
        Level level = verdict == Result.Verdict.PASS
                ? Level.GOOD
                : verdict == Result.Verdict.FAIL || !result.failures().isEmpty() ? Level.BAD : Level.WARNING;
        return Optional.of(new Banner(
                level,
                verdict.name(),
                prefix + Names.capital(VerdictText.grounds(result)) + " Started " + time(result.started()) + "."));
    }

    private static List<Remark> remarks(Source source) {
        List<Remark> remarks = new ArrayList<>();
        Result result = source.result();
        source.findings().forEach(finding -> remarks.add(new Remark(Level.BAD, finding.message())));
        source.notes()
                .forEach(note -> remarks.add(new Remark(
                        result.failures().stream().anyMatch(note::endsWith) ? Level.BAD : Level.NOTE, note)));
        result.cliffs().forEach(cliff -> remarks.add(new Remark(Level.NOTE, "Cliff: " + cliff.describe())));
        source.matrix().ifPresent(matrix -> matrix.notes().forEach(note -> remarks.add(new Remark(Level.NOTE, note))));
        source.points().stream()
                .filter(point -> point.figures() == null)
                .collect(Collectors.groupingBy(
                        point -> point.status() + ": " + point.reason(), LinkedHashMap::new, Collectors.toList()))
                .forEach((why, points) -> remarks.add(new Remark(
                        points.get(0).status() == Point.Status.FAILED ? Level.BAD : Level.WARNING,
                        Titles.point(points.get(0).key())
                                + (points.size() > 1 ? " and " + (points.size() - 1) + " more " : " ")
                                + why)));
        List<Point> disturbed = source.points().stream()
                .filter(point -> !point.disturbances().isEmpty())
                .toList();
        if (!disturbed.isEmpty()) {
            remarks.add(new Remark(
                    Level.WARNING,
                    "Disturbed (" + Point.disturbedBy(disturbed) + "): " + disturbed.size() + " of "
                            + Names.count(source.points().size(), "point")
                            + ". Their figures may not be the link's, and their marks are hollow."));
        }
        return remarks;
    }

    /** The newest first. A change that a later one followed is past, and so a note. */
    private static List<Remark> changes(History history) {
        NavigableMap<Integer, List<Remark>> byRun = new TreeMap<>(Comparator.reverseOrder());
        for (History.Panel panel : history.panels()) {
            for (History.Line line : panel.lines()) {
                for (History.Change change : line.changes()) {
                    History.Run run = history.runs().get(change.run());
                    boolean lasts =
                            change.equals(line.changes().get(line.changes().size() - 1));
                    byRun.computeIfAbsent(change.run(), unused -> new ArrayList<>())
                            .add(new Remark(
                                    change.worse() && lasts ? Level.WARNING : Level.NOTE,
                                    line.name() + " got " + (change.worse() ? "worse" : "better") + " at " + run.name()
                                            + " (" + time(run.started()) + "): from "
                                            + TextTable.number(change.before()) + " to "
                                            + TextTable.number(change.after()) + " " + panel.unit() + " in "
                                            + panel.title() + "."));
                }
            }
        }
        List<Remark> all = byRun.values().stream()
                .flatMap(List::stream)
                .sorted(Comparator.comparing(Remark::level))
                .toList();
        String rest = all.isEmpty()
                ? "No step stands out from the scatter of these "
                        + history.runs().size() + " runs."
                        + (history.runs().size() < FEW_RUNS ? " So few can hide even a large one." : "")
                : all.size() - MOST_CHANGES + " more changes are marked in the history.";
        return all.isEmpty() || all.size() > MOST_CHANGES
                ? Stream.concat(all.stream().limit(MOST_CHANGES), Stream.of(new Remark(Level.NOTE, rest)))
                        .toList()
                : all;
    }

    private static String time(String started) {
        return Instant.parse(started)
                .truncatedTo(ChronoUnit.SECONDS)
                .toString()
                .replace("T", " ")
                .replace("Z", " UTC");
    }
}
