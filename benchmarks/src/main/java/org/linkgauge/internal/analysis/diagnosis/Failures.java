package org.linkgauge.internal.analysis.diagnosis;

import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;

/** Which pairs of a matrix have figures, and which carried no data or wrong data, in any series and pass. */
final class Failures {
    private static final int WORKED = 1;
    private static final int FAILED = 2;
    private static final int LEFT_OUT = 4;
    private static final int LATEST_OK = 8;

    /** Those that were tried, and those that were left out as dead. */
    final PairSet tried;

    final PairSet dead;

    /** Those of the dead that were never tried, because others had shown their path to be cut. */
    final PairSet untried;

    /** Those that carried no data in one pass, and did in another pass or in a retest. */
    final PairSet sometimesDead;

    final PairSet corrupt;

    /** Those whose latest cell has figures in every series. */
    final PairSet whole;

    private final Pairs pairs;
    private final boolean[] lost;

    /** By series and destination, of the row that is being read. */
    private final int[][] seen;

    private boolean anyAbsent;

    /** A pair with a rank that was lost is explained by that, unless its data was wrong. {@code measured} gets each cell with figures. */
    Failures(Matrix matrix, Pairs pairs, Consumer<Cell> measured) {
        int ranks = matrix.ranks().size();
        this.pairs = pairs;
        tried = new PairSet(ranks);
        dead = new PairSet(ranks);
        untried = new PairSet(ranks);
        sometimesDead = new PairSet(ranks);
        corrupt = new PairSet(ranks);
        whole = new PairSet(ranks);
        lost = new boolean[ranks];
        seen = new int[matrix.series().size()][ranks];
        matrix.ranks().forEach(rank -> lost[rank.rank()] = rank.lost() != null);
        matrix.ranks().forEach(rank -> read(rank.rank(), measured));
    }

    /** Reads the rows of some ranks again, or all if a rank has been lost since. */
    void refresh(Matrix matrix, BitSet changed) {
        BitSet rows = (BitSet) changed.clone();
        for (Endpoint rank : matrix.ranks()) {
            if (rank.lost() != null && !lost[rank.rank()]) {
                lost[rank.rank()] = true;
                rows.set(0, lost.length);
            }
        }
        rows.stream().forEach(src -> read(src, cell -> {}));
    }

    boolean anyAbsent() {
        return anyAbsent;
    }

    private void read(int src, Consumer<Cell> measured) {
        List.of(tried, dead, untried, sometimesDead, corrupt, whole).forEach(set -> set.clear(src));
        RankSet partners = new RankSet(lost.length);
        pairs.ofAllSeries(seen.length, src, cell -> {
            partners.add(cell.dst());
            int[] flags = seen[cell.series()];
            flags[cell.dst()] &= ~LATEST_OK;
            if (cell.ok()) {
                flags[cell.dst()] |= WORKED | LATEST_OK;
                measured.accept(cell);
            } else if (cell.state() == Cell.State.CORRUPT) {
                corrupt.add(src, cell.dst());
                tried.add(src, cell.dst());
            } else if (cell.state() == Cell.State.ABSENT) {
                anyAbsent = true;
            } else {
                flags[cell.dst()] |= cell.state() == Cell.State.UNTRIED ? LEFT_OUT : FAILED;
            }
        });
        for (int dst : partners.toArray()) {
            sort(src, dst);
        }
    }

    private void sort(int src, int dst) {
        int inAny = 0;
        int inAll = LATEST_OK;
        boolean neverWorked = false;
        for (int[] flags : seen) {
            inAny |= flags[dst];
            inAll &= flags[dst];
            neverWorked |= (flags[dst] & (WORKED | FAILED)) == FAILED;
            flags[dst] = 0;
        }
        if (inAll != 0) {
            whole.add(src, dst);
        }
        if (inAny != 0 && !lost[src] && !lost[dst]) {
            tried.add(src, dst);
            if (inAny == LEFT_OUT) {
                untried.add(src, dst);
            }
            if (neverWorked || inAny == LEFT_OUT) {
                dead.add(src, dst);
            } else if ((inAny & FAILED) != 0) {
                sometimesDead.add(src, dst);
            }
        }
    }
}
