package org.linkgauge.internal.analysis.diagnosis;

import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;

/**
 * The pairs that stall or lose packets. Loss in one direction holds up both, in every series, so they are gathered over
 * all of these, and a pair that is known to be bad is not retested again.
 */
final class UnsteadyLinks {
    private static final int PARTNERS_TO_TRY = 4;

    private final Matrix matrix;
    private final Retests retests;
    private final PairSet bad;
    private final Map<Long, Proof> proofs = new LinkedHashMap<>();

    /** A pair that its own retests or passes showed to be bad. */
    record Proof(ClassCheck check, long pair, Outcome outcome) {}

    UnsteadyLinks(Matrix matrix, Retests retests) {
        this.matrix = matrix;
        this.retests = retests;
        bad = new PairSet(matrix.ranks().size());
    }

    Optional<Outcome> outcomeOf(long pair) {
        return proofOf(pair).map(Proof::outcome);
    }

    private Optional<Proof> proofOf(long pair) {
        return Optional.ofNullable(proofs.getOrDefault(pair, proofs.get(PairSet.reversed(pair))));
    }

    /** The gravest among some pairs, or else any. */
    Proof proofFor(Blame.Members pairs) {
        return proofs.keySet().stream()
                .flatMap(pair -> Stream.of(pair, PairSet.reversed(pair)))
                .filter(pairs::contains)
                .sorted()
                .flatMap(pair -> proofOf(pair).stream())
                .min(Comparator.comparing(Proof::outcome))
                .orElseGet(() -> proofs.values().iterator().next());
    }

    boolean contains(long pair) {
        return bad.contains(pair);
    }

    /** Retests a pair. What is too rare for any retest to meet can still show over the passes of a soak. */
    Outcome examine(ClassCheck check, long pair, PairCheck.Hearing hearing) {
        Outcome alone = retests.settle(check, pair, hearing);
        Outcome outcome = alone;
        if (!alone.bad() && matrix.soak() != null) {
            OptionalInt port = check.stallingEnd(pair);
            port.ifPresent(
                    rank -> check.survey.measured.partners(rank).forEach(other -> add(PairSet.pair(rank, other))));
            outcome = port.isPresent() || check.recurs(pair)
                    ? Outcome.INTERMITTENT
                    : check.slowAtTimes(pair) ? Outcome.UNCLEAR : alone;
        }
        if (outcome.unsteady()) {
            proofs.put(pair, new Proof(check, pair, outcome));
            add(pair);
        }
        return outcome;
    }

    void add(long pair) {
        bad.add(pair);
        bad.add(PairSet.reversed(pair));
    }

    /**
     * The smallest explanations. A port that fails now and then shows in only some of its pairs, so where two bad links
     * meet in one rank, some of its other pairs are tried too.
     */
    List<Blame> blames(PairSet tested) {
        for (Endpoint rank : matrix.ranks()) {
            if (bad.partners(rank.rank())
                            .mapToObj(other -> matrix.ranks().get(other).host())
                            .filter(host -> !host.equals(rank.host()))
                            .distinct()
                            .limit(2)
                            .count()
                    > 1) {
                List<Proof> own = proofs.values().stream()
                        .filter(proof ->
                                PairSet.src(proof.pair()) == rank.rank() || PairSet.dst(proof.pair()) == rank.rank())
                        .toList();
                if (own.size() > 1) {
                    tryOtherPartners(rank, own.get(0));
                }
            }
        }
        PairSet proven = new PairSet(matrix.ranks().size());
        proofs.keySet().forEach(pair -> {
            proven.add(pair);
            proven.add(PairSet.reversed(pair));
        });
        return Explainer.explain(
                        matrix,
                        tested,
                        bad,
                        (pairs, count) -> pairs.worst(count, pair -> proven.contains(pair) ? 2 : 1))
                .blames();
    }

    private void tryOtherPartners(Endpoint rank, Proof like) {
        ClassCheck check = like.check();
        ClassCheck.History history = check.history(like.pair());
        long[] others = check.survey
                .measured
                .partners(rank.rank())
                .filter(other -> !matrix.ranks().get(other).host().equals(rank.host()))
                .mapToLong(other -> PairSet.pair(rank.rank(), other))
                .filter(pair -> !bad.contains(pair))
                .toArray();
        long found = Arrays.stream(others)
                .limit(PARTNERS_TO_TRY)
                .filter(pair -> examine(check, pair, check.hear(pair, history)).unsteady())
                .count();
        if (2 * found > Math.min(PARTNERS_TO_TRY, others.length)) {
            Arrays.stream(others).forEach(this::add);
        }
    }
}
