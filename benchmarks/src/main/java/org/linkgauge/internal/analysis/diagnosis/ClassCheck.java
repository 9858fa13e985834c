package org.linkgauge.internal.analysis.diagnosis;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.apache.commons.math3.distribution.BinomialDistribution;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;

/** Holds every pair of a series to what is usual in its class: in speed, in stalls and in retransmissions. */
final class ClassCheck extends PairCheck {
    private static final int MOST_CONTROLS = 8;
    private static final int MOST_TIMES = 100;

    /** The chance, over all pairs, that a soak blames one whose stalls are only as frequent as everyone's. */
    private static final double SOAK_ERROR_RATE = 0.01;

    /** What comes in nearly every pass, and never alone, comes with the company that the pair keeps in its step. */
    private static final double NEARLY_EVERY_PASS = 0.8;

    private final PairSet withEvents;
    private final PairSet withLoss;
    private final Map<List<Integer>, Cell> mostOrdinary = new HashMap<>();
    private final Map<Integer, List<Cell>> measuredControls = new HashMap<>();
    private final long[] cellsOfRank;
    private final long[] stallsOfRank;

    /**
     * What the steps showed of one pair, over all passes.
     *
     * @param events the passes in which it stalled, lost packets or had a long tail
     * @param stallNs its longest stall
     * @param times when its first events ended
     */
    record History(
            int passes,
            int events,
            int longStalls,
            double elapsedNs,
            double stallNs,
            int retransmissions,
            List<Instant> times) {}

    ClassCheck(Survey survey) {
        super(survey);
        int ranks = survey.matrix.ranks().size();
        withEvents = new PairSet(ranks);
        withLoss = new PairSet(ranks);
        cellsOfRank = new long[ranks];
        stallsOfRank = new long[ranks];
        findSuspects(this::observe);
        mostOrdinary.values().removeIf(cell -> suspects.contains(pairOf(cell)));
    }

    @Override
    double excessOf(Cell cell) {
        Baseline baseline = survey.baseline(pairOf(cell));
        double slowness = survey.series.typicalNs(cell) / baseline.limitNs();
        Symptom symptom = baseline.symptomOf(cell).orElse(null);
        // A slow pair is retested even if its host explains that, since its host may hide a slow link too.
        return symptom == null || symptom == Symptom.SLOW
                ? slowness
                : 2
                        + Math.max(
                                slowness,
                                baseline.stallNs(cell) / baseline.tolerances().stallNs());
    }

    @Override
    boolean sampleClears(long pair) {
        return !withLoss.contains(pair);
    }

    @Override
    boolean blamesWithoutRetest(long pair) {
        return !withEvents.contains(pair);
    }

    @Override
    Hearing hear(long pair) {
        return hear(pair, history(pair));
    }

    /** Looks in one pair for what the history of another showed. */
    Hearing hear(long pair, History like) {
        Baseline baseline = survey.baseline(pair);
        List<Cell> pool = measuredControls.computeIfAbsent(baseline.linkClass(), unused -> new ArrayList<>());
        return new ClassHearing(baseline, like, () -> controls(pair), pool);
    }

    History history(long pair) {
        Baseline baseline = survey.baseline(pair);
        DoubleSummaryStatistics elapsed = new DoubleSummaryStatistics();
        DoubleSummaryStatistics stalls = new DoubleSummaryStatistics();
        LongSummaryStatistics longStalls = new LongSummaryStatistics();
        LongSummaryStatistics retransmissions = new LongSummaryStatistics();
        List<Instant> times = new ArrayList<>();
        survey.readPair(pair, cell -> {
            elapsed.accept(cell.elapsedNs(survey.series.scale()));
            if (baseline.symptomOf(cell)
                    .filter(symptom -> symptom != Symptom.SLOW)
                    .isPresent()) {
                stalls.accept(baseline.stallNs(cell));
                longStalls.accept(baseline.stalledLong(cell) ? 1 : 0);
                retransmissions.accept(cell.context().retransmissions());
                if (cell.context().known() && times.size() < MOST_TIMES) {
                    times.add(cell.context().time());
                }
            }
        });
        return new History(
                (int) elapsed.getCount(),
                (int) stalls.getCount(),
                (int) longStalls.getSum(),
                elapsed.getSum(),
                Math.max(0, stalls.getMax()),
                (int) retransmissions.getSum(),
                times);
    }

    /** Whether a pair's long stalls come back from pass to pass, far more often than those of the other ranks' pairs. */
    boolean recurs(long pair) {
        History history = history(pair);
        if (history.longStalls() < 2 || history.longStalls() > NEARLY_EVERY_PASS * history.passes()) {
            return false;
        }
        ToLongFunction<long[]> ofOthers =
                counts -> Arrays.stream(counts).sum() / 2 - counts[PairSet.src(pair)] - counts[PairSet.dst(pair)];
        double rate = (Math.max(0, ofOthers.applyAsLong(stallsOfRank)) + 1.0)
                / (Math.max(0, ofOthers.applyAsLong(cellsOfRank)) + 1);
        double chance = 1
                - new BinomialDistribution(null, history.passes(), Math.min(1, rate))
                        .cumulativeProbability(history.longStalls() - 1);
        return chance * survey.measured.size() < SOAK_ERROR_RATE;
    }

    private void observe(Cell cell) {
        long pair = pairOf(cell);
        Baseline baseline = survey.baseline(pair);
        Symptom symptom = baseline.symptomOf(cell).orElse(null);
        int stalls = baseline.stalledLong(cell) ? 1 : 0;
        cellsOfRank[cell.src()]++;
        cellsOfRank[cell.dst()]++;
        stallsOfRank[cell.src()] += stalls;
        stallsOfRank[cell.dst()] += stalls;
        if (symptom == Symptom.STALL || symptom == Symptom.RETRANSMISSIONS) {
            withLoss.add(pair);
        }
        if (symptom != null && symptom != Symptom.SLOW) {
            withEvents.add(pair);
        } else if (symptom == null && survey.inClass(pair, baseline.linkClass())) {
            // Two candidates for each rank, so that one is left if the other turns out to be a suspect.
            mostOrdinary.merge(
                    List.of(baseline.linkClass(), cell.src(), cell.dst() % 2),
                    cell,
                    (one, other) -> oddness(one) <= oddness(other) ? one : other);
        }
    }

    /** Ordinary pairs of a suspect's class. If there are any on other hosts than its own, only those. */
    private List<Long> controls(long suspect) {
        Set<String> hosts = hostsOf(suspect);
        List<Long> all = mostOrdinary.values().stream()
                .filter(cell ->
                        survey.inClass(pairOf(cell), survey.baseline(suspect).linkClass()))
                .sorted(Comparator.comparingDouble(this::oddness).thenComparingLong(ClassCheck::pairOf))
                .map(ClassCheck::pairOf)
                .filter(pair -> pair != suspect && pair != PairSet.reversed(suspect))
                .toList();
        List<Long> apart = all.stream()
                .filter(pair -> Collections.disjoint(hosts, hostsOf(pair)))
                .toList();
        return (apart.isEmpty() ? all : apart).stream().limit(MOST_CONTROLS).toList();
    }

    private Set<String> hostsOf(long pair) {
        List<Endpoint> ranks = survey.matrix.ranks();
        return Set.copyOf(List.of(
                ranks.get(PairSet.src(pair)).host(),
                ranks.get(PairSet.dst(pair)).host()));
    }

    private double oddness(Cell cell) {
        return Math.abs(
                survey.series.typicalNs(cell) - survey.baseline(pairOf(cell)).usualNs());
    }

    private static long pairOf(Cell cell) {
        return PairSet.pair(cell.src(), cell.dst());
    }
}
