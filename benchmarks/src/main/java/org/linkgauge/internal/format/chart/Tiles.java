package org.linkgauge.internal.format.chart;

import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Quantiles;
import org.linkgauge.internal.result.Series;

/**
 * One series of a matrix on a bounded grid. Where a tile stands for several pairs it has the worst, so that none can hide.
 *
 * @param worstNs by row and column: 0 if nothing was measured, and infinite if a pair failed
 * @param times the typical times of all pairs
 * @param preempted how many of them other work disturbed
 */
@SuppressWarnings("ArrayRecordComponent") // Tiles are never compared.
public record Tiles(int ranksPerTile, double[][] worstNs, Quantiles times, long preempted) {

    public static Tiles of(Matrix matrix, int index, Pairs pairs, int mostTiles) {
        Series series = matrix.series().get(index);
        int ranks = matrix.ranks().size();
        int perTile = (ranks + mostTiles - 1) / mostTiles;
        int tiles = (ranks + perTile - 1) / perTile;
        double[][] worstNs = new double[tiles][tiles];
        Quantiles times = new Quantiles();
        long preempted = 0;
        for (int src = 0; src < ranks; src++) {
            for (Cell cell : pairs.row(index, src)) {
                if (cell.state().status() != Point.Status.SKIPPED) {
                    double[] row = worstNs[src / perTile];
                    row[cell.dst() / perTile] = Math.max(
                            row[cell.dst() / perTile], cell.ok() ? series.typicalNs(cell) : Double.POSITIVE_INFINITY);
                }
                if (cell.ok()) {
                    times.add(series.typicalNs(cell));
                    preempted += cell.preempted(series.scale()) ? 1 : 0;
                }
            }
        }
        return new Tiles(perTile, worstNs, times, preempted);
    }

    /** The host of a tile's first rank, with the rank's number where hosts have several. */
    public String label(Matrix matrix, int tile) {
        Endpoint rank = matrix.ranks().get(tile * ranksPerTile);
        return rank.host()
                + (matrix.ranks().stream().anyMatch(other -> other.localRank() > 0) ? "/" + rank.localRank() : "");
    }

    /** What a reader must know of the tiles, as sentences. */
    public String remarks() {
        return (ranksPerTile > 1 ? " Each cell is the worst of " + ranksPerTile + " x " + ranksPerTile + " ranks." : "")
                + (preempted > 0 ? " Disturbed (preempted): " + preempted + " of " + times.count() + " pairs." : "");
    }
}
