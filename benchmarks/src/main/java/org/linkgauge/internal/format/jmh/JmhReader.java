package org.linkgauge.internal.format.jmh;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.Importer;
import org.linkgauge.internal.format.InputFile;
import org.linkgauge.internal.result.Disturbance;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Source;

/** Reads JMH's JSON. Linkgauge's own benchmarks get the keys that {@code run} gives them; any other keeps its name. */
public final class JmhReader implements Importer {
    private static final Pattern OURS = Pattern.compile("org\\.linkgauge\\.benchmark\\.([\\w-]+)\\.message");
    private static final Pattern RANKS = Pattern.compile("(\\d{1,9})-(-1|\\d{1,9})");

    private static final Map<String, Double> NANOS =
            Map.of("ns", 1.0, "us", 1e3, "ms", 1e6, "s", 1e9, "min", 60e9, "hr", 3600e9, "day", 86_400e9);
    private static final Map<String, String> FACTS = Map.of(
            "jdkVersion", "jdk",
            "jvm", "jvm",
            "vmName", "vm_name",
            "vmVersion", "vm_version",
            "warmupTime", "warmup_time",
            "measurementTime", "measurement_time");

    @Override
    public boolean recognizes(InputFile file) {
        return file.json().path(0).has("primaryMetric");
    }

    @Override
    public Source read(InputFile file) {
        return file.reading(() -> read(file.name(), file.json()));
    }

    private static Source read(String name, JsonNode benchmarks) {
        Map<PointKey, List<Fork>> points = new LinkedHashMap<>();
        Set<String> options = values(benchmarks, "options");
        Set<String> peers = values(benchmarks, "peer");
        for (JsonNode benchmark : benchmarks) {
            if (!benchmark.path("benchmark").isTextual() || !benchmark.has("primaryMetric")) {
                throw new UsageException("it is damaged: an item lacks its benchmark or primaryMetric");
            }
            PointKey key = key(
                    benchmark,
                    (peers.size() > 1 ? " to " + benchmark.at("/params/peer").asText() : "")
                            + (options.size() > 1
                                    ? " " + benchmark.at("/params/options").asText()
                                    : ""));
            addForks(benchmark, key, points.computeIfAbsent(key, unused -> new ArrayList<>()));
        }
        List<Point> read = new ArrayList<>();
        points.forEach((key, forks) -> read.add(
                forks.isEmpty()
                        ? Point.without(key, Point.Status.FAILED, "JMH gave it no score")
                        : Point.imported(key, forks)));
        JsonNode first = benchmarks.get(0);
        Map<String, String> environment = new TreeMap<>();
        environment.put("tool", "JMH " + first.path("jmhVersion").asText());
        FACTS.forEach((theirs, ours) -> {
            if (first.hasNonNull(theirs)) {
                environment.put(ours, first.path(theirs).asText());
            }
        });
        List<String> arguments = new ArrayList<>();
        first.path("jvmArgs").forEach(argument -> arguments.add(argument.asText()));
        environment.put("jvm_args", String.join(" ", arguments));
        Map.of("options", options, "peer", peers)
                .forEach((param, values) ->
                        values.stream().reduce((a, b) -> a + ", " + b).ifPresent(text -> environment.put(param, text)));
        return Source.imported(name, read, new Source.Origin("jmh", environment, List.of()));
    }

    private static Set<String> values(JsonNode benchmarks, String param) {
        return benchmarks
                .valueStream()
                .filter(benchmark ->
                        OURS.matcher(benchmark.path("benchmark").asText()).matches())
                .map(benchmark -> benchmark.path("params").path(param))
                .filter(JsonNode::isTextual)
                .map(JsonNode::asText)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** {@code variant}: the peer and the options where a file has several, which become part of the transport. */
    private static PointKey key(JsonNode benchmark, String variant) {
        Map<String, String> params = new TreeMap<>();
        benchmark
                .path("params")
                .properties()
                .forEach(param -> params.put(param.getKey(), param.getValue().asText()));
        String name = benchmark.path("benchmark").asText();
        String mode = benchmark.path("mode").asText();
        Matcher ours = OURS.matcher(name);
        if (!ours.matches()) {
            String size = params.getOrDefault("size", "");
            boolean sized = size.matches("\\d{1,12}") && params.remove("size", size);
            int threads = benchmark.path("threads").asInt(1);
            String title = name + (params.isEmpty() ? "" : " " + params) + (threads > 1 ? " threads=" + threads : "");
            long bytes = sized ? Long.parseLong(size) : 0;
            return new PointKey("jmh", title, mode, "host", "host", "direct", bytes, 1, null, false, 0, 1);
        }
        String pattern =
                (params.containsKey("load") ? PatternInfo.LOADED : PatternInfo.ofBenchmark(ours.group(1))).name();
        Matcher ranks = RANKS.matcher(params.getOrDefault("ranks", ""));
        boolean named = ranks.matches();
        String[] memory = params.getOrDefault("memory", "host").split(":", -1);
        long size = Sizes.parse(params.getOrDefault("size", "0"));
        String window = params.getOrDefault("window", "1");
        return new PointKey(
                params.getOrDefault("transport", "tcp") + variant,
                pattern,
                params.getOrDefault("operation", "send") + (mode.equals("avgt") ? "" : " " + mode),
                memory[0],
                memory[memory.length - 1],
                params.getOrDefault("path", "direct"),
                size,
                window.matches("\\d{1,9}") ? Integer.parseInt(window) : autoWindow(size),
                params.get("load"),
                Boolean.parseBoolean(params.get("checked")),
                named ? Integer.parseInt(ranks.group(1)) : 0,
                named ? Integer.parseInt(ranks.group(2)) : 1,
                benchmark.at("/params/pairs").asInt(1),
                Boolean.parseBoolean(params.get("in_place")));
    }

    /** What the parameter {@code window=auto} comes to: 64 messages, or as many as fit in 256 MiB. */
    private static int autoWindow(long sizeBytes) {
        return (int) Math.max(1, Math.min(64, (256L << 20) / Math.max(1, sizeBytes)));
    }

    /** A fork's iterations are not independent, so they make one figure. A file without raw data is one fork. */
    private static void addForks(JsonNode benchmark, PointKey key, List<Fork> forks) {
        JsonNode metric = times(benchmark, key);
        UnaryOperator<Double> nanos = converter(metric.path("scoreUnit").asText());
        List<NavigableMap<Double, Long>> distributions = new ArrayList<>();
        for (JsonNode fork : metric.path("rawData")) {
            NavigableMap<Double, Long> scores = new TreeMap<>();
            fork.forEach(score -> count(scores, score, 1));
            distributions.add(scores);
        }
        for (JsonNode fork : metric.path("rawDataHistogram")) {
            NavigableMap<Double, Long> samples = new TreeMap<>();
            fork.forEach(iteration -> iteration.forEach(
                    bin -> count(samples, bin.path(0), bin.path(1).asLong())));
            distributions.add(samples);
        }
        boolean sampled = !metric.path("rawDataHistogram").isEmpty();
        if (distributions.isEmpty()) {
            distributions.add(new TreeMap<>());
            count(distributions.get(0), metric.path("score"), 1);
        }
        for (int fork = 0; fork < distributions.size(); fork++) {
            NavigableMap<Double, Long> values = distributions.get(fork);
            long count = values.values().stream().mapToLong(Long::longValue).sum();
            double sum = values.entrySet().stream()
                    .mapToDouble(bin -> bin.getKey() * bin.getValue())
                    .sum();
            if (sum > 0) {
                double meanNs = nanos.apply(sum / count);

                Figures figures = Figures.imported(
                        meanNs,
                        sampled ? nanos.apply(percentile(values, count, 0.5)) : secondaryNs(benchmark, "p0.50", fork),
                        sampled && count >= 100
                                ? nanos.apply(percentile(values, count, 0.99))
                                : secondaryNs(benchmark, "p0.99", fork),
                        bandwidthMbS(benchmark, key, meanNs));
                forks.add(Fork.imported(
                        forks.size() + 1,
                        figures,
                        Disturbance.namedIn(
                                benchmark.path(JmhWriter.DISTURBANCES).asText())));
            }
        }
    }

    /** The stopwatch's times where plain JMH stored them, as the bandwidth and the percentiles are by that clock. */
    private static JsonNode times(JsonNode benchmark, PointKey key) {
        JsonNode stopwatch = benchmark.at("/secondaryMetrics/latency");
        return !key.transport().equals("jmh") && stopwatch.has("rawData") ? stopwatch : benchmark.path("primaryMetric");
    }

    /** A percentile of one of our benchmarks in a fork: that of all its samples, or else the median of its iterations'. */
    private static @Nullable Double secondaryNs(JsonNode benchmark, String percentile, int fork) {
        JsonNode metric = benchmark.path("secondaryMetrics").path("latency:" + percentile);
        int forks = benchmark.at("/primaryMetric/rawData").size();
        NavigableMap<Double, Long> values = new TreeMap<>();
        if (forks <= 1) {
            count(values, metric.path("score"), 1);
        } else if (metric.path("rawData").size() == forks) {
            metric.path("rawData").path(fork).forEach(value -> count(values, value, 1));
        }
        long count = values.values().stream().mapToLong(Long::longValue).sum();
        return count == 0 || !OURS.matcher(benchmark.path("benchmark").asText()).matches()
                ? null
                : converter(metric.path("scoreUnit").asText()).apply(percentile(values, count, 0.5));
    }

    /** Time times bandwidth is a constant of a point. A file of {@code run} shows it, and of a pair it is known. */
    private static @Nullable Double bandwidthMbS(JsonNode benchmark, PointKey key, double meanNs) {
        JsonNode metric = times(benchmark, key);
        JsonNode times = metric.path("rawData");
        for (int fork = 0; fork < times.size() && !key.transport().equals("jmh"); fork++) {
            for (int iteration = 0; iteration < times.get(fork).size(); iteration++) {
                JsonNode time = times.get(fork).path(iteration);
                JsonNode stored = benchmark
                        .at("/secondaryMetrics/bandwidth/rawData")
                        .path(fork)
                        .path(iteration);
                if (time.isNumber() && stored.isNumber()) {
                    return stored.doubleValue()
                            * converter(metric.path("scoreUnit").asText()).apply(time.doubleValue())
                            / meanNs;
                }
            }
        }
        return key.info()
                .pairScale()
                .map(scale -> scale.onPairs(key.pairs()).bandwidthMbS(key.sizeBytes(), meanNs))
                .orElse(null);
    }

    /** JMH writes what is not finite as a string, such as "NaN". */
    private static void count(Map<Double, Long> values, JsonNode value, long times) {
        if (value.isNumber() && times > 0) {
            values.merge(value.doubleValue(), times, Long::sum);
        }
    }

    private static double percentile(NavigableMap<Double, Long> values, long count, double share) {
        long seen = 0;
        for (Map.Entry<Double, Long> bin : values.entrySet()) {
            seen += bin.getValue();
            if (seen >= share * count) {
                return bin.getKey();
            }
        }
        return values.lastKey();
    }

    private static UnaryOperator<Double> converter(String unit) {
        Double perOperation = NANOS.get(unit.replaceFirst("/op$", ""));
        if (perOperation != null) {
            return score -> score * perOperation;
        }
        Double period = NANOS.get(unit.replaceFirst("^ops/", ""));
        if (period != null) {
            return score -> period / score;
        }
        throw new UsageException("its unit '" + unit + "' is neither a time per operation nor operations per time");
    }
}
