package org.linkgauge.internal.testing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.format.registry.Sources;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Disturbance;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pace;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.RankRecord;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Samples;
import org.linkgauge.internal.result.Scale;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.ShardWriter;
import org.linkgauge.internal.result.Source;

/** Results with figures of a test's choosing, made by the same records as a run's. */
public final class ResultFixtures {
    public static final Instant NOON = Instant.parse("2026-03-02T12:00:00Z");

    private static final Scale ROUND_TRIP = new Scale(2, 1);

    /** The one-way time of a link; NaN for one that is cut. */
    public interface LinkTime {
        double ns(int src, int dst);
    }

    private ResultFixtures() {}

    public static PointKey key(long size) {
        return PointKey.plain("tcp", "pingpong", size, 1);
    }

    /** A fork for each one-way latency. Every message of a fork takes just that long. */
    public static Point point(PointKey key, double... forkNs) {
        Point point = Point.planned(key, ROUND_TRIP);
        for (int fork = 0; fork < forkNs.length; fork++) {
            long roundTripNs = Math.round(2 * forkNs[fork]);
            Histogram histogram = new Histogram(3);
            histogram.recordValueWithCount(roundTripNs, 1000);
            List<Samples.Iteration> iterations = List.of(new Samples.Iteration(1000, 1000 * roundTripNs));
            Route route = new Route("n1", "n2", "eth0", "eth0", "NIO", "tcp");
            point = point.withFork(
                    fork + 1, route, List.of(), Samples.of(iterations, roundTripNs, roundTripNs, histogram));
        }
        return point;
    }

    /** A fork of which only some figures are known. */
    public static Fork fork(int number, Double meanNs, Double p50Ns, Double p99Ns, Double mbS) {
        return Fork.imported(number, Figures.imported(meanNs, p50Ns, p99Ns, mbS), List.of());
    }

    public static Fork paced(Fork fork, Pace before, Pace after, boolean preempted) {
        return new Fork(
                fork.fork(),
                fork.route(),
                fork.figures(),
                preempted ? List.of(Disturbance.PREEMPTED) : List.of(),
                null,
                null,
                before,
                after,
                null);
    }

    /** A comparison looks only at the forks, so the first stands for the whole. */
    public static Point point(PointKey key, List<Fork> forks) {
        return new Point(
                key,
                Point.Status.OK,
                null,
                Route.UNKNOWN,
                ROUND_TRIP,
                forks.get(0).figures(),
                List.of(),
                forks);
    }

    public static Source source(String name, Instant started, Map<String, String> environment, List<Point> points) {
        return new Source(
                name,
                Result.imported("run", name, started, points, null),
                Pairs.NONE,
                new Source.Origin(Source.Origin.OURS, environment, List.of()));
    }

    public static Result result(String label, Instant started, Map<String, String> facts, Point... points) {
        List<RankRecord> ranks = List.of(
                new RankRecord(0, "n1", 0, facts, Map.of(), List.of()),
                new RankRecord(1, "n2", 0, facts, Map.of(), List.of()));
        Recording recording = new Recording(new Recording.Heading("run", List.of("run"), label, Map.of()), it -> {});
        recording.plan(List.of(points));
        recording.add(new JobRecord("tcp", 1, ranks));
        ObjectNode json = Json.MAPPER.valueToTree(recording.finish());
        return Json.MAPPER.convertValue(json.put("started", started.toString()), Result.class);
    }

    public static Result result(String label, Point... points) {
        return result(label, NOON, Map.of(), points);
    }

    public static Path store(Path folder, Result result) {
        TextFiles.writeAtomically(TextFiles.writableFolder(folder).resolve("result.json"), Json.pretty(result));
        return folder;
    }

    /** A matrix of 8-byte ping-pongs, with one rank on each host. */
    public static Path matrix(Path folder, List<String> hosts, LinkTime time) {
        return matrix(folder, NOON, hosts, time);
    }

    /** A folder with a matrix for each night. A link takes 1 us, give or take 3%, times the larger factor of its two hosts. */
    public static Path nights(Path folder, int nights, int hosts, ToDoubleBiFunction<Integer, Integer> factor) {
        Random noise = new Random(nights);
        IntStream.range(0, nights)
                .forEach(night -> matrix(
                        folder.resolve("night-" + night),
                        NOON.plus(Duration.ofDays(night)),
                        hosts(hosts),
                        (src, dst) -> 1000
                                * (1 + 0.03 * noise.nextGaussian())
                                * Math.max(factor.applyAsDouble(night, src), factor.applyAsDouble(night, dst))));
        return folder;
    }

    private static Path matrix(Path folder, Instant started, List<String> hosts, LinkTime time) {
        PointKey key = key(8).between(-1, -1);
        Matrix matrix = Matrix.of(Endpoint.on(hosts), List.of(new Series(key, ROUND_TRIP, Route.UNKNOWN)));
        store(
                folder,
                result(String.valueOf(folder.getFileName()), started, Map.of()).withMatrix(matrix));
        try (ShardWriter shards = new ShardWriter(folder, hosts.size())) {
            for (int src = 0; src < hosts.size(); src++) {
                for (int dst = 0; dst < hosts.size(); dst++) {
                    double ns = time.ns(src, dst);
                    if (src != dst) {
                        shards.add(
                                Double.isNaN(ns)
                                        ? Cell.without(0, src, dst, 1, Cell.State.DEAD)
                                        : new Cell(0, src, dst, 1, Cell.State.OK, 1000, ns, ns, ns, ns, ns, ns));
                    }
                }
            }
        }
        return folder;
    }

    public static List<String> hosts(int count) {
        return IntStream.range(0, count).mapToObj(number -> "n" + number).toList();
    }

    public static Source read(Path path) {
        return Sources.read(List.of(path.toString())).get(0);
    }
}
