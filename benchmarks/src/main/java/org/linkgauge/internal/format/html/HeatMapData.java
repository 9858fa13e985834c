package org.linkgauge.internal.format.html;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/**
 * One series of a matrix for the page's heat map.
 *
 * @param mbSTimesNs a cell's bandwidth is this over its time; null for a series that tells of latency
 * @param cells row by row, deflated, in Base64: for each pair a little-endian u16 that is 0 if it was not measured,
 *     65535 if it failed, and otherwise 1000 times the natural logarithm of its time in nanoseconds
 */
record HeatMapData(
        String title, List<String> ranks, @Nullable Double mbSTimesNs, double precision, String cells) {
    private static final int FAILED = 0xFFFF;

    /** Above this many ranks, times are kept to 1% and not 0.1%, which halves the page. */
    private static final int MOST_FINE_RANKS = 512;

    static HeatMapData of(Source source, Matrix matrix, int index) {
        Series series = matrix.series().get(index);
        int ranks = matrix.ranks().size();
        int step = ranks > MOST_FINE_RANKS ? 10 : 1;
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        try (OutputStream out = new DeflaterOutputStream(Base64.getEncoder().wrap(packed), deflater, 1 << 16)) {
            for (int src = 0; src < ranks; src++) {
                ByteBuffer row = ByteBuffer.allocate(2 * ranks).order(ByteOrder.LITTLE_ENDIAN);
                source.pairs()
                        .row(index, src)
                        .forEach(cell -> row.putShort(2 * cell.dst(), (short) code(series, cell, step)));
                out.write(row.array());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            deflater.end();
        }
        return new HeatMapData(
                Titles.point(series.key()),
                matrix.ranks().stream()
                        .map(rank -> rank.host() + (rank.device() == null ? "" : " " + rank.device()))
                        .toList(),
                series.measuresLatency() ? null : series.bandwidthMbS(1),
                step / 1000.0,
                packed.toString(StandardCharsets.US_ASCII));
    }

    private static long code(Series series, Cell cell, int step) {
        if (!cell.ok()) {
            return cell.state().status() == Point.Status.FAILED ? FAILED : 0;
        }
        return Math.max(1, Math.min(FAILED - 1, step * Math.round(1000 * Math.log(series.typicalNs(cell)) / step)));
    }
}
