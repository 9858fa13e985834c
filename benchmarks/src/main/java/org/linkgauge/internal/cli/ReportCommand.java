package org.linkgauge.internal.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.linkgauge.internal.analysis.compare.Comparison;
import org.linkgauge.internal.analysis.compare.Judge;
import org.linkgauge.internal.analysis.compare.Rules;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.format.Document;
import org.linkgauge.internal.format.html.HtmlReport;
import org.linkgauge.internal.format.registry.Sources;
import org.linkgauge.internal.result.Source;

/** {@code linkgauge report}. */
final class ReportCommand implements Subcommand {
    private static final Setting<Path> OUT =
            Setting.of("out", "FILE", "The page to write.", Path::of).orElse(HtmlReport.FILE);

    @Override
    public String name() {
        return "report";
    }

    @Override
    public String summary() {
        return "Draw results on one HTML page that works offline. Each is compared with the first.";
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
        List<List<Source>> sides =
                named.size() > 1 ? named : sources.stream().map(List::of).toList();
        Rules rules = VerdictSettings.rules(invocation);
        List<Comparison> comparisons = sides.stream()
                .skip(1)
                .map(side -> Judge.compare(sides.get(0), side, rules))
                .filter(Comparison::overlaps)
                .toList();
        String page = HtmlReport.render(sources, comparisons);
        Path asked = invocation.get(OUT);
        Path file = Files.isDirectory(asked) ? asked.resolve(HtmlReport.FILE) : asked;
        Output.toFile(invocation, file, Document.of(page));
        invocation.err().println("The report is in " + file);
        return ExitStatus.FINE;
    }
}
