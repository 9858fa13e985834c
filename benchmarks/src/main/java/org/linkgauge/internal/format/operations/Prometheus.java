package org.linkgauge.internal.format.operations;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.analysis.trend.HostFigures;
import org.linkgauge.internal.format.Document;
import org.linkgauge.internal.format.Export;
import org.linkgauge.internal.format.Exporter;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.Source;

/** Gauges in Prometheus's text format, for node_exporter's text files. A matrix has series for its hosts, and none for its pairs. */
public final class Prometheus implements Exporter {
    private enum Gauge {
        PASSED("1 if the verdict is pass, and 0 if it is fail or incomplete."),
        INCOMPLETE("1 if there is no finding, but the run did not measure or clear everything."),
        FINDINGS("The number of findings."),
        START_TIME_SECONDS("When the run began, since 1970."),
        HOST_DRAIN("1 if a finding blames this host by itself."),
        HOST_FINDINGS("The number of findings that name this host, also as one end of a link."),
        HOST_LATENCY_SECONDS("The median over this host's pairs of their median time."),
        HOST_BANDWIDTH_BYTES_PER_SECOND("The median over this host's pairs of their bandwidth."),
        LATENCY_SECONDS("A statistic of the time per message of a point."),
        BANDWIDTH_BYTES_PER_SECOND("The bandwidth of a point."),
        DISTURBED("1 if something other than the link affected a point.");

        private final String help;

        Gauge(String help) {
            this.help = help;
        }
    }

    @Override
    public Document export(Export request) {
        Map<Gauge, List<String>> lines = new EnumMap<>(Gauge.class);
        for (Source source : newest(request)) {
            String name = label(source);
            Labelled samples =
                    new Labelled(lines, List.of("command", source.result().command(), "label", name));
            if (source.ours()) {
                addVerdict(samples, source.result());
            }
            HostFigures.of(source).forEach(hosts -> addHosts(samples, hosts));
            source.sweeps().stream().flatMap(List::stream).forEach(point -> addPoint(samples, point));
        }
        StringBuilder text = new StringBuilder();
        lines.forEach((gauge, all) -> {
            String metric = "linkgauge_" + gauge.name().toLowerCase(Locale.ROOT);
            text.append("# HELP " + metric + " " + gauge.help + "\n# TYPE " + metric + " gauge\n");
            all.forEach(line -> text.append(metric).append(line));
        });
        return Document.of(text.toString());
    }

    /** A folder's name changes from night to night, and would make new series each time. */
    private static String label(Source source) {
        return source.ours() ? source.result().label() : source.name();
    }

    private static Collection<Source> newest(Export request) {
        Map<List<String>, Source> newest = new LinkedHashMap<>();
        request.sources()
                .forEach(source -> newest.merge(
                        List.of(source.result().command(), label(source)),
                        source,
                        BinaryOperator.maxBy(Comparator.comparing(
                                it -> Instant.parse(it.result().started())))));
        if (newest.size() < request.sources().size()) {
            request.note().accept("of the runs with one command and --label, only the newest is exported");
        }
        return newest.values();
    }

    /** Adds samples that have some labels, which are names and values in turn. An empty label is the same as none. */
    private record Labelled(Map<Gauge, List<String>> lines, List<String> labels) {
        Labelled with(String... more) {
            return new Labelled(
                    lines, Stream.concat(labels.stream(), Stream.of(more)).toList());
        }

        Labelled of(PointKey key) {
            return with(
                    "transport",
                    key.transport(),
                    "pattern",
                    key.pattern(),
                    "operation",
                    key.operation(),
                    "memory",
                    key.srcMemory() + ":" + key.dstMemory(),
                    "path",
                    key.path(),
                    "size_bytes",
                    Long.toString(key.sizeBytes()),
                    "window",
                    Integer.toString(key.window()),
                    "ranks",
                    Integer.toString(key.ranks()),
                    "load",
                    Objects.requireNonNullElse(key.load(), ""),
                    "checked",
                    key.checked() ? "true" : "",
                    "in_place",
                    key.inPlace() ? "true" : "");
        }

        void add(Gauge gauge, @Nullable Double value, double unit) {
            if (value != null) {
                lines.computeIfAbsent(gauge, unused -> new ArrayList<>())
                        .add(IntStream.range(0, labels.size() / 2)
                                .filter(at -> !labels.get(2 * at + 1).isEmpty())
                                .mapToObj(at -> labels.get(2 * at) + "=\""
                                        + labels.get(2 * at + 1)
                                                .replace("\\", "\\\\")
                                                .replace("\"", "\\\"")
                                                .replace("\n", "\\n")
                                        + "\"")
                                .collect(Collectors.joining(
                                        ",",
                                        "{",
                                        "} "
                                                + new BigDecimal(value * unit, new MathContext(10))
                                                        .stripTrailingZeros()
                                                        .toPlainString()
                                                + "\n")));
            }
        }

        void add(Gauge gauge, long count) {
            add(gauge, (double) count, 1);
        }
    }

    private static void addVerdict(Labelled samples, Result result) {
        samples.add(Gauge.PASSED, result.verdict() == Result.Verdict.PASS ? 1 : 0);
        samples.add(Gauge.INCOMPLETE, result.verdict() == Result.Verdict.INCOMPLETE ? 1 : 0);
        samples.add(Gauge.FINDINGS, result.findings().size());
        samples.add(Gauge.START_TIME_SECONDS, Instant.parse(result.started()).getEpochSecond());
        Set<String> drain = Set.copyOf(result.drain());
        Map<String, Long> named = result.findings().stream()
                .flatMap(finding -> finding.hosts().stream().distinct())
                .collect(Collectors.groupingBy(host -> host, Collectors.counting()));
        Stream.ofNullable(result.matrix())
                .flatMap(matrix -> matrix.ranks().stream())
                .map(Endpoint::host)
                .distinct()
                .forEach(host -> {
                    samples.with("host", host).add(Gauge.HOST_DRAIN, drain.contains(host) ? 1 : 0);
                    samples.with("host", host).add(Gauge.HOST_FINDINGS, named.getOrDefault(host, 0L));
                });
    }

    private static void addHosts(Labelled samples, HostFigures hosts) {
        Series series = hosts.series();
        boolean time = series.measuresLatency();
        for (String direction : List.of("send", "receive")) {
            (direction.equals("send") ? hosts.sendingNs() : hosts.receivingNs())
                    .forEach((host, ns) -> samples.of(series.key())
                            .with("host", host, "direction", direction)
                            .add(
                                    time ? Gauge.HOST_LATENCY_SECONDS : Gauge.HOST_BANDWIDTH_BYTES_PER_SECOND,
                                    series.value(ns),
                                    time ? 1e-6 : 1e6));
        }
    }

    private static void addPoint(Labelled all, Point point) {
        Labelled samples = all.of(point.key());
        Figures figures = point.measured();
        samples.with("statistic", "mean").add(Gauge.LATENCY_SECONDS, figures.latencyMeanNs(), 1e-9);
        samples.with("statistic", "p50").add(Gauge.LATENCY_SECONDS, figures.latencyP50Ns(), 1e-9);
        samples.with("statistic", "p99").add(Gauge.LATENCY_SECONDS, figures.latencyP99Ns(), 1e-9);
        samples.add(Gauge.BANDWIDTH_BYTES_PER_SECOND, figures.bandwidthMbS(), 1e6);
        samples.add(Gauge.DISTURBED, point.disturbances().isEmpty() ? 0 : 1);
    }
}
