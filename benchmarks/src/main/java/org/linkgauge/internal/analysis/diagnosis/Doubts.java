package org.linkgauge.internal.analysis.diagnosis;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Series;

/** The pairs of a screen that do not pass as they are, before any retest. */
public final class Doubts {
    private final List<PairCheck> checks = new ArrayList<>();

    public Doubts(Matrix matrix, Pairs pairs, Expectations expectations, Tolerances tolerances) {
        List<Survey> surveys = IntStream.range(0, matrix.series().size())
                .mapToObj(series -> new Survey(matrix, pairs, series, tolerances, true))
                .toList();
        surveys.forEach(survey -> checks.add(new ClassCheck(survey)));
        List<PointKey> keys = matrix.series().stream().map(Series::key).toList();
        expectations
                .on(keys)
                .forEach(held -> checks.add(
                        new LimitCheck(surveys.get(keys.indexOf(held.key())), held.criterion(), held.limit())));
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
