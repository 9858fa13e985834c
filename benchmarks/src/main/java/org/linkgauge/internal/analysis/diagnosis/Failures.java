package org.linkgauge.internal.analysis.diagnosis;

import java.util.BitSet;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;

/** The pairs of a matrix that carried no data, or wrong data, in any series and pass. */
final class Failures {
    final PairSet tried;
    final PairSet dead;

    /** Those that carried no data in one pass, and did in another pass or in a retest. */
    final PairSet sometimesDead;

    final PairSet corrupt;

    /** A pair with a rank that was lost is explained by that, unless its data was wrong. */
    Failures(Matrix matrix, Pairs pairs) {
        int ranks = matrix.ranks().size();
        tried = new PairSet(ranks);
        dead = new PairSet(ranks);
        sometimesDead = new PairSet(ranks);
        corrupt = new PairSet(ranks);
        for (int series = 0; series < matrix.series().size(); series++) {
            for (Endpoint src : matrix.ranks()) {
                BitSet failed = new BitSet();
                BitSet worked = new BitSet();
                pairs.history(series, src.rank(), cell -> {
                    boolean present =
                            src.lost() == null && matrix.ranks().get(cell.dst()).lost() == null;
                    if (cell.state() == Cell.State.CORRUPT) {
                        corrupt.add(cell.src(), cell.dst());
                    } else if (present && cell.state() != Cell.State.ABSENT) {
                        (cell.ok() ? worked : failed).set(cell.dst());
                    } else {
                        return;
                    }
                    tried.add(cell.src(), cell.dst());
                });
                failed.stream().forEach(dst -> (worked.get(dst) ? sometimesDead : dead).add(src.rank(), dst));
            }
        }
        dead.stream().forEach(sometimesDead::remove);
    }
}
