package org.linkgauge.internal.analysis.diagnosis;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Hardware;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Quantiles;
import org.linkgauge.internal.result.Series;

/** Holds a matrix's bandwidths against the line rates of its ports, and its ranks' cores against their places. */
final class HardwareNotes {
    private static final int MOST_NAMED = 4;

    private HardwareNotes() {}

    static List<String> of(Matrix matrix, Pairs pairs) {
        List<String> notes = new ArrayList<>();
        boolean anyRate =
                matrix.ranks().stream().anyMatch(rank -> Hardware.lineMbS(rank.ports(), rank.ports()) != null);
        for (int series = 0; anyRate && series < matrix.series().size(); series++) {
            if (!matrix.series().get(series).measuresLatency()) {
                addShares(notes, matrix, series, pairs);
            }
        }
        List<String> far = matrix.ranks().stream()
                .filter(rank -> Hardware.far(rank.numaNode(), rank.ports()))
                .map(rank -> rank.name() + " (node " + rank.numaNode() + ", "
                        + rank.ports().get(0).name() + " on node "
                        + rank.ports().get(0).numaNode() + ")")
                .toList();
        if (!far.isEmpty()) {
            notes.add("a rank ran far from the NUMA node of its adapter, " + Hardware.MOVE_NEARER + ": "
                    + Names.some(far, MOST_NAMED));
        }
        notes.addAll(PortComparison.ofMatrix(matrix.ranks()).notes());
        return notes;
    }

    private static void addShares(List<String> notes, Matrix matrix, int index, Pairs pairs) {
        Series series = matrix.series().get(index);
        // Of times, so that the median is the heat map's pair.
        Quantiles slowdowns = new Quantiles();
        long above = 0;
        String example = "";
        double[] lines = matrix.ranks().stream()
                .mapToDouble(rank -> requireNonNullElse(Hardware.lineMbS(rank.ports(), rank.ports()), 0.0))
                .toArray();
        boolean mpi = series.key().transport().equals("mpi");
        for (Endpoint src : matrix.ranks()) {
            for (Cell cell : pairs.row(index, src.rank())) {
                Endpoint dst = matrix.ranks().get(cell.dst());
                double line = Math.min(lines[src.rank()], lines[cell.dst()]);
                // MPI does not tell which of a host's busy ports a pair used.
                boolean unknown =
                        mpi && Math.max(src.ports().size(), dst.ports().size()) > 1;
                if (cell.ok() && line > 0 && !unknown && !src.host().equals(dst.host())) {
                    double share =
                            series.bandwidthMbS(cell.meanNs()) / (series.scale().streams() * line);
                    slowdowns.add(1 / share);
                    if (Hardware.aboveLine(share) && above++ == 0) {
                        example = src.name() + " to " + dst.name() + " with " + Hardware.percent(share);
                    }
                }
            }
        }
        if (slowdowns.count() > 0) {
            notes.add(series.name() + ": as a share of line rate, the best of "
                    + Names.count(slowdowns.count(), "directed pair") + " between hosts has "
                    + Hardware.percent(1 / slowdowns.at(0)) + ", the median " + Hardware.percent(1 / slowdowns.at(50))
                    + ", the worst " + Hardware.percent(1 / slowdowns.at(100)));
        }
        if (above > 0) {
            notes.add(series.name() + ": " + Names.count(above, "directed pair") + " exceeded the line rate, such as "
                    + example + ", so their data took another path than the ports named");
        }
    }
}
