package org.linkgauge.internal.analysis.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Series;

/** Turns blames into findings: a sentence for people, and the evidence for scripts. */
final class Wording {
    private static final int MOST_PORTS_SAID = 4;
    private static final int MOST_PAIRS_LISTED = 16;

    private final Matrix matrix;

    Wording(Matrix matrix) {
        this.matrix = matrix;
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

    Finding failed(Blame blame, Cell.State state) {
        boolean dead = state == Cell.State.DEAD;
        String verb = dead ? " carries no data" : " delivers wrong data";
        if (dead && EnumSet.of(Blame.Scope.RANK, Blame.Scope.HOST).contains(blame.scope())) {
            verb = " reaches no other host";
        }
        return finding(
                dead ? "dead-" + noun(blame) : "corrupt-data",
                blame.subject() + verb + " (" + count(blame) + ")",
                blame.ranks(),
                evidence(blame));
    }

    Finding slow(Blame blame, Survey survey, Retests retests) {
        Series series = survey.series;
        long[] retested = Arrays.stream(blame.pairs())
                .filter(pair -> retests.find(survey, pair).isPresent())
                .toArray();
        long[] shown = retested.length > 0 ? retested : blame.pairs();
        double[] times =
                Arrays.stream(shown).mapToDouble(survey::firstNs).sorted().toArray();
        long pair = Arrays.stream(shown)
                .filter(one -> survey.firstNs(one) == times[times.length / 2])
                .findFirst()
                .orElseThrow();
        Optional<Matrix.Retest> retest = retests.find(survey, pair);
        double usualNs = survey.baseline(pair).usualNs();
        String linkClass = LinkClasses.name(survey.classOf(pair));

        Map<String, Object> evidence = evidence(blame);
        evidence.put("pattern", series.key().pattern());
        evidence.put("size_bytes", series.key().sizeBytes());
        evidence.put("class", linkClass);
        evidence.put("direction", direction(blame, series));
        evidence.put("retested_pairs", retested.length);
        putFigure(evidence, "measured", series, survey.firstNs(pair));
        putFigure(evidence, "usual", series, usualNs);
        putFigure(evidence, "limit", series, survey.limitNs(pair));
        retest.ifPresent(alone -> putFigure(evidence, "alone", series, alone.aloneNs()));

        String against = survey.absolute()
                ? series.figure(survey.limitNs(pair)) + " is expected"
                : series.figure(usualNs) + " is usual for '" + linkClass + "'";
        String message = blame.subject() + (survey.absolute() ? " misses the limit" : " is slow") + reach(blame)
                + when(blame, series) + ": " + series.figure(survey.firstNs(pair)) + " where " + against + ", "
                + retest.map(alone -> series.figure(alone.aloneNs()) + " when retested alone")
                        .orElse("not retested alone")
                + " (" + series.name() + ", " + count(blame) + ")";
        return finding(
                survey.absolute() ? "below-expectation" : "slow-" + noun(blame), message, blame.ranks(), evidence);
    }

    private static String noun(Blame blame) {
        return Names.of(blame.scope() == Blame.Scope.LOCAL_RANK ? Blame.Scope.RANK : blame.scope());
    }

    private static String count(Blame blame) {
        return blame.pairs().length + (blame.pairs().length == 1 ? " directed pair" : " directed pairs");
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
            return " when " + matrix.ranks().get(PairSet.src(blame.pairs()[0])).name() + " sends";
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
        evidence.put("bad_pairs", blame.pairs().length);
        evidence.put(
                "example_pairs",
                Arrays.stream(blame.pairs())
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
        return rank.device() + " of " + rank.host() + (rank.rate() == null ? "" : " at " + rank.rate()) + errors;
    }
}
