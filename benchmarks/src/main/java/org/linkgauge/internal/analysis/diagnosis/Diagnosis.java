package org.linkgauge.internal.analysis.diagnosis;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;

/**
 * The diagnosis of a matrix. It reads one row at a time, and keeps a few bits for each pair. Retests come first and
 * words later, so that the findings can tell of ports as they were after all traffic.
 */
public final class Diagnosis {
    private static final int MOST_FINDINGS = 1000;

    private final Retests retests;
    private final List<Verdict> verdicts = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    /** A blame that stands. Within a group, one that another covers is not reported. */
    private record Verdict(String group, boolean directed, Blame blame, Function<Wording, Finding> words) {}

    /** Surveys the pairs and has the suspects retested. A retest that the matrix holds already is not repeated. */
    public Diagnosis(Matrix matrix, Pairs pairs, Expectations expectations, Retester retester) {
        this(matrix, pairs, retester);
        LinkClasses classes = new LinkClasses(matrix);
        // LinkTest's retests have no control, and are of its slowest few pairs only.
        boolean retested = !retester.equals(Retester.NONE)
                || matrix.retests().stream().anyMatch(retest -> retest.controlNs() != null);
        for (int series = 0; series < matrix.series().size(); series++) {
            judge(matrix, new Survey(matrix, classes, pairs, series, null, retested));
        }
        expectations
                .limitsNs(matrix.series())
                .forEach((series, limitNs) ->
                        judge(matrix, new Survey(matrix, classes, pairs, series, limitNs, retested)));
    }

    private Diagnosis(Matrix matrix, Pairs pairs, Retester retester) {
        retests = new Retests(matrix, retester);
        judgeFailures(matrix, pairs);
    }

    /** Only what is dead, lost or corrupt, and nothing that is merely slow. */
    public static Diagnosis ofFailures(Matrix matrix, Pairs pairs) {
        return new Diagnosis(matrix, pairs, Retester.NONE);
    }

    /** The matrix's own retests, and the new ones. */
    public List<Matrix.Retest> retests() {
        return retests.all();
    }

    /** What was seen and is no fault. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    /** The findings, widest first. {@code matrix} tells which ranks were lost, and what their ports are. */
    public List<Finding> findings(Matrix matrix) {
        Wording wording = new Wording(matrix);
        List<Finding> findings = new ArrayList<>();
        Map<String, List<Endpoint>> hosts = matrix.ranks().stream()
                .collect(Collectors.groupingBy(Endpoint::host, LinkedHashMap::new, Collectors.toList()));
        for (List<Endpoint> ranks : hosts.values()) {
            List<Endpoint> lost =
                    ranks.stream().filter(rank -> rank.lost() != null).toList();
            if (lost.size() == ranks.size() && lost.size() > 1) {
                findings.add(wording.lost(lost, true));
            } else {
                lost.forEach(rank -> findings.add(wording.lost(List.of(rank), false)));
            }
        }
        List<Verdict> reported = new ArrayList<>();
        verdicts.stream()
                .sorted(Comparator.comparing(
                                (Verdict verdict) -> verdict.blame().scope())
                        .thenComparing(verdict -> !verdict.directed()))
                .takeWhile(verdict -> reported.size() < MOST_FINDINGS)
                .forEachOrdered(verdict -> {
                    if (reported.stream()
                            .noneMatch(earlier -> earlier.group().equals(verdict.group())
                                    && earlier.blame().covers(verdict.blame()))) {
                        reported.add(verdict);
                        findings.add(verdict.words().apply(wording));
                    }
                });
        return findings;
    }

    /** A pair that failed in any series has failed. One with a rank that was lost is explained by that. */
    private void judgeFailures(Matrix matrix, Pairs pairs) {
        int ranks = matrix.ranks().size();
        PairSet tried = new PairSet(ranks);
        PairSet dead = new PairSet(ranks);
        PairSet corrupt = new PairSet(ranks);
        for (int series = 0; series < matrix.series().size(); series++) {
            for (Endpoint src : matrix.ranks()) {
                for (Cell cell : pairs.row(series, src.rank())) {
                    boolean present =
                            src.lost() == null && matrix.ranks().get(cell.dst()).lost() == null;
                    if (cell.state() == Cell.State.CORRUPT) {
                        corrupt.add(cell.src(), cell.dst());
                    } else if (!present || cell.state() == Cell.State.ABSENT) {
                        continue;
                    } else if (cell.state() == Cell.State.DEAD) {
                        dead.add(cell.src(), cell.dst());
                    }
                    tried.add(cell.src(), cell.dst());
                }
            }
        }
        for (Cell.State state : List.of(Cell.State.DEAD, Cell.State.CORRUPT)) {
            Explainer.explain(matrix, tried, state == Cell.State.DEAD ? dead : corrupt, pair -> 1)
                    .forEach(blame ->
                            verdicts.add(new Verdict(state.name(), false, blame, words -> words.failed(blame, state))));
        }
    }

    private void judge(Matrix matrix, Survey survey) {
        long suspects = survey.slow.size();
        retests.clear(survey, Explainer.explain(matrix, survey.measured, survey.slow, survey::excess));
        long cleared = suspects - survey.slow.size();
        if (cleared > 0) {
            notes.add(survey.series.name() + ": " + cleared + " of " + survey.measured.size() + " directed pairs "
                    + (survey.absolute() ? "missed the limit" : "were slow") + " beside others, and retests alone"
                    + " cleared them: that is congestion or noise, not a bad link");
        }
        String group = survey.absolute() ? "limit " + survey.index : "slow";
        for (Blame blame : Explainer.explain(matrix, survey.measured, survey.slow, survey::excess)) {
            verdicts.add(
                    new Verdict(group, survey.series.oneWay(), blame, words -> words.slow(blame, survey, retests)));
        }
    }
}
