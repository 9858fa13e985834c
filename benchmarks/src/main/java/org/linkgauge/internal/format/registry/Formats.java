package org.linkgauge.internal.format.registry;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.format.Exporter;
import org.linkgauge.internal.format.Importer;
import org.linkgauge.internal.format.InputFile;
import org.linkgauge.internal.format.csv.Csv;
import org.linkgauge.internal.format.hgrm.Hgrm;
import org.linkgauge.internal.format.jmh.JmhReader;
import org.linkgauge.internal.format.jmh.JmhWriter;
import org.linkgauge.internal.format.json.Iperf3Reader;
import org.linkgauge.internal.format.json.JsonWriter;
import org.linkgauge.internal.format.json.ResultReader;
import org.linkgauge.internal.format.latex.Latex;
import org.linkgauge.internal.format.log.ImbLog;
import org.linkgauge.internal.format.log.NcclTestsLog;
import org.linkgauge.internal.format.log.PerftestLog;
import org.linkgauge.internal.format.operations.DrainList;
import org.linkgauge.internal.format.operations.Prometheus;
import org.linkgauge.internal.format.osu.OsuLog;
import org.linkgauge.internal.format.osu.OsuWriter;
import org.linkgauge.internal.format.sion.Sion;
import org.linkgauge.internal.format.svg.SvgFigure;
import org.linkgauge.internal.result.Source;

/** Every format that Linkgauge reads or writes. */
public final class Formats {
    /** In the order in which they look at a file: binary first, and a job's log before the JSON that it may begin with. */
    private static final List<Format> ALL = List.of(
            new Format("sion", "a SION file", new Sion(), new Sion()),
            new Format("osu", "the text of an OSU benchmark", OsuLog.IMPORTER, new OsuWriter()),
            new Format("imb", "the text of the Intel MPI Benchmarks", ImbLog.IMPORTER, null),
            new Format("nccl-tests", "the text of nccl-tests", NcclTestsLog.IMPORTER, null),
            new Format("perftest", "the text of perftest", PerftestLog.IMPORTER, null),
            new Format("json", "a Linkgauge result", new ResultReader(), new JsonWriter()),
            new Format("jmh", "JMH's JSON", new JmhReader(), new JmhWriter()),
            new Format("iperf3", "iperf3's JSON", new Iperf3Reader(), null),
            new Format("csv", new Csv()),
            new Format("latex", new Latex()),
            new Format("svg", new SvgFigure()),
            new Format("hgrm", new Hgrm()),
            new Format("drain", new DrainList()),
            new Format("prometheus", new Prometheus()));

    /** {@code input} is what messages call a file that its importer reads. */
    private record Format(
            String name,
            String input,
            @Nullable Importer importer,
            @Nullable Exporter exporter) {
        Format(String name, Exporter exporter) {
            this(name, "", null, exporter);
        }

        boolean isLog() {
            return input.startsWith("the text of");
        }
    }

    private Formats() {}

    public static Map<String, Exporter> exporters() {
        Map<String, Exporter> exporters = new TreeMap<>();
        ALL.forEach(format -> Optional.ofNullable(format.exporter()).ifPresent(it -> exporters.put(format.name(), it)));
        return exporters;
    }

    static Source read(InputFile file) {
        for (Format format : ALL) {
            Importer importer = format.importer();
            if (importer != null && importer.recognizes(file)) {
                return noting(importer.read(file), format, file);
            }
        }
        if (file.text().isBlank()
                || (file.json().isContainerNode() && file.json().isEmpty())) {
            throw file.refusal(file.text().isBlank() ? "it is empty" : "it holds no measurement");
        }
        throw file.refusal(ForeignTools.of(file.text())
                .map(tool -> "Linkgauge does not read the output of " + tool)
                .orElse("it is none of the formats that Linkgauge reads: " + inputs()));
    }

    /** One job's log may hold the tables of several tools. */
    private static Source noting(Source source, Format read, InputFile file) {
        return !read.isLog()
                ? source
                : source.noting(ALL.stream()
                        .filter(other -> other.isLog()
                                && !other.equals(read)
                                && requireNonNull(other.importer()).recognizes(file))
                        .map(other ->
                                "it also has " + other.input() + ", which is left out; put that into a file of its own")
                        .toList());
    }

    /** What can be read, as a list in words. */
    public static String inputs() {
        return ALL.stream()
                .filter(format -> format.importer() != null)
                .map(Format::input)
                .sorted(String.CASE_INSENSITIVE_ORDER)
                .collect(Collectors.joining(", "));
    }
}
