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
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.BinomialDistribution;
import org.jspecify.annotations.Nullable;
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

    /** Stalls with fewer partners than this may be those of single links. */
    private static final int PARTNERS_OF_A_PORT = 3;

    private final PairSet withEvents;
    private final PairSet withLoss;
    private final PairSet badInLastPass;

    /** Those that were worse, in some pass, than a busy CPU explains. */
    private final PairSet badByThemselves;

    /** By class, two candidates for each rank, so that one is left if the other turns out to be a suspect. */
    private final Map<Integer, @Nullable Cell[]> mostOrdinary = new HashMap<>();

    private final Map<Integer, List<Long>> ranked = new HashMap<>();
    private final Map<Integer, List<Cell>> measuredControls = new HashMap<>();
    private final long[] cellsOfRank;
    private final long[] stallsOfRank;
    private final long[] slowOfRank;
    private final PairSet withLongStalls;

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
        badInLastPass = new PairSet(ranks);
        badByThemselves = new PairSet(ranks);
        cellsOfRank = new long[ranks];
        stallsOfRank = new long[ranks];
        slowOfRank = new long[ranks];
        withLongStalls = new PairSet(ranks);
    }

    @Override
    double excessOf(Cell cell) {
        Baseline baseline = survey.baseline(pairOf(cell));
        return excessOf(cell, baseline, baseline.symptomOf(cell).orElse(null));
    }

    private double excessOf(Cell cell, Baseline baseline, @Nullable Symptom symptom) {
        double slowness = survey.series.typicalNs(cell) / baseline.limitNs();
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
        return recurs(pair, survey.baseline(pair)::stalledLong, stallsOfRank);
    }

    /** The same of the passes in which it was far too slow. The company that it kept in those steps may explain them. */
    boolean slowAtTimes(long pair) {
        return recurs(pair, survey.baseline(pair)::farTooSlow, slowOfRank);
    }

    /** A port that fails rarely meets another partner each time. This is the end of a pair to which that happens, if any. */
    OptionalInt stallingEnd(long pair) {
        return IntStream.of(PairSet.src(pair), PairSet.dst(pair))
                .filter(rank -> withLongStalls.partners(rank).count() >= PARTNERS_OF_A_PORT
                        && chance(
                                                withLongStalls.partners(rank).count(),
                                                cellsOfRank[rank],
                                                total(stallsOfRank) - stallsOfRank[rank],
                                                total(cellsOfRank) - cellsOfRank[rank])
                                        * cellsOfRank.length
                                < SOAK_ERROR_RATE)
                .findFirst();
    }

    private boolean recurs(long pair, Predicate<Cell> isEvent, long[] eventsOfRank) {
        LongSummaryStatistics own = new LongSummaryStatistics();
        LongSummaryStatistics back = new LongSummaryStatistics();
        survey.readPair(pair, cell -> own.accept(isEvent.test(cell) ? 1 : 0));
        survey.readPair(PairSet.reversed(pair), cell -> back.accept(isEvent.test(cell) ? 1 : 0));
        // The link's own cells count for both of its ranks, and must be taken off only once.
        ToLongFunction<long[]> ofOthers =
                counts -> total(counts) - counts[PairSet.src(pair)] - counts[PairSet.dst(pair)];
        return own.getSum() >= 2
                && own.getSum() <= NEARLY_EVERY_PASS * own.getCount()
                && chance(
                                        own.getSum(),
                                        own.getCount(),
                                        ofOthers.applyAsLong(eventsOfRank) + own.getSum() + back.getSum(),
                                        ofOthers.applyAsLong(cellsOfRank) + own.getCount() + back.getCount())
                                * survey.measured.size()
                        < SOAK_ERROR_RATE;
    }

    private static long total(long[] ofEachRank) {
        return Arrays.stream(ofEachRank).sum() / 2;
    }

    /** That of so many events or more, at the rate of other pairs. */
    private static double chance(long events, long cells, long othersEvents, long othersCells) {
        double rate = Math.min(1, (Math.max(0, othersEvents) + 1.0) / (othersCells + 1));
        return 1 - new BinomialDistribution(null, Math.toIntExact(cells), rate).cumulativeProbability((int) events - 1);
    }

    @Override
    double observe(Cell cell) {
        long pair = pairOf(cell);
        Baseline baseline = survey.baseline(pair);
        Symptom symptom = baseline.symptomOf(cell).orElse(null);
        double excess = excessOf(cell, baseline, symptom);
        cellsOfRank[cell.src()]++;
        cellsOfRank[cell.dst()]++;
        if (excess > 1) {
            observeBad(cell, baseline, symptom);
        } else {
            badInLastPass.remove(pair);
        }
        if (symptom == null && survey.inClass(pair, baseline.linkClass())) {
            @Nullable
            Cell[] best =
                    mostOrdinary.computeIfAbsent(baseline.linkClass(), unused -> new Cell[2 * cellsOfRank.length]);
            int place = 2 * cell.src() + cell.dst() % 2;
            Cell other = best[place];
            if (other == null || oddness(cell) < oddness(other)) {
                best[place] = cell;
            }
        }
        return excess;
    }

    private void observeBad(Cell cell, Baseline baseline, @Nullable Symptom symptom) {
        long pair = pairOf(cell);
        boolean farTooSlow = baseline.farTooSlow(cell);
        badInLastPass.add(pair);
        if (farTooSlow) {
            slowOfRank[cell.src()]++;
            slowOfRank[cell.dst()]++;
        }
        if (symptom == Symptom.STALL && baseline.stalledLong(cell)) {
            stallsOfRank[cell.src()]++;
            stallsOfRank[cell.dst()]++;
            withLongStalls.add(pair);
            withLongStalls.add(PairSet.reversed(pair));
        }
        if (symptom == Symptom.STALL || symptom == Symptom.RETRANSMISSIONS) {
            withLoss.add(pair);
        }
        if (withLoss.contains(pair) || farTooSlow || !Tolerances.boundByCpu(survey.series)) {
            badByThemselves.add(pair);
        }
        if (symptom != null && symptom != Symptom.SLOW) {
            withEvents.add(pair);
        }
    }

    /**
     * Ordinary pairs of a suspect's class, on other hosts than its own if there are any. In a long soak every latency is a
     * little long at some time, and then those serve that were no worse than that, and fine at its end.
     */
    private List<Long> controls(long suspect) {
        Set<String> hosts = hostsOf(suspect);
        List<Long> all = ranked.computeIfAbsent(survey.baseline(suspect).linkClass(), this::byOddness);
        Predicate<Long> other = pair -> pair != suspect && pair != PairSet.reversed(suspect);
        Predicate<Long> best = preferring(all, other, pair -> !suspects.contains(pair));
        return all.stream()
                .filter(preferring(all, best, pair -> Collections.disjoint(hosts, hostsOf(pair))))
                .limit(MOST_CONTROLS)
                .toList();
    }

    private List<Long> byOddness(int linkClass) {
        return Arrays.stream(mostOrdinary.getOrDefault(linkClass, new Cell[0]))
                .filter(Objects::nonNull)
                .filter(cell -> !badByThemselves.contains(pairOf(cell)) && !badInLastPass.contains(pairOf(cell)))
                .sorted(Comparator.comparingDouble(this::oddness).thenComparingLong(ClassCheck::pairOf))
                .map(ClassCheck::pairOf)
                .toList();
    }

    private static Predicate<Long> preferring(List<Long> pairs, Predicate<Long> allowed, Predicate<Long> preferred) {
        return pairs.stream().anyMatch(allowed.and(preferred)) ? allowed.and(preferred) : allowed;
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
