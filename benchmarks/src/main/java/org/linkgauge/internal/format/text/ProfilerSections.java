package org.linkgauge.internal.format.text;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.linkgauge.internal.result.JmhTrial;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** What JMH's profilers said of the points of some results. */
public final class ProfilerSections {
    private ProfilerSections() {}

    /** Where in a result the profilers' files of a fork are. */
    public static String folder(PointKey key, int fork) {
        return "profilers/" + Titles.point(key).replaceAll("\\W+", "-") + "/fork-" + fork + "/";
    }

    /** One table of their figures, with a column for each result, and then their texts. Nothing if none was profiled. */
    public static List<Section> of(List<Source> sources) {
        Map<List<String>, String[]> figures = new LinkedHashMap<>();
        List<Section> sections = new ArrayList<>();
        for (int column = 0; column < sources.size(); column++) {
            Source source = sources.get(column);
            for (Point point : source.sweeps().stream().flatMap(List::stream).toList()) {
                for (List<JmhTrial.Reading> forks : point.profiled().values()) {
                    JmhTrial.Reading first = forks.get(0);
                    if (first.text() == null) {
                        figures.computeIfAbsent(
                                                List.of(first.unit(), first.label(), Titles.point(point.key())),
                                                unused -> Collections.nCopies(sources.size(), "-")
                                                        .toArray(String[]::new))[column] =
                                TextTable.number(mean(forks));
                    } else {
                        sections.add(text(
                                point,
                                first.label() + (sources.size() > 1 ? " of " + source.name() : ""),
                                first.text()));
                    }
                }
            }
        }
        if (!figures.isEmpty()) {
            Stream<String> names = sources.stream().map(source -> sources.size() == 1 ? "value" : source.name());
            sections.add(
                    0,
                    new Section(
                            "Profilers",
                            sources.size(),
                            Stream.concat(names, Stream.of("unit", "figure", "point"))
                                    .toList(),
                            figures.entrySet().stream()
                                    .map(row -> Stream.concat(Stream.of(row.getValue()), row.getKey().stream())
                                            .toList())
                                    .toList(),
                            List.of(
                                    "Each is of rank 0's JVM, and the mean over the forks that gave it. An operation is a message.")));
        }
        return sections;
    }

    private static double mean(List<JmhTrial.Reading> forks) {
        return forks.stream()
                .flatMap(reading -> Stream.ofNullable(reading.score()))
                .mapToDouble(Double::doubleValue)
                .average()
                .orElseThrow();
    }

    private static Section text(Point point, String profiler, String text) {
        boolean ofFiles = profiler.startsWith("jfr") || profiler.startsWith("async");
        return Section.prose(
                "Profiler " + profiler + ": " + Titles.point(point.key()) + ", first fork"
                        + (ofFiles ? ", with files in " + folder(point.key(), 1) : ""),
                text.lines().filter(line -> !line.isBlank()).toList());
    }
}
