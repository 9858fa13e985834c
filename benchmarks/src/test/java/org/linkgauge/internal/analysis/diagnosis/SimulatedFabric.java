package org.linkgauge.internal.analysis.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.HdrHistogram.Histogram;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Criterion;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Samples;
import org.linkgauge.internal.result.Scale;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.testing.ResultFixtures;

/**
 * Hosts n0, n1... with a ping-pong of 20 us one way, and a stream of 50 MB/s. Each exchange is simulated on a clock of its
 * own, so that loss and outages meet the measurements as they would on a real link.
 */
final class SimulatedFabric implements Pairs, Retester {
    private static final List<Series> SERIES = List.of(
            new Series(PointKey.plain("verbs", "pingpong", 8, 1).between(-1, -1), new Scale(2, 1), Route.UNKNOWN),
            new Series(
                    PointKey.plain("verbs", "unidirectional", 1_000_000, 4).between(-1, -1),
                    new Scale(4, 1),
                    Route.UNKNOWN));

    /** One exchange, which a fault may change. */
    static final class Exchange {
        int series;
        int src;
        int dst;
        int pass;
        boolean alone;
        double nowNs;
        double ns;
        double excusedNs;
        int retransmissions;

        boolean between(int a, int b) {
            return (src == a && dst == b) || (src == b && dst == a);
        }

        boolean touches(int rank) {
            return src == rank || dst == rank;
        }
    }

    final Random random;
    final Set<List<Integer>> retested = new HashSet<>();
    private final Consumer<Exchange> fault;
    private final Map<List<Integer>, List<Cell>> cells = new HashMap<>();
    private Matrix matrix;
    private double nowNs;

    SimulatedFabric(int hosts, int passes, long seed, BiConsumer<Exchange, Random> fault) {
        random = new Random(seed);
        this.fault = exchange -> fault.accept(exchange, random);
        nowNs = 1e18 + 1e10 * random.nextDouble();
        matrix = new Matrix(
                Endpoint.on(ResultFixtures.hosts(hosts)),
                SERIES,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                passes > 1 ? new Matrix.Soak(passes, 60) : null,
                List.of(),
                List.of(),
                0);
        for (int pass = 1; pass <= passes; pass++) {
            for (int pair = 0; pair < hosts * hosts; pair++) {
                for (int series = 0; series < SERIES.size() && pair / hosts != pair % hosts; series++) {
                    cells.computeIfAbsent(List.of(series, pair / hosts), unused -> new ArrayList<>())
                            .add(measure(series, pair / hosts, pair % hosts, pass, 20_000_000, 3)
                                    .cell());
                }
            }
        }
    }

    SimulatedFabric withErrors(int rank, String counter, long count) {
        List<Endpoint> ranks = new ArrayList<>(matrix.ranks());
        ranks.set(rank, ranks.get(rank).withPort("mlx5_0:1", null, Map.of(), Map.of(counter, count)));
        matrix = Matrix.of(ranks, SERIES);
        return this;
    }

    /** The hosts are virtual, and take turns on the two cores of one machine. */
    SimulatedFabric onTwoCores() {
        matrix = Matrix.of(
                matrix.ranks().stream()
                        .map(rank -> rank.pinned(0, rank.rank() % 2))
                        .toList(),
                SERIES);
        return this;
    }

    /** Diagnoses it with retests, and checks that the stored matrix alone leads to the same findings. */
    Result diagnose(Map<Criterion, Double> limits) {
        Result live = diagnose(limits, this);
        assertThat(diagnose(limits, Retester.NONE).findings()).isEqualTo(live.findings());
        return live;
    }

    Result diagnose(Map<Criterion, Double> limits, Retester retester) {
        Diagnosis diagnosis = new Diagnosis(matrix, this, new Expectations(limits), Tolerances.USUAL, retester);
        matrix = matrix.withRetests(diagnosis.retests());
        return ResultFixtures.result("")
                .withMatrix(matrix.withNotes(diagnosis.notes(matrix)))
                .judgedAnew(diagnosis.findings(matrix), diagnosis.review(matrix));
    }

    void keepRetests(int count) {
        matrix = matrix.withRetests(matrix.retests().subList(0, count));
    }

    @Override
    public List<Cell> row(int series, int src) {
        List<Cell> all = cells.get(List.of(series, src));
        return all.subList(all.size() - matrix.ranks().size() + 1, all.size());
    }

    @Override
    public void history(int series, int src, Consumer<Cell> reader) {
        cells.get(List.of(series, src)).forEach(reader);
    }

    @Override
    public Optional<Measured> alone(int series, int src, int dst, long leastNs, int leastSamples) {
        retested.add(List.of(src, dst));
        return Optional.of(measure(series, src, dst, 0, leastNs, Math.max(3, leastSamples)));
    }

    /** Pass 0 is a retest. */
    private Measured measure(int series, int src, int dst, int pass, long leastNs, int leastSamples) {
        Histogram histogram = new Histogram(3);
        LongSummaryStatistics times = new LongSummaryStatistics();
        Exchange exchange = new Exchange();
        exchange.series = series;
        exchange.src = src;
        exchange.dst = dst;
        exchange.pass = pass;
        exchange.alone = pass == 0;
        while (times.getSum() < leastNs || times.getCount() < leastSamples) {
            exchange.nowNs = nowNs;
            exchange.ns = (series == 0 ? 40e3 : 80e6) * (1 + 0.04 * random.nextDouble());
            fault.accept(exchange);
            histogram.recordValue((long) exchange.ns);
            times.accept((long) exchange.ns);
            nowNs += exchange.ns;
        }
        Samples samples = Samples.of(
                List.of(new Samples.Iteration(times.getCount(), times.getSum())),
                times.getMin(),
                times.getMax(),
                histogram);
        Cell.Context context =
                new Cell.Context(Math.max(1, pass), (long) (nowNs / 1e6), exchange.excusedNs, exchange.retransmissions);
        return new Measured(
                Cell.of(series, src, dst, 1, SERIES.get(series).scale(), samples, histogram)
                        .in(context),
                samples);
    }
}
