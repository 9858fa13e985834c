package org.linkgauge.internal.analysis.diagnosis;

import java.util.List;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;

/** The pairs of a screen that do not pass as they are, before any retest. */
public final class Doubts {
    private final List<PairCheck> checks;

    public Doubts(Matrix matrix, Pairs pairs, Expectations expectations, Tolerances tolerances) {
        checks = new Checks(matrix, pairs, expectations, tolerances, true).all();
    }

    /** Whether, in either direction, it has no figures, is a suspect, or has too few others in its class to be judged by. */
    public boolean about(int one, int other) {
        for (PairCheck check : checks) {
            for (long pair : new long[] {PairSet.pair(one, other), PairSet.pair(other, one)}) {
                if (!check.survey.measured.contains(pair)
                        || check.suspects.contains(pair)
                        || check.survey.inThinClass(pair)) {
                    return true;
                }
            }
        }
        return false;
    }
}
