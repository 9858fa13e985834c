package org.linkgauge.internal.format.html;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.analysis.trend.HostFigures;
import org.linkgauge.internal.format.text.Section;
import org.linkgauge.internal.format.text.TextTable;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.Source;

/** A row for each host of a matrix: what is said against it, its ports, and its figures. */
final class HostTable {
    private HostTable() {}

    static Section of(Source source, Matrix matrix, String title) {
        Map<String, Set<String>> kinds = new HashMap<>();
        source.findings()
                .forEach(finding -> finding.hosts()
                        .forEach(host -> kinds.computeIfAbsent(host, unused -> new TreeSet<>())
                                .add(finding.kind())));
        Map<String, Function<List<Endpoint>, String>> columns = new LinkedHashMap<>();
        columns.put("host", ranks -> ranks.get(0).host());
        columns.put("findings", ranks -> joined(kinds.getOrDefault(ranks.get(0).host(), Set.of()).stream()));
        for (HostFigures figures : HostFigures.of(source)) {
            Series series = figures.series();
            Map<String, Map<String, Double>> directions = series.oneWay()
                    ? new TreeMap<>(Map.of(" out", figures.sendingNs(), " in", figures.receivingNs()))
                    : Map.of("", figures.worseNs());
            directions.forEach((direction, times) -> columns.put(
                    series.name() + direction + ", " + series.unit(),
                    ranks -> TextTable.number(
                            Optional.ofNullable(times.get(ranks.get(0).host()))
                                    .map(series::value)
                                    .orElse(null))));
        }
        columns.put("device", ranks -> joined(ranks.stream().map(Endpoint::device)));
        columns.put("firmware", ranks -> fact(ranks, "firmware"));
        columns.put("rate", ranks -> joined(ranks.stream().map(Endpoint::rate)));
        columns.put("PCIe link", ranks -> fact(ranks, "pcie"));
        columns.put("MTU", ranks -> fact(ranks, "mtu"));
        columns.put(
                "error counters",
                ranks -> joined(ranks.stream().map(Endpoint::errorGrowth).map(HostTable::growth)));
        List<List<String>> rows = matrix.ranks().stream()
                .collect(Collectors.groupingBy(Endpoint::host, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .sorted(Comparator.comparing(
                        ranks -> !kinds.containsKey(ranks.get(0).host())))
                .map(ranks -> columns.values().stream()
                        .map(column -> column.apply(ranks))
                        .toList())
                .toList();
        return new Section(
                title,
                0,
                List.copyOf(columns.keySet()),
                rows,
                List.of(
                        "A host's figure is the median over its pairs with other hosts. A dash under a port means that the kernel does not tell."));
    }

    private static @Nullable String growth(@Nullable Map<String, Long> counters) {
        return counters == null
                ? null
                : counters.isEmpty()
                        ? "none grew"
                        : joined(counters.entrySet().stream()
                                .map(counter -> counter.getKey() + " +" + counter.getValue()));
    }

    private static String fact(List<Endpoint> ranks, String name) {
        return joined(ranks.stream().map(rank -> rank.portFacts().get(name)));
    }

    private static String joined(Stream<@Nullable String> values) {
        String text = values.filter(Objects::nonNull).distinct().collect(Collectors.joining(", "));
        return text.isEmpty() ? "-" : text;
    }
}
