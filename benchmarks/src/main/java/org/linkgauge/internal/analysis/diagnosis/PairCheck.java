package org.linkgauge.internal.analysis.diagnosis;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Retest;

/** One thing that every pair of a series is held to: its class, or a limit. It finds the suspects, and judges their retests. */
abstract class PairCheck {
    /** Every retest is at least this long. */
    static final long ATTEMPT_NS = 50_000_000;

    final Survey survey;
    final PairSet suspects;

    final Excesses excesses;

    /** The retests of one suspect, as they come in. */
    interface Hearing {
        long leastNs();

        default int leastSamples() {
            return 1;
        }

        /** The ordinary pair to measure after this attempt, if one is needed. */
        default Optional<Long> control(Cell attempt) {
            return Optional.empty();
        }

        Outcome add(Cell attempt, @Nullable Cell control);

        /** The outcome if no further attempt can be had. {@code stored} is a retest of which only the best time is known. */
        Outcome conclude(@Nullable Retest stored);
    }

    PairCheck(Survey survey) {
        this.survey = survey;
        int ranks = survey.matrix.ranks().size();
        suspects = new PairSet(ranks);
        excesses = new Excesses(ranks, this::readAgain);
    }

    /** Above 1 for a cell that makes its pair a suspect, and the higher the worse. */
    abstract double excessOf(Cell cell);

    abstract Hearing hear(long pair);

    /** Whether a suspect counts as fine without a retest of its own, if the worst of its like were fine alone. */
    abstract boolean sampleClears(long pair);

    /** Whether a suspect's figures are a finding by themselves, where no retest can be had. */
    abstract boolean blamesWithoutRetest(long pair);

    /** Takes note of a cell with figures, and returns its excess. */
    abstract double observe(Cell cell);

    /** Is given each cell with figures once, within its row of the excesses. */
    final void add(Cell cell) {
        if (excesses.add(cell.dst(), observe(cell))) {
            suspects.add(cell.src(), cell.dst());
        }
    }

    /** That of a pair's worst cell, or 0 if it is no suspect. */
    final double excess(long pair) {
        return excesses.of(pair);
    }

    private void readAgain(int src) {
        survey.read(src, cell -> excesses.add(cell.dst(), excessOf(cell)));
    }

    /** A pair's worst cell, read again from the shards. */
    final Cell worstCell(long pair) {
        List<Cell> worst = new ArrayList<>();
        survey.readPair(pair, cell -> {
            if (worst.isEmpty() || excessOf(cell) > excessOf(worst.get(0))) {
                worst.clear();
                worst.add(cell);
            }
        });
        return worst.get(0);
    }
}
