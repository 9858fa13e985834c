package org.linkgauge.internal.analysis.diagnosis;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Samples;
import org.linkgauge.internal.result.Scale;
import org.linkgauge.internal.result.Series;

/** A made-up cluster: hosts n00, n01... with 16 below each switch, and times that scatter by 3%. */
public final class Cluster implements Pairs, Retester {
    private static final int HOSTS_PER_SWITCH = 16;

    private final int perHost;
    private double noise;
    private final Matrix matrix;
    private BiPredicate<Integer, Integer> slow = (src, dst) -> false;
    private BiPredicate<Integer, Integer> congested = (src, dst) -> false;
    private BiPredicate<Integer, Integer> dead = (src, dst) -> false;

    public Cluster(int hosts, int perHost) {
        this.perHost = perHost;
        List<String> names = IntStream.range(0, hosts)
                .mapToObj(host -> String.format(Locale.ROOT, "n%02d", host))
                .toList();
        List<Matrix.Switch> switches = new ArrayList<>(List.of(new Matrix.Switch("top", 1, names)));
        for (int first = 0; first < hosts; first += HOSTS_PER_SWITCH) {
            switches.add(new Matrix.Switch(
                    "s" + first / HOSTS_PER_SWITCH,
                    0,
                    names.subList(first, Math.min(hosts, first + HOSTS_PER_SWITCH))));
        }
        PointKey key = new PointKey(
                "verbs", "unidirectional", "send", "host", "host", "direct", 1 << 20, 4, null, false, -1, -1);
        List<Endpoint> ranks =
                Endpoint.on(names.stream()
                                .flatMap(name -> Collections.nCopies(perHost, name).stream())
                                .toList())
                        .stream()
                        .map(rank -> rank.withPort(
                                "mlx5_" + rank.localRank() + ":1",
                                "100 Gb/sec (4X EDR)",
                                Map.of(),
                                Map.of("symbol_error", 7L)))
                        .toList();
        matrix = Matrix.of(ranks, List.of(new Series(key, new Scale(4, 1), Route.UNKNOWN)))
                .withSwitches(switches);
    }

    /** These pairs take twice as long, alone too. */
    public Cluster slow(BiPredicate<Integer, Integer> pairs) {
        slow = pairs;
        return this;
    }

    /** These take three times as long, but not alone. */
    Cluster congested(BiPredicate<Integer, Integer> pairs) {
        congested = pairs;
        return this;
    }

    /** Beside others, each pair takes up to this share longer. */
    Cluster noisy(double share) {
        noise = share;
        return this;
    }

    public Cluster dead(BiPredicate<Integer, Integer> pairs) {
        dead = pairs;
        return this;
    }

    public Matrix matrix() {
        return matrix;
    }

    @Override
    public List<Cell> row(int series, int src) {
        return IntStream.range(0, matrix.ranks().size())
                .filter(dst -> dst != src)
                .mapToObj(dst -> dead.test(src, dst)
                        ? Cell.without(0, src, dst, 1, Cell.State.DEAD)
                        : Cell.ofMean(
                                0,
                                src,
                                dst,
                                1 + (src + dst) % 7,
                                10,
                                aloneNs(src, dst)
                                        * (congested.test(src, dst)
                                                ? 3
                                                : 1 + noise * new SplittableRandom(dst * 7919L + src).nextDouble())))
                .toList();
    }

    @Override
    public Optional<Measured> alone(int series, int src, int dst, long leastNs, int leastSamples) {
        long windowNs = (long) (4 * aloneNs(src, dst));
        Histogram histogram = new Histogram(3);
        histogram.recordValue(windowNs);
        Samples samples = Samples.of(List.of(new Samples.Iteration(1, windowNs)), windowNs, windowNs, histogram);
        return Optional.of(new Measured(Cell.of(series, src, dst, 0, new Scale(4, 1), samples, histogram), samples));
    }

    /** About 10,000 MB/s below one switch; healthy pairs within a host are faster, and those further away slower. */
    private double aloneNs(int src, int dst) {
        double scatter = 1 + 0.03 * new SplittableRandom(src * 100_003L + dst).nextDouble(-1, 1);
        if (src / perHost == dst / perHost) {
            return 30_000 * scatter;
        }
        boolean near = src / perHost / HOSTS_PER_SWITCH == dst / perHost / HOSTS_PER_SWITCH;
        return (near ? 105_000 : 150_000) * scatter * (slow.test(src, dst) ? 2 : 1);
    }
}
