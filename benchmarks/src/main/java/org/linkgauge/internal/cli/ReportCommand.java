package org.linkgauge.internal.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.linkgauge.internal.analysis.compare.Comparison;
import org.linkgauge.internal.analysis.compare.Judge;
import org.linkgauge.internal.analysis.compare.Rules;
import org.linkgauge.internal.analysis.trend.History;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.format.Document;
import org.linkgauge.internal.format.html.HtmlReport;
import org.linkgauge.internal.format.registry.Sources;
import org.linkgauge.internal.result.Source;

/** {@code linkgauge report}. */
final class ReportCommand implements Subcommand {
    /** Of a longer history, only the newest run is shown in full. */
    private static final int MOST_IN_FULL = 8;

    private static final Setting<Path> OUT =
            Setting.of("out", "FILE", "The page to write.", Path::of).orElse(HtmlReport.FILE);

    @Override
    public String name() {
        return "report";
    }

    @Override
    public String summary() {
        return "Draw results on one HTML page that works offline. Each is compared with the first, and a folder of runs is drawn against time.";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(OUT, VerdictSettings.THRESHOLD, VerdictSettings.DRIFT, VerdictSettings.AS_MEASURED);
    }

    @Override
    public Optional<String> operands() {
        return Optional.of("RESULT...");
    }

    @Override
    public int run(Invocation invocation) {

        List<List<Source>> named = Sources.readEach(invocation.results());
        List<Source> sources = named.stream().flatMap(List::stream).toList();
        Rules rules = VerdictSettings.rules(invocation);
        String page;
        if (named.size() == 1
                && Files.isDirectory(Path.of(invocation.results().get(0)))
                && sources.size() > 1
                && sources.stream()
                        .allMatch(source ->
                                source.ours() && !source.result().command().equals("ab"))) {
            List<Source> runs = sources.stream()
                    .sorted(Comparator.comparing(
                            source -> Instant.parse(source.result().started())))
                    .toList();
            List<Source> inFull =
                    new ArrayList<>(runs.size() > MOST_IN_FULL ? runs.subList(runs.size() - 1, runs.size()) : runs);
            Collections.reverse(inFull);
            List<Source> compared = Stream.concat(Stream.of(runs.get(0)), inFull.stream())
                    .distinct()
                    .toList();
            page = HtmlReport.render(
                    inFull,
                    comparisons(compared.stream().map(List::of).toList(), rules),
                    History.of(runs, rules.threshold()));
        } else {
            page = HtmlReport.render(
                    sources,
                    comparisons(
                            named.size() > 1
                                    ? named
                                    : sources.stream().map(List::of).toList(),
                            rules));
        }
        Path asked = invocation.get(OUT);
        Path file = Files.isDirectory(asked) ? asked.resolve(HtmlReport.FILE) : asked;
        Output.toFile(invocation, file, Document.of(page));
        invocation.err().println("The report is in " + file);
        return ExitStatus.FINE;
    }

    private static List<Comparison> comparisons(List<List<Source>> sides, Rules rules) {
        return sides.stream()
                .skip(1)
                .map(side -> Judge.compare(sides.get(0), side, rules))
                .filter(Comparison::overlaps)
                .toList();
    }
}
