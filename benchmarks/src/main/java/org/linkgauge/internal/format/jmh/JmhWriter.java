package org.linkgauge.internal.format.jmh;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.format.Document;
import org.linkgauge.internal.format.Export;
import org.linkgauge.internal.format.Exporter;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.JmhTrial;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.RankRecord;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;
import org.openjdk.jmh.util.ListStatistics;
import org.openjdk.jmh.util.Version;

/**
 * {@code jmh.json}: the layout of JMH's own JSON, with each job as a fork. JMH's writer is not used, because it
 * rewrites punctuation inside strings and makes JDK 24 and later print a warning.
 */
public final class JmhWriter implements Exporter {
    /** Our one addition to the layout: what disturbed a point, where anything did. */
    static final String DISTURBANCES = "disturbances";

    private static final List<Double> PERCENTILES =
            List.of(0.0, 50.0, 90.0, 95.0, 99.0, 99.9, 99.99, 99.999, 99.9999, 100.0);
    private static final double CONFIDENCE = 0.999;

    @Override
    public Document export(Export request) {
        ArrayNode benchmarks = Json.MAPPER.createArrayNode();
        for (Source source : request.swept()) {
            for (Point point : source.points()) {
                if (point.figures() != null && source.ours()) {
                    add(benchmarks, source.result(), point);
                } else if (point.figures() != null && point.figures().latencyMeanNs() != null) {
                    addImported(benchmarks.addObject(), point);
                }
            }
        }
        return Document.of(Json.pretty(benchmarks));
    }

    public static String render(Result result) {
        ArrayNode benchmarks = Json.MAPPER.createArrayNode();
        for (Point point : result.points()) {
            if (point.status() == Point.Status.OK) {
                add(benchmarks, result, point);
            }
        }

        return Json.pretty(benchmarks);
    }

    private static void add(ArrayNode benchmarks, Result result, Point point) {
        ObjectNode benchmark = benchmarks.addObject();
        addConditions(benchmark, result, point);
        addParams(benchmark, point.key());
        addMetrics(benchmark, point);
        addDisturbances(benchmark, point);
    }

    /** Another tool's point has one score for each fork. */
    private static void addImported(ObjectNode benchmark, Point point) {
        PointKey key = point.key();
        boolean unrelated = key.transport().equals("jmh");
        benchmark.put("benchmark", unrelated ? key.pattern() : benchmarkName(key));
        String mode = unrelated ? key.operation() : "avgt";
        boolean rate = mode.equals("thrpt");
        benchmark.put("mode", mode).put("threads", 1).put("forks", point.forks().size());
        benchmark.put("measurementIterations", 1);
        if (unrelated) {
            benchmark.putObject("params").put("size", Long.toString(key.sizeBytes()));
        } else {
            addParams(benchmark, key);
        }
        List<List<Double>> scores = point.forks().stream()
                .flatMap(fork -> Stream.ofNullable(fork.figures().latencyMeanNs()))
                .map(ns -> List.of(rate ? 1e9 / ns : ns))
                .toList();
        benchmark.set("primaryMetric", metric(rate ? "ops/s" : "ns/op", scores));
        benchmark.putObject("secondaryMetrics");
        addDisturbances(benchmark, point);
    }

    private static void addDisturbances(ObjectNode benchmark, Point point) {
        if (!point.disturbances().isEmpty()) {
            benchmark.put(DISTURBANCES, point.disturbedBy());
        }
    }

    private static void addConditions(ObjectNode benchmark, Result result, Point point) {
        PointKey key = point.key();
        RankRecord initiator = result.jobs().stream()
                .filter(job -> job.transport().equals(key.transport()))
                .findFirst()
                .orElseThrow()
                .ranks()
                .get(0);
        int iterations =
                requireNonNull(point.forks().get(0).samples()).iterations().size();
        Duration warmup = Durations.parse(result.plan().getOrDefault("warmup", "0"));
        Duration runtime = Durations.parse(result.plan().getOrDefault("min-runtime", "0"));
        benchmark.put("jmhVersion", Version.getPlainVersion());
        benchmark.put("benchmark", benchmarkName(key));
        benchmark
                .put("mode", "avgt")
                .put("threads", 1)
                .put("forks", point.forks().size());
        benchmark.put("jvm", initiator.facts().get("jvm"));
        initiator.jvmArgs().forEach(benchmark.putArray("jvmArgs")::add);
        benchmark.put("jdkVersion", initiator.facts().get("jdk"));
        benchmark.put("vmName", initiator.facts().get("vm_name"));
        benchmark.put("vmVersion", initiator.facts().get("vm_version"));
        benchmark.put("warmupIterations", warmup.isZero() ? 0 : 1).put("warmupTime", time(warmup));
        benchmark.put("warmupBatchSize", 1);
        benchmark.put("measurementIterations", iterations).put("measurementTime", time(runtime.dividedBy(iterations)));
        benchmark.put("measurementBatchSize", 1);
    }

    private static void addParams(ObjectNode benchmark, PointKey key) {
        ObjectNode params = benchmark.putObject("params");
        boolean alike = key.srcMemory().equals(key.dstMemory());
        params.put("memory", alike ? key.srcMemory() : key.srcMemory() + ":" + key.dstMemory());
        params.put("operation", key.operation());
        params.put("size", Long.toString(key.sizeBytes())).put("transport", key.transport());
        if (!key.info().equals(PatternInfo.PING_PONG)) {
            params.put("window", Integer.toString(key.window()));
        }
        // The rest are no parameters of the benchmarks, and stand only where they tell points apart.
        if (!key.path().equals("direct")) {
            params.put("path", key.path());
        }
        if (key.load() != null) {
            params.put("load", key.load());
        }
        if (key.pairs() > 1) {
            params.put("pairs", Integer.toString(key.pairs()));
        }
        if (key.ranks() > 2) {
            params.put("rank_count", Integer.toString(key.ranks()));
        }
        if (key.inPlace()) {
            params.put("in_place", "true");
        }
        if (key.checked()) {
            params.put("checked", "true");
        }
        if (key.srcRank() != 0 || key.dstRank() != 1) {
            params.put("ranks", key.srcRank() + "-" + key.dstRank());
        }
    }

    private static String benchmarkName(PointKey key) {
        return "org.linkgauge.benchmark." + key.info().benchmark() + ".message";
    }

    private static String time(Duration time) {
        return Durations.format(time).replaceFirst("(\\d)(\\D)", "$1 $2");
    }

    private static void addMetrics(ObjectNode benchmark, Point point) {
        benchmark.set("primaryMetric", metric("ns/op", perIteration(point, latencyNs -> latencyNs)));
        ObjectNode secondary = benchmark.putObject("secondaryMetrics");
        long size = point.key().sizeBytes();
        secondary.set(
                "bandwidth",
                metric("MB/s", perIteration(point, ns -> point.scale().bandwidthMbS(size, ns))));
        secondary.set("messageRate", metric("msg/s", perIteration(point, point.scale()::messagesPerSecond)));
        addPercentile(secondary, "p0.50", point, Figures::latencyP50Ns);
        addPercentile(secondary, "p0.99", point, Figures::latencyP99Ns);
        addPercentile(secondary, "p0.999", point, Figures::latencyP999Ns);
        addPercentile(secondary, "p1.00", point, Figures::latencyMaxNs);
        if (point.jmhScoreNs().isPresent()) {
            secondary.set(
                    "jmh.score",
                    metric(
                            "ns/op",
                            perFork(
                                    point.forks(),
                                    fork -> fork.jmh() == null
                                            ? null
                                            : fork.jmh().scoreNs())));
        }
        point.profiled().forEach((label, forks) -> {
            if (forks.get(0).score() != null) {
                secondary.set(label, metric(forks.get(0).unit(), perFork(forks, JmhTrial.Reading::score)));
            }
        });
    }

    /** Its score is that of all samples together, and its raw data are each fork's own, if all have one. */
    private static void addPercentile(
            ObjectNode secondary, String name, Point point, Function<Figures, @Nullable Double> figure) {
        Double latencyNs = figure.apply(point.measured());
        if (latencyNs != null) {
            ObjectNode metric = metric("ns/op", List.of(List.of(latencyNs)));
            List<List<Double>> forks = perFork(point.forks(), fork -> figure.apply(fork.figures()));
            secondary.set(
                    "latency:" + name,
                    forks.size() == point.forks().size()
                            ? metric.set("rawData", Json.MAPPER.valueToTree(forks))
                            : metric);
        }
    }

    private static <T> List<List<Double>> perFork(List<T> forks, Function<T, @Nullable Double> figure) {
        return forks.stream()
                .flatMap(fork -> Stream.ofNullable(figure.apply(fork)))
                .map(List::of)
                .toList();
    }

    private static List<List<Double>> perIteration(Point point, UnaryOperator<Double> fromLatencyNs) {
        return point.forks().stream()
                .map(fork -> requireNonNull(fork.samples()).iterations().stream()
                        .map(iteration -> point.scale().latencyNs((double) iteration.totalNs() / iteration.samples()))
                        .map(fromLatencyNs)
                        .toList())
                .toList();
    }

    /** As in JMH, the error pools all iterations, and one that is undefined is the string "NaN". */
    private static ObjectNode metric(String unit, List<List<Double>> forks) {
        ListStatistics statistics = new ListStatistics();
        forks.forEach(fork -> fork.forEach(statistics::addValue));
        ObjectNode metric = Json.MAPPER.createObjectNode();
        metric.put("score", statistics.getMean()).put("scoreError", statistics.getMeanErrorAt(CONFIDENCE));
        double[] interval = statistics.getConfidenceIntervalAt(CONFIDENCE);
        metric.putArray("scoreConfidence").add(interval[0]).add(interval[1]);
        ObjectNode percentiles = metric.putObject("scorePercentiles");
        PERCENTILES.forEach(rank -> percentiles.put(rank.toString(), statistics.getPercentile(rank)));
        metric.put("scoreUnit", unit).set("rawData", Json.MAPPER.valueToTree(forks));
        return metric;
    }
}
