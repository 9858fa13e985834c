package org.linkgauge.internal.format.html;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/**
 * One figure of one series of a matrix, for the page's heat map.
 *
 * @param figure what its cells hold, such as "Median one-way latency (µs)"
 * @param ranks a short name for each
 * @param bandwidthAtOneNs a cell's bandwidth is this over its time; null for a series that tells of latency
 * @param blamed whether the first finding shows in it
 * @param block 0 for a matrix that is given whole. A larger one has, for each listed pair, its two ranks and its code as
 *     u32s. A row with too many pairs lists only the worst in each block of this many columns; it is 1 if none has.
 * @param cells row by row, deflated, in Base64: for each pair a little-endian u16 that is 0 if it was not measured,
 *     65535 if it failed, and otherwise 1000 times the natural logarithm of its time in nanoseconds
 */
record HeatMapData(
        String title,
        String figure,
        List<String> ranks,
        List<String> devices,
        @Nullable Double bandwidthAtOneNs,
        double precision,
        boolean blamed,
        int block,
        String cells) {
    private static final int FAILED = 0xFFFF;

    /** Above this many ranks, times are kept to 1% and not 0.1%, which halves the page. */
    private static final int MOST_FINE_RANKS = 512;

    private static final int MOST_WHOLE_RANKS = 2048;
    private static final int MOST_LISTED = 1 << 20;

    /** Each series has a map of its typical figure. Stalls leave that alone, so a second map has the mean of each pair's worst pass. */
    static List<HeatMapData> of(Source source, String prefix) {
        List<HeatMapData> maps = new ArrayList<>();
        Map<String, Object> evidence =
                source.findings().stream().findFirst().map(Finding::evidence).orElse(Map.of());
        boolean stalls = evidence.containsKey("longest_stall_ns") || evidence.containsKey("times");
        source.matrix().ifPresent(matrix -> {
            for (int index = 0; index < matrix.series().size(); index++) {
                Series series = matrix.series().get(index);
                boolean blamed = shows(series, evidence);
                boolean second = matrix.soak() != null
                        || (source.ours()
                                && series.measuresLatency()
                                && (blamed || matrix.ranks().size() <= MOST_FINE_RANKS));
                maps.add(of(source, prefix, index, false, blamed && !(second && stalls)));
                if (second) {
                    maps.add(of(source, prefix, index, true, blamed && stalls));
                }
            }
        });
        return maps;
    }

    private static boolean shows(Series series, Map<String, Object> evidence) {
        long size = series.key().sizeBytes();
        if (evidence.get("size_bytes") instanceof Number blamed) {
            return blamed.longValue() == size && series.key().pattern().equals(evidence.get("pattern"));
        }
        return !(evidence.get("failing_bytes") instanceof Number failing) || failing.longValue() <= size;
    }

    private static HeatMapData of(Source source, String prefix, int index, boolean worstMean, boolean blamed) {
        Matrix matrix = source.matrix().orElseThrow();
        Series series = matrix.series().get(index);
        int ranks = matrix.ranks().size();
        int step = ranks > MOST_FINE_RANKS ? 10 : 1;
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        boolean whole = ranks <= MOST_WHOLE_RANKS;
        int perRow = Math.max(1, MOST_LISTED / ranks);
        int block = whole ? 0 : 1;
        char[] codes = new char[ranks];
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        try (OutputStream out = new DeflaterOutputStream(Base64.getEncoder().wrap(packed), deflater, 1 << 16)) {
            for (int src = 0; src < ranks; src++) {
                List<Cell> latest = source.pairs().row(index, src);
                if (worstMean) {
                    source.pairs()
                            .history(
                                    index,
                                    src,
                                    cell -> codes[cell.dst()] =
                                            (char) Math.max(codes[cell.dst()], code(cell, cell.meanNs(), step)));
                } else {
                    latest.forEach(cell -> codes[cell.dst()] = (char) code(cell, series.typicalNs(cell), step));
                }
                int[] columns = latest.stream().mapToInt(Cell::dst).toArray();
                if (whole) {
                    ByteBuffer row = ByteBuffer.allocate(2 * ranks).order(ByteOrder.LITTLE_ENDIAN);
                    row.asCharBuffer().put(codes);
                    out.write(row.array());
                } else {
                    int own = columns.length > perRow ? (ranks + perRow - 1) / perRow : 1;
                    block = Math.max(block, own);
                    out.write(listed(src, columns, codes, own));
                }
                for (int dst : columns) {
                    codes[dst] = 0;
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            deflater.end();
        }
        boolean several = matrix.ranks().stream().anyMatch(rank -> rank.localRank() > 0);
        return new HeatMapData(
                prefix + Titles.point(series.key()),
                Names.capital(series.figureName(source.ours() && !worstMean)) + " (" + series.unit() + ")"
                        + (matrix.soak() == null ? "" : worstMean ? ", worst pass" : ", last pass"),
                matrix.ranks().stream()
                        .map(rank -> rank.host() + (several ? "/" + rank.localRank() : ""))
                        .toList(),
                matrix.ranks().stream()
                        .map(rank -> Objects.requireNonNullElse(rank.device(), ""))
                        .toList(),
                series.measuresLatency() ? null : series.bandwidthMbS(1),
                step / 1000.0,
                blamed,
                block,
                packed.toString(StandardCharsets.US_ASCII));
    }

    /** The worst of each block among some columns, which rise. */
    private static byte[] listed(int src, int[] columns, char[] codes, int block) {
        ByteBuffer row = ByteBuffer.allocate(3 * Integer.BYTES * columns.length).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = 0; at < columns.length; ) {
            int worst = columns[at];
            for (int end = (worst / block + 1) * block; at < columns.length && columns[at] < end; at++) {
                worst = codes[columns[at]] > codes[worst] ? columns[at] : worst;
            }
            row.putInt(src).putInt(worst).putInt(codes[worst]);
        }
        return Arrays.copyOf(row.array(), row.position());
    }

    private static long code(Cell cell, double timeNs, int step) {
        if (!cell.ok()) {
            return cell.state().status() == Point.Status.FAILED ? FAILED : 0;
        }
        return Math.max(1, Math.min(FAILED - 1, step * Math.round(1000 * Math.log(timeNs) / step)));
    }
}
