package org.linkgauge.internal.cli;

import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.analysis.compare.Comparison;
import org.linkgauge.internal.analysis.compare.Judge;
import org.linkgauge.internal.analysis.compare.MethodChanges;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.Document;
import org.linkgauge.internal.format.registry.Sources;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** {@code linkgauge compare}. */
final class CompareCommand implements Subcommand {
    @Override
    public String name() {
        return "compare";
    }

    @Override
    public String summary() {
        return "Say whether NEW is slower than BASE. Each is a result, a folder of results, or several with commas"
                + " between; JMH JSON, OSU text and SION files are read too.";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(
                VerdictSettings.THRESHOLD,
                VerdictSettings.DRIFT,
                VerdictSettings.AS_MEASURED,
                VerdictSettings.STRICT,
                VerdictSettings.FORMAT,
                Output.FILE);
    }

    @Override
    public Optional<String> operands() {
        return Optional.of("BASE NEW");
    }

    @Override
    public int run(Invocation invocation) {
        List<String> operands = invocation.operands();
        if (operands.size() != 2) {
            throw new UsageException("compare takes BASE and NEW, and was given " + operands.size()
                    + "; for several results on a side, join them with commas or name their folder");
        }
        requireApart(operands.get(0), operands.get(1));
        List<Source> base = Sources.read(operands.subList(0, 1));
        List<Source> changed = Sources.read(operands.subList(1, 2));
        Comparison comparison = Judge.compare(base, changed, VerdictSettings.rules(invocation));
        if (!comparison.overlaps()) {
            throw new UsageException("the sides have no measured point or link in common: " + operands.get(0) + " has "
                    + contents(base) + ", and " + operands.get(1) + " has " + contents(changed)
                    + "; " + MethodChanges.between(base, changed).orElse("'linkgauge report' draws them side by side"));
        }
        List<Source> both = Stream.concat(base.stream(), changed.stream()).toList();
        Output.write(invocation, Document.of(VerdictSettings.render(invocation, both, comparison)));
        return VerdictSettings.status(invocation, comparison);
    }

    /** A side may be set against itself, as a check. A file within both would only water a difference down. */
    private static void requireApart(String base, String changed) {
        List<Path> before =
                Sources.files(List.of(base)).stream().map(Sources::real).toList();
        List<Path> after =
                Sources.files(List.of(changed)).stream().map(Sources::real).toList();
        Optional<Path> shared = before.stream().filter(after::contains).findFirst();
        if (shared.isPresent() && !before.equals(after)) {
            throw new UsageException(shared.get() + " is on both sides; leave it out of one");
        }
    }

    private static String contents(List<Source> side) {
        Set<String> parts = new LinkedHashSet<>();
        for (Source source : side) {
            source.sweeps()
                    .forEach(sweep -> parts.add(Titles.point(sweep.get(0).key())
                            + (sweep.size() > 1 ? " and " + (sweep.size() - 1) + " larger" : "")));
            source.matrix()
                    .ifPresent(matrix -> matrix.series()
                            .forEach(series -> parts.add("a matrix of " + Titles.point(series.key()) + " with "
                                    + matrix.ranks().get(0).name())));
        }
        return parts.isEmpty() ? "nothing measured" : parts.stream().limit(3).collect(Collectors.joining("; "));
    }
}
