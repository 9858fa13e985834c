package org.linkgauge.internal.format.jmh;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.result.Entry;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;

/** Any results in JMH's layout. Ours are written as in {@code jmh.json}; another tool's have one score per fork. */
public final class TidyJmh {
    private TidyJmh() {}

    public static String render(List<Source> sources) {
        ArrayNode benchmarks = Json.MAPPER.createArrayNode();
        for (Source source : sources) {
            for (Entry entry : source.entries()) {
                Result result = source.result();
                Point point = entry.point();
                if (result != null && point != null && entry.overall() != null) {
                    JmhJson.add(benchmarks, result, point);
                } else if (entry.overall() != null && entry.overall().latencyMeanNs() != null) {
                    addForeign(benchmarks.addObject(), entry);
                }
            }
        }
        return Json.pretty(benchmarks);
    }

    private static void addForeign(ObjectNode benchmark, Entry entry) {
        PointKey key = entry.key();
        boolean unrelated = key.transport().equals("jmh");
        benchmark.put("benchmark", unrelated ? key.pattern() : JmhJson.benchmarkName(key.pattern()));
        String mode = unrelated ? key.operation() : "avgt";
        boolean rate = mode.equals("thrpt");
        benchmark.put("mode", mode).put("threads", 1).put("forks", entry.forks().size());
        benchmark.put("measurementIterations", 1);
        if (unrelated) {
            benchmark.putObject("params").put("size", Long.toString(key.sizeBytes()));
        } else {
            JmhJson.addParams(benchmark, key);
        }
        List<List<Double>> scores = entry.forks().stream()
                .map(fork -> requireNonNull(fork.latencyMeanNs()))
                .map(ns -> List.of(rate ? 1e9 / ns : ns))
                .toList();
        benchmark.set("primaryMetric", JmhJson.metric(rate ? "ops/s" : "ns/op", scores));
        benchmark.putObject("secondaryMetrics");
    }
}
