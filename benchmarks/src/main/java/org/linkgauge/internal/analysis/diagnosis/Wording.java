package org.linkgauge.internal.analysis.diagnosis;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Criterion;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.LinkClasses;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Retest;
import org.linkgauge.internal.result.Series;

/** Turns blames into findings: a sentence for people, and the evidence for scripts. */
final class Wording {
    private static final int MOST_PORTS_SAID = 4;
    private static final int MOST_PAIRS_LISTED = 16;

    private static final int MOST_TIMES_SAID = 3;
    private static final int MOST_FOR_MEDIAN = 63;

    private final Matrix matrix;
    private final Pairs pairs;
    private final Retests retests;

    Wording(Matrix matrix, Pairs pairs, Retests retests) {
        this.matrix = matrix;
        this.pairs = pairs;
        this.retests = retests;
    }

    /** Ranks of one host that the run went on without. */
    Finding lost(List<Endpoint> ranks, boolean wholeHost) {
        Endpoint first = ranks.get(0);
        String why = requireNonNull(first.lost());
        String subject = wholeHost ? "host " + first.host() : first.name();
        return finding(
                wholeHost ? "dead-host" : "dead-rank",
                subject + " is lost: " + why,
                ranks.stream().map(Endpoint::rank).toList(),
                new TreeMap<>(Map.of("cause", why)));
    }

    Finding corrupt(Blame blame) {
        return finding(
                "corrupt-data",
                blame.subject() + " delivers wrong data (" + count(blame) + ")",
                blame.ranks(),
                evidence(blame));
    }

    Finding dead(Blame blame, PairSet untried) {
        Map<String, Object> evidence = evidence(blame);
        Matrix.SizeLimit limit = matrix.sizeLimits().stream()
                .filter(it -> blame.pairs().contains(PairSet.pair(it.src(), it.dst()))
                        || blame.pairs().contains(PairSet.pair(it.dst(), it.src())))
                .findFirst()
                .orElse(null);
        long leftOut = untried.size() == 0
                ? 0
                : blame.pairs().stream().filter(untried::contains).count();
        String count = count(blame);
        if (leftOut > 0) {
            evidence.put("untried_pairs", number(leftOut));
            count += ", of which " + leftOut + " were not tried";
        }
        if (limit == null) {
            String verb = EnumSet.of(Blame.Scope.RANK, Blame.Scope.HOST).contains(blame.scope())
                    ? " reaches no other host"
                    : " carries no data";
            return finding(
                    "dead-" + blame.noun(), blame.subject() + verb + " (" + count + ")", blame.ranks(), evidence);
        }
        evidence.put("passing_bytes", limit.passingBytes());
        evidence.put("failing_bytes", limit.failingBytes());
        return finding(
                "large-messages-lost",
                blame.subject() + " passes small messages and loses large ones: " + limit.passingBytes()
                        + " bytes get through, and " + limit.failingBytes() + " bytes do not (" + count
                        + "). Check the MTU of the ports on its path, the switch's too",
                blame.ranks(),
                evidence);
    }

    Finding sometimesDead(Blame blame) {
        List<Instant> times = new ArrayList<>();
        long pair = blame.pairs().first();
        IntStream.range(0, matrix.series().size())
                .forEach(series -> pairs.history(series, PairSet.src(pair), cell -> {
                    if (cell.dst() == PairSet.dst(pair)
                            && cell.state() == Cell.State.DEAD
                            && cell.context().known()
                            && times.size() < MOST_PAIRS_LISTED) {
                        times.add(cell.context().time());
                    }
                }));
        Map<String, Object> evidence = evidence(blame);
        return finding(
                blame.scope() == Blame.Scope.LINK ? "intermittent-link" : "lossy-" + blame.noun(),
                blame.subject() + " fails now and then: it carried no data until the time-out" + at(times, evidence)
                        + ", and worked at other times (" + count(blame) + ")",
                blame.ranks(),
                evidence);
    }

    Finding unsteady(Blame blame, UnsteadyLinks links) {
        UnsteadyLinks.Proof proof = links.proofFor(blame.pairs());
        Survey survey = proof.check().survey;
        Baseline baseline = survey.baseline(proof.pair());
        ClassCheck.History history = proof.check().history(proof.pair());
        List<Retest.Attempt> attempts =
                retests.find(survey, proof.pair()).map(Retest::attempts).orElse(List.of());
        List<Cell> alone =
                attempts.stream().map(attempt -> attempt.pair().cell()).toList();
        List<Cell> controls = attempts.stream()
                .flatMap(attempt -> Stream.ofNullable(attempt.control()))
                .map(Retest.Timing::cell)
                .toList();
        ToLongFunction<List<Cell>> bad = cells -> cells.stream()
                .filter(cell -> baseline.symptomOf(cell).isPresent())
                .count();
        Cell worst = Stream.concat(Stream.of(proof.check().worstCell(proof.pair())), alone.stream())
                .max(Comparator.comparingDouble(Cell::meanNs))
                .orElseThrow();
        double stallNs = Math.max(
                history.stallNs(),
                alone.stream().mapToDouble(baseline::stallNs).max().orElse(0));
        int retransmissions = history.retransmissions()
                + alone.stream()
                        .mapToInt(cell -> cell.context().retransmissions())
                        .sum();

        Map<String, Object> evidence = evidence(blame, survey, proof.pair());
        evidence.putAll(Map.of(
                "longest_stall_ns",
                stallNs,
                "retransmissions",
                retransmissions,
                "worst_mean_ns",
                worst.meanNs(),
                "usual_mean_ns",
                baseline.usualMeanNs(),
                "retests",
                alone.size(),
                "bad_retests",
                bad.applyAsLong(alone),
                "controls",
                controls.size(),
                "bad_controls",
                bad.applyAsLong(controls),
                "passes",
                history.passes(),
                "bad_passes",
                history.events()));
        boolean lossy = proof.outcome() == Outcome.LOSSY;
        String message = blame.subject() + (lossy ? " loses data" : " fails now and then") + reach(blame) + ": "
                + (stallNs > 0 ? "it stalls for up to " + Durations.rounded(stallNs) + ", and " : "")
                + "its mean was " + survey.series.figure(worst.meanNs()) + " where "
                + survey.series.figure(baseline.usualMeanNs()) + " is usual"
                + (worst.p99Ns() > baseline.tolerances().tail() * baseline.usualP99Ns() && stallNs == 0
                        ? ", and its p99 " + Durations.rounded(worst.p99Ns()) + " where "
                                + Durations.rounded(baseline.usualP99Ns()) + " is"
                        : "")
                + (retransmissions > 0 ? ", with " + retransmissions + " retransmissions" : "") + ". It was bad in "
                + (matrix.soak() == null
                        ? ""
                        : history.events() + " of " + history.passes() + " passes" + at(history.times(), evidence)
                                + ", and in ")
                + bad.applyAsLong(alone) + " of " + alone.size() + " retests alone"
                + (controls.isEmpty()
                        ? ""
                        : ", and ordinary pairs in " + bad.applyAsLong(controls) + " of " + controls.size())
                + " (" + survey.series.name() + ", " + count(blame) + ")";
        return finding(
                !lossy && blame.scope() == Blame.Scope.LINK ? "intermittent-link" : "lossy-" + blame.noun(),
                message,
                blame.ranks(),
                evidence);
    }

    Finding portErrors(Blame blame) {
        return finding(
                "lossy-" + blame.noun(),
                blame.subject() + " has a port that went down or counted errors of the signal during the run",
                blame.ranks(),
                evidence(blame));
    }

    /** It quotes the median of the blamed pairs that were retested, or of all pairs if the whole cluster is blamed. */
    Finding slow(Blame blame, PairCheck check) {
        Survey survey = check.survey;
        Series series = survey.series;
        LimitCheck limit = check instanceof LimitCheck it ? it : null;
        long[] retested = retests.among(survey, blame.pairs());
        long[] shown = retested.length > 0 ? retested : blame.pairs().spread(MOST_FOR_MEDIAN);
        double[] excesses = Arrays.stream(shown).mapToDouble(check::excess).toArray();
        double median = Arrays.stream(excesses).sorted().toArray()[shown.length / 2];
        long pair = shown[
                IntStream.range(0, shown.length)
                        .filter(at -> excesses[at] == median)
                        .findFirst()
                        .orElseThrow()];
        ToDoubleFunction<Cell> timeNs = limit != null ? limit::timeNs : series::typicalNs;
        boolean whole = blame.scope() == Blame.Scope.CLUSTER;
        Optional<Double> aloneNs = retests.find(survey, pair)
                .map(retest -> retest.attempts().stream()
                        .mapToDouble(
                                attempt -> timeNs.applyAsDouble(attempt.pair().cell()))
                        .filter(Double::isFinite)
                        .min()
                        .orElse(retest.aloneNs()));
        double inStepNs = !whole
                ? timeNs.applyAsDouble(check.worstCell(pair))
                : limit != null ? limit.medianNs() : survey.medianNs();
        double measuredNs = Double.isNaN(inStepNs) ? aloneNs.orElseThrow() : inStepNs;
        Baseline baseline = survey.baseline(pair);

        Map<String, Object> evidence = evidence(blame, survey, pair);
        evidence.put("direction", direction(blame, series));
        evidence.put("retested_pairs", retested.length);
        putFigure(evidence, "measured", series, measuredNs);
        putFigure(evidence, "usual", series, baseline.usualNs());
        putFigure(evidence, "limit", series, limit != null ? limit.limitNs() : baseline.limitNs());
        aloneNs.ifPresent(ns -> putFigure(evidence, "alone", series, ns));
        if (limit != null) {
            evidence.put("criterion", limit.criterion.toString());
        }

        String against = limit != null
                ? limit.criterion.format(limit.limit) + " is expected"
                : series.figure(baseline.usualNs()) + " is usual for '" + LinkClasses.name(baseline.linkClass()) + "'";
        String message = blame.subject() + (limit != null ? " misses the limit" : " is slow") + reach(blame)
                + when(blame, series) + ": "
                + (whole ? "the median pair has " : "")
                + (limit != null && limit.criterion == Criterion.P99 ? "a p99 of " : "")
                + series.figure(measuredNs) + " where " + against + ", "
                + aloneNs.map(ns -> series.figure(ns) + " when retested alone").orElse("not retested alone")
                + " (" + series.name() + ", " + count(blame) + ")";
        return finding(limit != null ? "below-expectation" : "slow-" + blame.noun(), message, blame.ranks(), evidence);
    }

    /** Says the first times, and adds all to the evidence. */
    private static String at(List<Instant> times, Map<String, Object> evidence) {
        List<String> texts = times.stream()
                .sorted()
                .map(time -> time.truncatedTo(ChronoUnit.SECONDS).toString())
                .distinct()
                .toList();
        evidence.put("times", texts);
        return texts.isEmpty() ? "" : " (at " + Names.some(texts, MOST_TIMES_SAID) + ")";
    }

    private static Map<String, Object> evidence(Blame blame, Survey survey, long pair) {
        Map<String, Object> evidence = evidence(blame);
        evidence.put("pattern", survey.series.key().pattern());
        evidence.put("size_bytes", survey.series.key().sizeBytes());
        evidence.put("class", LinkClasses.name(survey.baseline(pair).linkClass()));
        return evidence;
    }

    private static String count(Blame blame) {
        return Names.count(blame.pairs().size(), "directed pair");
    }

    /** A count as it is read back from JSON. */
    private static Number number(long count) {
        if (count > Integer.MAX_VALUE) {
            return count;
        }
        return (int) count;
    }

    private static String reach(Blame blame) {
        return switch (blame.scope()) {
            case HOST, RANK -> " to everyone";
            case LOCAL_RANK -> " within its host";
            default -> "";
        };
    }

    /** In any pattern but a one-way stream, payload goes both ways whoever starts. */
    private static String direction(Blame blame, Series series) {
        if (!series.oneWay()) {
            return "unknown";
        }
        if (blame.sending() && blame.receiving()) {
            return "both";
        }
        return blame.sending() ? "send" : "receive";
    }

    private String when(Blame blame, Series series) {
        if (!series.oneWay() || blame.scope() == Blame.Scope.CLUSTER) {
            return "";
        }
        if (blame.sending() && blame.receiving()) {
            return " in both directions";
        }
        if (blame.scope() == Blame.Scope.LINK) {
            return " when "
                    + matrix.ranks().get(PairSet.src(blame.pairs().first())).name() + " sends";
        }
        if (blame.scope() == Blame.Scope.SWITCH) {
            return blame.sending() ? " when its hosts send" : " when its hosts receive";
        }
        return blame.sending() ? " when it sends" : " when it receives";
    }

    private static void putFigure(Map<String, Object> evidence, String name, Series series, double latencyNs) {
        evidence.put(name + "_latency_ns", latencyNs);
        evidence.put(name + "_mb_s", series.bandwidthMbS(latencyNs));
    }

    private static Map<String, Object> evidence(Blame blame) {
        Map<String, Object> evidence = new TreeMap<>();
        evidence.put("subject", blame.subject());
        evidence.put(Finding.SCOPE, blame.noun());
        evidence.put("bad_pairs", number(blame.pairs().size()));
        evidence.put(
                "example_pairs",
                blame.pairs().stream()
                        .limit(MOST_PAIRS_LISTED)
                        .mapToObj(pair -> List.of(PairSet.src(pair), PairSet.dst(pair)))
                        .toList());
        return evidence;
    }

    private Finding finding(String kind, String message, List<Integer> ranks, Map<String, Object> evidence) {
        List<Endpoint> blamed = ranks.stream().map(matrix.ranks()::get).toList();
        List<Endpoint> ports =
                blamed.stream().filter(rank -> rank.device() != null).toList();
        evidence.put("ports", ports);
        List<String> described = ports.stream().map(Wording::port).distinct().toList();
        String said = described.isEmpty() || described.size() > MOST_PORTS_SAID
                ? ""
                : ". " + (described.size() == 1 ? "Port: " : "Ports: ") + String.join("; ", described);
        List<String> hosts = blamed.stream().map(Endpoint::host).distinct().toList();
        return new Finding(kind, message + said, ranks, hosts, evidence);
    }

    private static String port(Endpoint rank) {
        Map<String, Long> growth = rank.errorGrowth();
        String errors = growth == null
                ? ""
                : growth.entrySet().stream()
                        .map(counter -> ", " + counter.getKey() + " +" + counter.getValue())
                        .reduce(String::concat)
                        .orElse(", no new errors");
        return rank.device() + " of " + rank.host() + (rank.rate() == null ? "" : " at " + rank.rate())
                + (rank.portFacts().containsKey("mtu")
                        ? ", MTU " + rank.portFacts().get("mtu")
                        : "") + errors;
    }
}
