package org.linkgauge.internal.format.text;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.analysis.compare.Comparison;
import org.linkgauge.internal.analysis.compare.Interval;
import org.linkgauge.internal.analysis.compare.Links;
import org.linkgauge.internal.analysis.compare.Metric;
import org.linkgauge.internal.analysis.compare.Verdict;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Titles;

/** A comparison in words and tables. */
public final class ComparisonSections {
    private static final int MOST_LINKS = 20;

    private ComparisonSections() {}

    /** The verdict comes last, where a terminal leaves it in view. */
    public static List<Section> of(Comparison comparison) {
        List<Section> sections = new ArrayList<>();
        comparison.points().stream()
                .collect(Collectors.groupingBy(row -> row.key().sweep(), LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(sweep -> sections.add(sweep(sweep)));
        comparison.matrices().forEach(links -> sections.add(links(links)));
        if (!comparison.missing().isEmpty()) {
            sections.add(missing(comparison.missing()));
        }
        sections.add(differences(comparison.differences()));
        if (!comparison.notes().isEmpty()) {
            sections.add(Section.prose("Notes", comparison.notes()));
        }
        sections.add(Section.prose(
                "Verdict: " + comparison.verdict(),
                Stream.concat(summary(comparison).stream(), method(comparison).stream())
                        .toList()));
        return sections;
    }

    private static Section sweep(List<Comparison.Row> sweep) {
        List<Metric> metrics = Stream.of(Metric.values())
                .filter(metric ->
                        sweep.stream().anyMatch(row -> row.ratio(metric).isPresent()))
                .toList();
        PointKey first = sweep.get(0).key();
        Metric main = first.window() > 1 && metrics.contains(Metric.BANDWIDTH) ? Metric.BANDWIDTH : metrics.get(0);
        List<String> headings = new ArrayList<>(List.of("size", "forks", "base " + unit(main), "new " + unit(main)));
        metrics.forEach(metric -> headings.add(name(metric) + " ratio"));
        headings.add("verdict");
        List<List<String>> rows = new ArrayList<>();
        for (Comparison.Row row : sweep) {
            Optional<Comparison.Ratio> shown = row.ratio(main);
            int window = row.key().window();
            List<String> cells = new ArrayList<>(List.of(
                    Sizes.format(row.key().sizeBytes()) + (window == first.window() ? "" : " x " + window),
                    row.baseForks() + "+" + row.newForks(),
                    shown.map(it -> figure(main, it.base())).orElse("-"),
                    shown.map(it -> figure(main, it.changed())).orElse("-")));
            metrics.forEach(metric -> cells.add(row.ratio(metric)
                    .map(it -> ratio(it.ratio(), it.deciding()))
                    .orElse("-")));
            cells.add(verdict(row));
            rows.add(cells);
        }
        String title = Titles.sweep(first) + (first.window() > 1 ? ", window " + first.window() : "");
        return new Section(title, headings.size() - 1, headings, rows, List.of());
    }

    /** A point's verdict, with the figures that are slower or what would settle it, and what disturbed it. */
    public static String verdict(Comparison.Row row) {
        String disturbances = row.disturbances().stream().map(Names::of).collect(Collectors.joining(", "));
        return bareVerdict(row) + (disturbances.isEmpty() ? "" : " (disturbed: " + disturbances + ")");
    }

    private static String bareVerdict(Comparison.Row row) {
        Comparison.Needed needed = row.needed();
        if (row.verdict() == null) {
            return "none: one figure has no spread";
        }
        if (row.verdict() == Verdict.SLOWER) {
            return row.ratios().stream()
                    .filter(ratio -> ratio.verdict() == Verdict.SLOWER)
                    .map(ratio -> name(ratio.metric()))
                    .collect(Collectors.joining(", ", "slower: ", ""));
        }
        if (row.verdict() != Verdict.INCONCLUSIVE) {
            return row.verdict().toString();
        }
        if (needed == null) {
            return "inconclusive: too noisy for this threshold";
        }
        int more = needed.moreForks() + needed.moreRuns();
        return "inconclusive: needs " + more + " more " + (needed.moreForks() > 0 ? "fork" : "run")
                + (more == 1 ? "" : "s");
    }

    /** A point's ratios in one line. */
    public static String ratios(Comparison.Row row) {
        return row.ratios().stream()
                .map(it -> name(it.metric()) + " ratio " + ratio(it.ratio(), it.deciding()))
                .collect(Collectors.joining(", "));
    }

    public static Section links(Links links) {
        Metric metric = links.metric();
        List<List<String>> rows = links.links().stream()
                .limit(MOST_LINKS)
                .map(link -> List.of(
                        figure(metric, link.base()),
                        figure(metric, link.changed()),
                        link.ratio() == null ? "-" : ratio(link.ratio(), link.deciding()),
                        link.src(),
                        link.dst(),
                        link.ratio() == null ? "slower: it no longer works" : Objects.toString(link.verdict(), "none")))
                .toList();
        List<String> sentences = new ArrayList<>(List.of(tally(links)));
        if (links.medianRatio() != null) {
            sentences.add("The median ratio is " + ratio(links.medianRatio(), null)
                    + (links.medianVerdict() == null
                            ? "."
                            : ", and the median link is "
                                    + (links.medianVerdict() == Verdict.SAME ? "the same" : links.medianVerdict())
                                    + ".")
                    + (links.count() > rows.size() ? " The " + rows.size() + " of most concern are shown." : ""));
        }
        if (links.inconclusive() > 0 && links.singleLinkRatio() != null) {
            sentences.add("Among so many, one link alone is called slower from a ratio of "
                    + bound(links.singleLinkRatio()) + "; a longer --min-runtime on both sides would settle more.");
        }
        if (links.missing() > 0) {
            sentences.add("Links that only one side measured: " + links.missing() + ".");
        }
        return new Section(
                Titles.point(links.key()) + ", link by link",
                3,
                List.of(
                        "base " + unit(metric),
                        "new " + unit(metric),
                        name(metric) + " ratio",
                        "from",
                        "to",
                        "verdict"),
                rows,
                sentences);
    }

    private static Section missing(List<Comparison.Missing> missing) {
        List<String> lines = new ArrayList<>();
        missing.stream()
                .collect(Collectors.groupingBy(
                        point -> List.of(point.onlyIn(), point.reason()),
                        LinkedHashMap::new,
                        Collectors.mapping(point -> Titles.point(point.key()), Collectors.toList())))
                .forEach((why, points) ->
                        lines.add("Only the " + why.get(0) + " side has " + Names.count(points.size(), "point") + " ("
                                + Names.some(points, 2) + "); on the other side: " + why.get(1) + "."));
        return Section.prose("Points that only one side has", lines);
    }

    private static Section differences(List<Comparison.Difference> differences) {
        List<List<String>> rows = differences.stream()
                .map(fact -> List.of(
                        fact.name(),
                        ownPart(fact, fact.base(), fact.changed()),
                        ownPart(fact, fact.changed(), fact.base())))
                .toList();
        List<String> sentences = rows.isEmpty() ? List.of("Nothing that is recorded.") : List.of();
        return new Section("What differed", 0, List.of("fact", "base", "new"), rows, sentences);
    }

    /** Of the JVM's many arguments, only those that the other side lacks. */
    private static String ownPart(Comparison.Difference fact, @Nullable String value, @Nullable String other) {
        if (value == null || other == null || !fact.name().equals("jvm_args")) {
            return Objects.requireNonNullElse(value, "-");
        }
        List<String> own = new ArrayList<>(List.of(value.split(" ", -1)));
        own.removeAll(List.of(other.split(" ", -1)));
        return own.isEmpty()
                ? "-"
                : own.size() > 6 ? String.join(" ", own.subList(0, 6)) + " ..." : String.join(" ", own);
    }

    public static List<String> summary(Comparison comparison) {
        List<String> lines = new ArrayList<>();
        lines.add("Base: " + names(comparison.base()) + ". New: " + names(comparison.changed()) + ".");
        if (!comparison.points().isEmpty()) {
            lines.add(tally(
                    comparison.points().size(),
                    "point",
                    comparison.count(Verdict.SLOWER),
                    comparison.count(Verdict.FASTER),
                    comparison.count(Verdict.SAME),
                    comparison.count(Verdict.INCONCLUSIVE),
                    comparison.count(null)));
        }
        comparison.matrices().forEach(links -> lines.add(Titles.point(links.key()) + ", " + tally(links)));
        long lost = comparison.missing().stream()
                .filter(point -> point.verdict() != null)
                .count();
        long broken = comparison.missing().stream()
                .filter(point -> point.verdict() == Verdict.SLOWER)
                .count();
        if (lost > 0) {
            lines.add(
                    "Of the base's points, the new side failed at " + broken + " and skipped " + (lost - broken) + ".");
        }
        return lines;
    }

    private static List<String> method(Comparison comparison) {
        List<String> lines = new ArrayList<>();
        lines.add("Ratios are new over base, and the threshold is " + percent(comparison.threshold())
                + ". Each has the interval that decides its verdict, which "
                + (comparison.interleaved() ? "pairs the forks of each round." : "allows for drift between runs."));
        lines.add("A ratio within the threshold is 'same' if its " + percent(2 * comparison.confidence() - 1)
                + " interval is too. One beyond it is 'slower' or 'faster' if its " + percent(comparison.confidence())
                + " interval, widened for the number of figures, excludes 1.");
        if (comparison.count(Verdict.INCONCLUSIVE) > 0) {
            lines.add(
                    comparison.interleaved()
                            ? "The forks that a point needs are for each side; a longer --budget gives more."
                            : "The forks or runs that a point needs are for each side. Results count as separate runs if they start 10 minutes apart;"
                                    + " 'linkgauge ab' needs no further runs.");
        }
        return lines;
    }

    private static String tally(Links links) {
        return tally(
                links.count(),
                "link",
                links.slower(),
                links.faster(),
                links.same(),
                links.inconclusive(),
                links.ratioOnly());
    }

    private static String tally(long all, String what, long slower, long faster, long same, long open, long bare) {
        return all + " " + what + (all == 1 ? "" : "s") + ": " + slower + " slower, " + faster + " faster, " + same
                + " same, " + open + " inconclusive" + (bare == 0 ? "" : ", " + bare + " with a ratio only") + ".";
    }

    private static String names(List<String> names) {
        return names.size() > 3 ? names.get(0) + " and " + (names.size() - 1) + " more" : String.join(", ", names);
    }

    private static String name(Metric metric) {
        return Names.of(metric);
    }

    private static String unit(Metric metric) {
        return metric == Metric.BANDWIDTH ? "MB/s" : "us";
    }

    private static String figure(Metric metric, @Nullable Double value) {
        return metric == Metric.BANDWIDTH ? TextTable.number(value) : TextTable.micros(value);
    }

    private static String ratio(double ratio, @Nullable Interval interval) {
        return String.format(Locale.ROOT, "%.3f", ratio)
                + (interval == null ? "" : " [" + bound(interval.low()) + ", " + bound(interval.high()) + "]");
    }

    private static String bound(double value) {
        return value >= 1000 ? ">999" : String.format(Locale.ROOT, value < 2 ? "%.3f" : "%.2f", value);
    }

    private static String percent(double share) {
        return new BigDecimal(100 * share, new MathContext(4))
                        .stripTrailingZeros()
                        .toPlainString() + "%";
    }
}
