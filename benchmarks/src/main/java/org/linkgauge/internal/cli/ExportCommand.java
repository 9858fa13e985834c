package org.linkgauge.internal.cli;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.Sources;
import org.linkgauge.internal.format.csv.PairsCsv;
import org.linkgauge.internal.format.csv.TidyCsv;
import org.linkgauge.internal.format.hgrm.Hgrm;
import org.linkgauge.internal.format.jmh.TidyJmh;
import org.linkgauge.internal.format.json.TidyJson;
import org.linkgauge.internal.format.latex.Latex;
import org.linkgauge.internal.format.osu.OsuText;
import org.linkgauge.internal.format.sion.LinkTestWriter;
import org.linkgauge.internal.format.svg.SvgFigure;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.Source;

/** {@code linkgauge export}. */
final class ExportCommand implements Subcommand {
    private static final Setting<Format> FORMAT = Setting.of(
                    "format",
                    "NAME",
                    "csv, json, jmh, osu, latex, hgrm, svg or sion.",
                    name -> Names.choose("format", name, List.of(Format.values()), Names::of))
            .orElse("csv");
    private static final Setting<Boolean> PER_FORK = Setting.toggle("per-fork", "For csv: a row for each fork.");
    private static final Setting<List<SvgFigure.Kind>> FIGURE = Setting.list(
                    "figure",
                    "LIST",
                    "For svg: latency, bandwidth or tail, side by side.",
                    Setting.each(name -> Names.choose("figure", name, List.of(SvgFigure.Kind.values()), Names::of)))
            .orElse("latency,bandwidth");
    private static final Setting<List<String>> TRANSPORT =
            Setting.list("transport", "LIST", "Only these transports.", Setting.each(String::strip));
    private static final Setting<List<String>> PATTERN =
            Setting.list("pattern", "LIST", "Only these patterns.", Setting.each(String::strip));
    private static final Setting<List<Long>> SIZE =
            Setting.list("size", "LIST", "Only these sizes.", Sizes::parseSweep);

    private enum Format {
        CSV,
        JSON,
        JMH,
        OSU,
        LATEX,
        HGRM,
        SVG,
        SION
    }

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
        Format format = invocation.get(FORMAT);
        if (invocation.operands().isEmpty()) {
            throw new UsageException("export needs a result: a run's folder, JMH JSON, OSU text or a SION file");
        }
        onlyFor(Format.CSV, PER_FORK, invocation);
        onlyFor(Format.SVG, FIGURE, invocation);
        List<Source> sources = Sources.read(invocation.operands()).stream()
                .map(source -> source.only(wanted(invocation)))
                .toList();
        sources.forEach(source ->
                source.notes().forEach(note -> invocation.err().println("Note: " + source.name() + ": " + note)));
        boolean matrix = sources.stream().anyMatch(source -> source.matrix().isPresent());
        if (sources.stream()
                .allMatch(source -> source.entries().isEmpty()
                        && source.matrix().map(Matrix::series).orElse(List.of()).isEmpty())) {
            throw new UsageException("no point is left to export; check --transport, --pattern and --size");
        }
        switch (format) {
            case CSV -> Output.stream(invocation, csv(sources, matrix, invocation.get(PER_FORK)));
            case JSON -> Output.stream(invocation, out -> TidyJson.write(sources, out));
            case JMH -> Output.print(invocation, TidyJmh.render(swept(sources)));
            case OSU -> Output.print(invocation, OsuText.render(swept(sources)));
            case LATEX -> Output.print(invocation, Latex.render(swept(sources)));
            case HGRM -> Output.print(invocation, hgrm(swept(sources), invocation.err()));
            case SVG ->
                Output.print(
                        invocation,
                        SvgFigure.render(swept(sources), invocation.get(FIGURE))
                                .orElseThrow(() -> new UsageException("there is nothing to draw: a figure needs"
                                        + " sizes above 0, and a tail needs the samples of a Linkgauge result")));
            case SION -> sion(sources, invocation);
        }
        return ExitStatus.FINE;
    }

    private static void onlyFor(Format format, Setting<?> setting, Invocation invocation) {
        if (invocation.has(setting) && invocation.get(FORMAT) != format) {
            throw new UsageException("--" + setting.name() + " is for --format " + Names.of(format));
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

    private static List<Source> swept(List<Source> sources) {
        for (Source source : sources) {
            if (source.sweeps().isEmpty() && source.matrix().isPresent()) {
                throw new UsageException(source.name()
                        + " is a matrix; export it as csv, json or sion, or draw it with 'linkgauge report'");
            }
        }
        if (sources.stream().allMatch(source -> source.sweeps().isEmpty())) {
            throw new UsageException("no point was measured; --format csv says why");
        }
        return sources;
    }

    private static Output.Text csv(List<Source> sources, boolean matrix, boolean perFork) {
        if (!matrix) {
            return out -> out.write(TidyCsv.render(sources, perFork));
        }
        if (sources.size() > 1 || perFork) {
            throw new UsageException("a matrix has one fork, and is exported to csv by itself, without --per-fork");
        }
        Source source = sources.get(0);
        return out ->
                PairsCsv.write(requireNonNull(source.result()), source.matrix().orElseThrow(), source::row, out);
    }

    private static String hgrm(List<Source> sources, PrintWriter err) {
        List<String> listings = Hgrm.render(sources);
        if (listings.isEmpty()) {
            throw new UsageException("hgrm needs histograms, which only a Linkgauge result keeps");
        }
        if (listings.size() > 1) {
            err.println("Note: these are " + listings.size()
                    + " listings, and a plotter takes one a file; choose with --size, --pattern and --transport.");
        }
        return String.join("\n", listings);
    }

    private static void sion(List<Source> sources, Invocation invocation) {
        Source source = sources.get(0);
        Matrix matrix = source.matrix()
                .filter(unused -> sources.size() == 1)
                .orElseThrow(() ->
                        new UsageException("a SION file holds one matrix; name one result of 'linkgauge matrix'"));
        List<Series> chosen = matrix.series();

        if (chosen.size() > 1 || !chosen.get(0).key().pattern().equals("pingpong")) {
            invocation
                    .err()
                    .println("Note: a SION file holds one series and does not name its pattern; this is "
                            + chosen.get(0).name() + ". Choose with --pattern and --size.");
        }
        LinkTestWriter writer = new LinkTestWriter(matrix, 0, source::row, LinkTestWriter.Run.PLAIN);
        Path file = invocation
                .find(Output.FILE)
                .orElseThrow(() -> new UsageException("a SION file is binary; name it with --out"));
        Output.toFile(invocation, file, out -> writer.write(String.valueOf(file.getFileName()), out));
    }
}
