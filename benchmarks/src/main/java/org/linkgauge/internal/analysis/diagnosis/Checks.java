package org.linkgauge.internal.analysis.diagnosis;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.LinkClasses;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Series;

/** Reads a matrix twice, a row at a time: first for what is usual and what failed, and then for the suspects. */
final class Checks {
    final Failures failures;
    final List<ClassCheck> ofClasses;
    final List<LimitCheck> ofLimits;

    /** {@code retested} is whether suspects get a retest. */
    Checks(Matrix matrix, Pairs pairs, Expectations expectations, Tolerances tolerances, boolean retested) {
        int count = matrix.series().size();
        LinkClasses classes = LinkClasses.of(matrix);
        Survey[] surveys = new Survey[count];
        Arrays.setAll(surveys, series -> new Survey(matrix, pairs, classes, series));
        failures = new Failures(matrix, pairs, cell -> {
            Interruption.check();
            surveys[cell.series()].add(cell);
        });
        Arrays.stream(surveys).forEach(survey -> survey.settle(tolerances, retested));

        List<PointKey> keys = matrix.series().stream().map(Series::key).toList();
        ofClasses = Arrays.stream(surveys).map(ClassCheck::new).toList();
        ofLimits = expectations.on(keys).stream()
                .map(held -> new LimitCheck(surveys[keys.indexOf(held.key())], held.criterion(), held.limit()))
                .toList();
        List<PairCheck> all = all();
        PairCheck[][] bySeries = new PairCheck[count][];
        Arrays.setAll(
                bySeries,
                series -> all.stream()
                        .filter(check -> check.survey.index == series)
                        .toArray(PairCheck[]::new));
        for (Endpoint src : matrix.ranks()) {
            Interruption.check();
            all.forEach(check -> check.excesses.beginRow(src.rank()));
            pairs.ofAllSeries(count, src.rank(), cell -> {
                if (cell.ok()) {
                    for (PairCheck check : bySeries[cell.series()]) {
                        check.add(cell);
                    }
                }
            });
            all.forEach(check -> check.excesses.endRow());
        }
    }

    List<PairCheck> all() {
        return Stream.<PairCheck>concat(ofClasses.stream(), ofLimits.stream()).toList();
    }
}
