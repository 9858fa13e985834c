package org.linkgauge.internal.analysis.trend;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.Source;

/**
 * The median pair of each host in one series of a matrix. A host may have as few as three pairs, so one with a drained host
 * counts for that host alone. Pairs within a host count only if there is no other host.
 *
 * @param sendingNs by host, of the pairs that it starts; a host without a measured pair is left out
 */
public record HostFigures(Series series, Map<String, Double> sendingNs, Map<String, Double> receivingNs) {
    /** Of more pairs than this, an even sample stands for all. */
    private static final int MOST_PAIRS = 256;

    /** One for each series. */
    public static List<HostFigures> of(Source source) {
        Set<String> drained = Set.copyOf(source.result().drain());
        return source.matrix().stream()
                .flatMap(matrix -> IntStream.range(0, matrix.series().size())
                        .mapToObj(index -> of(matrix, index, source.pairs(), drained)))
                .toList();
    }

    /** The worse of a host's two directions. */
    public Map<String, Double> worseNs() {
        Map<String, Double> worse = new LinkedHashMap<>(sendingNs);
        receivingNs.forEach((host, ns) -> worse.merge(host, ns, Math::max));
        return worse;
    }

    private static HostFigures of(Matrix matrix, int index, Pairs pairs, Set<String> drained) {
        Series series = matrix.series().get(index);
        boolean oneHost = matrix.ranks().stream().map(Endpoint::host).distinct().count() == 1;
        Map<String, Sample> sending = new LinkedHashMap<>();
        Map<String, Sample> receiving = new LinkedHashMap<>();
        for (Endpoint src : matrix.ranks()) {
            for (Cell cell : pairs.row(index, src.rank())) {
                String dst = matrix.ranks().get(cell.dst()).host();
                if (!cell.ok() || (!oneHost && dst.equals(src.host()))) {
                    continue;
                }
                if (drained.contains(src.host()) || !drained.contains(dst)) {
                    sending.computeIfAbsent(src.host(), unused -> new Sample()).add(series.typicalNs(cell));
                }
                if (drained.contains(dst) || !drained.contains(src.host())) {
                    receiving.computeIfAbsent(dst, unused -> new Sample()).add(series.typicalNs(cell));
                }
            }
        }
        return new HostFigures(series, medians(sending), medians(receiving));
    }

    private static Map<String, Double> medians(Map<String, Sample> samples) {
        Map<String, Double> medians = new LinkedHashMap<>();
        samples.forEach((host, sample) -> medians.put(host, sample.median()));
        return medians;
    }

    /** Keeps every value, then every second, every fourth and so on. */
    private static final class Sample {
        private final double[] kept = new double[MOST_PAIRS];
        private int size;
        private long seen;
        private int every = 1;

        void add(double value) {
            if (seen++ % every != 0) {
                return;
            }
            if (size == MOST_PAIRS) {
                size /= 2;
                every *= 2;
                IntStream.range(0, size).forEach(at -> kept[at] = kept[2 * at]);
            }
            kept[size++] = value;
        }

        /** The better of two middle values, since a disturbance can only slow a pair. */
        double median() {
            return Arrays.stream(kept, 0, size).sorted().toArray()[(size - 1) / 2];
        }
    }
}
