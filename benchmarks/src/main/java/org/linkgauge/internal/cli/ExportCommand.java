package org.linkgauge.internal.cli;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.Export;
import org.linkgauge.internal.format.Exporter;
import org.linkgauge.internal.format.registry.Formats;
import org.linkgauge.internal.format.registry.Sources;
import org.linkgauge.internal.format.svg.SvgFigure;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Source;

/** {@code linkgauge export}. */
final class ExportCommand implements Subcommand {
    private static final Setting<String> FORMAT = Setting.of(
                    "format",
                    "NAME",
                    "One of " + String.join(", ", Formats.exporters().keySet()) + ".",
                    name -> Names.choose("format", name, Formats.exporters().keySet()))
            .orElse("csv");
    private static final Setting<Boolean> PER_FORK =
            Setting.toggle("per-fork", "For csv: a row for each fork, or for each pass of a soak.");
    private static final Setting<List<String>> FIGURE = Setting.list(
                    "figure",
                    "LIST",
                    "For svg: any of " + String.join(", ", SvgFigure.FIGURES) + ".",
                    Setting.each(name -> Names.choose("figure", name, SvgFigure.FIGURES)))
            .orElse(SvgFigure.USUAL);
    private static final Setting<List<String>> TRANSPORT =
            Setting.list("transport", "LIST", "Only these transports.", Setting.each(String::strip));
    private static final Setting<List<String>> PATTERN =
            Setting.list("pattern", "LIST", "Only these patterns.", Setting.each(String::strip));
    private static final Setting<List<Long>> SIZE =
            Setting.list("size", "LIST", "Only these sizes.", Sizes::parseSweep);

    @Override
    public String name() {
        return "export";
    }

    @Override
    public String summary() {
        return "Write results as a table, a figure, or in another tool's format.";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(FORMAT, Output.FILE, PER_FORK, FIGURE, TRANSPORT, PATTERN, SIZE);
    }

    @Override
    public Optional<String> operands() {
        return Optional.of("RESULT...");
    }

    @Override
    public int run(Invocation invocation) {
        String format = invocation.get(FORMAT);
        onlyFor("csv", PER_FORK, invocation);
        onlyFor("svg", FIGURE, invocation);
        List<Source> sources = Sources.read(invocation.results()).stream()
                .map(source -> source.only(wanted(invocation)))
                .toList();
        Consumer<String> note = text -> invocation.err().println("Note: " + text);
        sources.forEach(source -> source.notes().forEach(text -> note.accept(source.name() + ": " + text)));
        if (sources.stream()
                .allMatch(source -> source.points().isEmpty()
                        && source.result().checks().isEmpty()
                        && source.result().failures().isEmpty()
                        && source.matrix().map(Matrix::series).orElse(List.of()).isEmpty())) {
            throw new UsageException("no point is left to export; check --transport, --pattern and --size");
        }
        Exporter exporter = requireNonNull(Formats.exporters().get(format));
        Output.write(
                invocation,
                exporter.export(new Export(sources, invocation.get(PER_FORK), invocation.get(FIGURE), note)));
        return ExitStatus.FINE;
    }

    private static void onlyFor(String format, Setting<?> setting, Invocation invocation) {
        if (invocation.has(setting) && !invocation.get(FORMAT).equals(format)) {
            throw new UsageException("--" + setting.name() + " is for --format " + format);
        }
    }

    private static Predicate<PointKey> wanted(Invocation invocation) {
        List<Long> sizes = invocation.all(SIZE);
        return key -> among(invocation.all(TRANSPORT), key.transport())
                && among(invocation.all(PATTERN), key.pattern())
                && (sizes.isEmpty() || sizes.contains(key.sizeBytes()));
    }

    private static boolean among(List<String> names, String name) {
        return names.isEmpty() || names.stream().anyMatch(name::equalsIgnoreCase);
    }
}
