package org.linkgauge.internal.analysis.diagnosis;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Criterion;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Review;
import org.linkgauge.internal.result.Series;

/** Says what a diagnosis covered, which suspects it cleared, and which it could neither clear nor blame. */
record Account(Matrix matrix, List<Triage> triages, UnsteadyLinks unsteady, Failures failures) {
    private static final int MOST_NAMED = 4;

    List<String> notes() {
        List<String> notes = new ArrayList<>();
        Set<String> few = new TreeSet<>();
        for (Triage triage : triages) {
            Survey survey = triage.check.survey;
            few.addAll(survey.withoutMajority());
            String what = triage.check instanceof LimitCheck limit
                    ? "missed " + limit.criterion.option() + " in their steps"
                    : "were slow or stalled in their steps";
            describe(triage, triage.cleared)
                    .ifPresent(pairs -> notes.add(survey.series.name() + ": " + pairs.count() + " of "
                            + survey.measured.size() + " directed pairs " + what
                            + ", and each was fine in its own retest, which points to congestion or noise: "
                            + pairs.names()));
            describe(triage, triage.sampled)
                    .ifPresent(pairs -> notes.add(survey.series.name() + ": " + pairs.count()
                            + " more were slow in their steps and were not retested, as worse ones were fine alone: "
                            + pairs.names() + ". --serial measures every pair alone"));
        }
        if (!few.isEmpty()) {
            notes.add("there are too few hosts for a majority of good pairs in '" + String.join("' and '", few)
                    + "', so those pairs were judged against the best of them;"
                    + " only the --expect options find a fault that all pairs share");
        }
        List<String> ports = PortErrors.withErrors(matrix).stream()
                .map(rank -> rank.device() + " of " + rank.host())
                .distinct()
                .toList();
        if (!ports.isEmpty()) {
            notes.add("these ports counted errors of the signal during the run: " + Names.some(ports, MOST_NAMED));
        }
        return notes;
    }

    Review review(boolean cover) {
        List<Review.Limit> limits = new ArrayList<>();
        List<String> unverified = new ArrayList<>();
        for (Triage triage : triages) {
            LimitCheck limit = triage.check instanceof LimitCheck it ? it : null;
            Optional.ofNullable(limit).map(LimitCheck::summary).ifPresent(limits::add);
            describe(triage, triage.unverified)
                    .ifPresent(open -> unverified.add(triage.check.survey.series.name() + ": "
                            + Names.count(open.count(), "directed pair")
                            + (limit != null
                                    ? " did not meet " + limit.criterion.option()
                                            + " in a step, nor steadily in retests (" + open.names()
                                            + "); run the matrix again on idle hosts with --serial"
                                            + (limit.criterion == Criterion.P99
                                                    ? " --min-iterations " + Figures.SAMPLES_FOR_P99
                                                    : "")
                                    : " stalled, lost packets or were slow, and no retest settled why (" + open.names()
                                            + "); run the matrix on those hosts alone with --soak")));
        }
        if (triages.isEmpty() && !matrix.series().isEmpty()) {
            unverified.add(
                    "its pairs were not checked for speed, stalls and loss; run 'linkgauge matrix --from' on it");
        }
        if (matrix.soak() != null && failures.anyAbsent()) {
            unverified.add("a rank was lost for a part of the soak; soak again");
        }
        Crossings crossings = new Crossings(matrix);
        if (cover) {
            failures.whole.forEach(pair -> crossings.add(PairSet.src(pair), PairSet.dst(pair)));
        }
        if (cover && !crossings.whole()) {
            unverified.add(
                    "not every adapter and pair of leaf switches was crossed; run the matrix again with this topology");
        }
        return new Review(coverage() + (cover ? "; " + crossings.words() : ""), limits, unverified);
    }

    private String coverage() {
        long ranks = matrix.ranks().size();
        long measured = failures.whole.size();
        long all = ranks * (ranks - 1);
        long sampled =
                triages.stream().mapToLong(triage -> triage.sampled.size()).sum();
        Matrix.Soak soak = matrix.soak();
        return (measured == all ? "all " : measured + " of ") + all + " directed pairs of " + ranks + " ranks on "
                + Names.count(
                        matrix.ranks().stream().map(Endpoint::host).distinct().count(), "host")
                + (matrix.series().isEmpty()
                        ? ""
                        : ", with "
                                + Names.some(
                                        matrix.series().stream()
                                                .map(Series::name)
                                                .toList(),
                                        MOST_NAMED))
                + (soak == null
                        ? ""
                        : ", in " + Names.count(soak.passes(), "pass") + " over " + Math.round(soak.seconds()) + " s")
                + (sampled == 0 ? "" : "; " + sampled + " suspects were cleared by a sample only");
    }

    private record Described(long count, String names) {}

    /** Names a few pairs, or the worst of many. Those that a finding is about are left out. */
    private Optional<Described> describe(Triage triage, PairSet all) {
        PairSet pairs = all.copy();
        all.forEach(pair -> {
            if (unsteady.contains(pair)) {
                pairs.remove(pair);
            }
        });
        long count = pairs.size();
        List<String> names = triage.check.excesses.worst(pairs, count > MOST_NAMED ? 1 : MOST_NAMED).stream()
                .map(pair -> name(triage.check, pair))
                .toList();
        return count == 0
                ? Optional.empty()
                : Optional.of(
                        new Described(count, (count > MOST_NAMED ? "the worst was " : "") + String.join("; ", names)));
    }

    private String name(PairCheck check, long pair) {
        Survey survey = check.survey;
        Cell cell = check.worstCell(pair);
        Baseline baseline = survey.baseline(pair);
        String seen = survey.series.figure(survey.series.typicalNs(cell));
        if (check instanceof LimitCheck limit) {
            seen = Double.isNaN(limit.timeNs(cell))
                    ? "too few samples for a p99"
                    : survey.series.figure(limit.timeNs(cell));
        } else {
            seen = switch (baseline.symptomOf(cell).orElse(Symptom.SLOW)) {
                case SLOW -> seen;
                case STALL -> "a stall of " + Durations.rounded(baseline.stallNs(cell));
                case RETRANSMISSIONS -> Names.count(cell.context().retransmissions(), "retransmission");
                case TAIL ->
                    "a mean of " + Durations.rounded(cell.meanNs()) + " and a maximum of "
                            + Durations.rounded(cell.maxNs());
            };
        }
        return matrix.ranks().get(cell.src()).name() + " to "
                + matrix.ranks().get(cell.dst()).name() + ", with " + seen;
    }
}
