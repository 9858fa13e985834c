package org.linkgauge.internal.job;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.linkgauge.internal.job.rank.Schedule;
import org.linkgauge.internal.job.rank.TrialCommands;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.job.step.Overlap;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Samples;

/**
 * One point on several pairs at once, each a JMH trial of its own. Their rates can be summed only if each pair was measured
 * while all others had traffic, so every pair sends for a margin before and after, and the overlap is checked.
 */
public final class ConcurrentTrials {
    /** A pair pauses for a millisecond or two around its measurement, which must be a small part of the others'. */
    private static final long LEAST_RUNTIME_NS = 200_000_000;

    private static final long LEAST_MARGIN_NS = 40_000_000;
    private static final double MOST_UNCOVERED = 0.01;

    private final Job job;
    private final Workload workload;
    private final int pairs;

    /** Rank i sends to rank i + pairs. */
    public ConcurrentTrials(Job job, Workload workload, int pairs) {
        this.job = job;
        this.workload = workload;
        this.pairs = pairs;
    }

    public static void connect(Job job, int pairs) {
        job.connect(IntStream.range(0, 2 * pairs)
                .boxed()
                .collect(Collectors.toMap(rank -> rank, rank -> List.of((rank + pairs) % (2 * pairs)))));
    }

    public PairTrial.Outcome run(Schedule asked) {
        long runtimeNs = Math.max(LEAST_RUNTIME_NS, asked.iterations() * asked.iterationNs());
        long marginNs = Math.max(LEAST_MARGIN_NS, asked.warmupNs());
        for (int attempt = 0; attempt < Warmup.ATTEMPTS; attempt++) {
            List<PairTrial> trials = new ArrayList<>();
            for (int pair = 0; pair < pairs; pair++) {
                PairTrial trial = new PairTrial(job, workload, pair, pair + pairs, job.ranks());
                Optional<PairTrial.Skipped> skipped = trial.begin();
                if (skipped.isPresent()) {
                    IntStream.range(0, pair)
                            .forEach(begun -> trials.get(begun).end(job.ask(begun, new TrialCommands.Probe(0))));
                    return skipped.get();
                }
                trials.add(trial);
            }
            Schedule schedule = new Schedule(marginNs, 1, runtimeNs, asked.leastSamples(), marginNs, List.of());
            List<TrialCommands.Measured> measured =
                    job.askEach(job.ranks().subList(0, pairs), rank -> new TrialCommands.Measure(schedule));
            List<PairTrial.Outcome> outcomes = IntStream.range(0, pairs)
                    .mapToObj(pair -> trials.get(pair).end(measured.get(pair)))
                    .toList();
            Optional<PairTrial.Outcome> corrupt = outcomes.stream()
                    .filter(PairTrial.Corrupt.class::isInstance)
                    .findFirst();
            long uncoveredNs = uncoveredNs(
                    measured.stream().map(one -> requireNonNull(one.span())).toList());
            if (corrupt.isPresent() || uncoveredNs <= MOST_UNCOVERED * runtimeNs) {
                return corrupt.orElseGet(() -> together(
                        !PatternInfo.of(workload.pattern()).streams(),
                        outcomes.stream().map(PairTrial.Measured.class::cast).toList()));
            }
            marginNs = 2 * (marginNs + uncoveredNs);
        }
        return new PairTrial.Skipped(
                "its pairs did not run at the same time, so their rates cannot be summed; raise --warmup");
    }

    /** For how long some pair was measured before all had begun, or after one had stopped. */
    static long uncoveredNs(List<TrialCommands.Span> spans) {
        return spans.stream()
                .map(Overlap::of)
                .reduce(Overlap::plus)
                .orElseThrow()
                .uncoveredNs();
    }

    /** Of streams, the mean is the harmonic mean of the pairs' means, from which the exact sum of their rates follows. */
    static PairTrial.Measured together(boolean roundTrips, List<PairTrial.Measured> all) {
        List<Samples> samples = all.stream().map(PairTrial.Measured::samples).toList();

        double meanNs = roundTrips
                ? samples.stream().mapToDouble(Samples::meanNs).average().orElseThrow()
                : samples.size()
                        / samples.stream().mapToDouble(one -> 1 / one.meanNs()).sum();
        return new PairTrial.Measured(
                all.get(0).route(),
                Samples.pooled(samples, meanNs),
                all.stream()
                        .flatMap(one -> one.disturbances().stream())
                        .distinct()
                        .sorted()
                        .toList(),
                all.get(0).jmh());
    }
}
