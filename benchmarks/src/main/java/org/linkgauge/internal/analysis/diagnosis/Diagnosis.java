package org.linkgauge.internal.analysis.diagnosis;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Retest;
import org.linkgauge.internal.result.Review;

/**
 * The diagnosis of a matrix. It reads one row at a time, and keeps a few bits for each pair, however many are bad. Retests come first and
 * words later, so that the findings can tell of ports as they were after all traffic.
 */
public final class Diagnosis {
    private static final int MOST_FINDINGS = 1000;

    private final Pairs pairs;
    private final Failures failures;
    private final Retests retests;
    private final UnsteadyLinks unsteady;
    private final List<Triage> triages = new ArrayList<>();
    private final List<Blame> unsteadyBlames = new ArrayList<>();
    private boolean cover;

    /** Of two faults of one part, the earlier is reported. */
    private enum Fault {
        CORRUPT,
        DEAD,
        UNSTEADY,
        PORT,
        LIMIT,
        SLOW_ONE_WAY,
        SLOW
    }

    /** A blame that stands. */
    private record Charge(Fault fault, Blame blame, Supplier<Finding> words) {}

    /** Surveys the pairs and has the suspects retested. A retest that the matrix holds already is not repeated. */
    public Diagnosis(Matrix matrix, Pairs pairs, Expectations expectations, Tolerances tolerances, Retester retester) {
        this(matrix, pairs, retester, new Checks(matrix, pairs, expectations, tolerances, retested(matrix, retester)));
    }

    private Diagnosis(Matrix matrix, Pairs pairs, Retester retester, Checks checks) {
        this(matrix, pairs, retester, checks.failures);
        // Short messages tell best whether a link is always lossy.
        checks.ofClasses.stream()
                .sorted(Comparator.comparing(check -> !check.survey.series.measuresLatency()))
                .forEach(check -> triages.add(new Triage(check, retests, unsteady)));
        unsteadyBlames.addAll(unsteady.blames(failures.tried));
        checks.ofLimits.forEach(check -> triages.add(new Triage(check, retests, unsteady)));
    }

    private Diagnosis(Matrix matrix, Pairs pairs, Retester retester, Failures failures) {
        this.pairs = pairs;
        this.failures = failures;
        retests = new Retests(matrix, retester);
        unsteady = new UnsteadyLinks(matrix, retests);
    }

    /** LinkTest's retests have no control, and are of its slowest few pairs only. */
    private static boolean retested(Matrix matrix, Retester retester) {
        return !retester.equals(Retester.NONE)
                || matrix.retests().stream()
                        .anyMatch(retest ->
                                retest.controlNs() != null || !retest.attempts().isEmpty());
    }

    /** Only what is dead, lost or corrupt, and nothing that is merely slow or stalls. */
    public static Diagnosis ofFailures(Matrix matrix, Pairs pairs) {
        return new Diagnosis(matrix, pairs, Retester.NONE, new Failures(matrix, pairs, cell -> {}));
    }

    /** With true, the review holds the pairs to {@code --cover switches}, and says what they crossed. */
    public Diagnosis ofCover(boolean asked) {
        cover = asked;
        return this;
    }

    /** The matrix's own retests, and the new ones. */
    public List<Retest> retests() {
        return retests.all();
    }

    /** What was seen and is no fault. */
    public List<String> notes(Matrix matrix) {
        return Stream.concat(
                        new Account(matrix, triages, unsteady, failures).notes().stream(),
                        HardwareNotes.of(matrix, pairs).stream())
                .toList();
    }

    public Review review(Matrix matrix) {
        refresh(matrix);
        return new Account(matrix, triages, unsteady, failures).review(cover);
    }

    /** Hands over every measurement in which something was wrong, whether or not its pair was cleared. */
    public void events(Consumer<Event> reader) {
        for (Triage triage : triages) {
            Survey survey = triage.check.survey;
            for (int src = 0;
                    triage.check instanceof ClassCheck
                            && src < survey.matrix.ranks().size();
                    src++) {
                pairs.history(survey.index, src, cell -> {
                    if (cell.ok()) {
                        Baseline baseline = survey.baseline(PairSet.pair(cell.src(), cell.dst()));
                        baseline.symptomOf(cell)
                                .ifPresent(symptom ->
                                        reader.accept(new Event(cell, Names.of(symptom), baseline.stallNs(cell))));
                    } else if (cell.state() == Cell.State.DEAD || cell.state() == Cell.State.CORRUPT) {
                        reader.accept(new Event(cell, Names.of(cell.state()), 0));
                    }
                });
            }
        }
    }

    /** The findings: one for each fault that was measured, widest first, and then the ports that negotiated too little. {@code matrix} tells which ranks were lost, and of their ports. */
    public List<Finding> findings(Matrix matrix) {
        List<Finding> findings = new ArrayList<>(lostRanks(matrix));
        List<Charge> reported = new ArrayList<>();
        charges(matrix).stream()
                .sorted(Comparator.comparing((Charge charge) -> charge.blame().scope())
                        .thenComparing(Charge::fault))
                .takeWhile(charge -> reported.size() < MOST_FINDINGS)
                .forEachOrdered(charge -> {
                    if (reported.stream().noneMatch(earlier -> explains(earlier, charge))) {
                        reported.add(charge);
                        findings.add(charge.words().get());
                    }
                });
        if (reported.size() == MOST_FINDINGS) {
            Finding last = findings.remove(findings.size() - 1);
            findings.add(new Finding(
                    last.kind(),
                    last.message() + ". The list ends here. In all, " + failures.dead.size()
                            + " directed pairs are dead, and "
                            + triages.stream()
                                    .mapToLong(triage -> triage.slow.size())
                                    .max()
                                    .orElse(0)
                            + " are slow in the worst series",
                    last.ranks(),
                    last.hosts(),
                    last.evidence()));
        }
        findings.addAll(PortComparison.ofMatrix(matrix.ranks()).findings());
        return findings;
    }

    /**
     * Wrong data, and a link that is dead, are never explained by something milder. A fault of the whole cluster explains
     * no part that is worse than the rest.
     */
    private static boolean explains(Charge earlier, Charge later) {
        if (earlier.blame().scope() == Blame.Scope.CLUSTER) {
            return later.blame().scope() == Blame.Scope.CLUSTER
                    && earlier.fault() == later.fault()
                    && later.fault() != Fault.LIMIT
                    && later.fault() != Fault.DEAD;
        }
        return (later.fault().compareTo(Fault.DEAD) > 0
                        ? earlier.fault() != Fault.CORRUPT
                        : earlier.fault() == later.fault())
                && earlier.blame().covers(later.blame());
    }

    private void refresh(Matrix matrix) {
        failures.refresh(matrix, retests.touched);
        retests.touched.clear();
    }

    private List<Charge> charges(Matrix matrix) {
        Wording wording = new Wording(matrix, pairs, retests);
        refresh(matrix);
        List<Charge> charges = new ArrayList<>();
        Function<PairSet, List<Blame>> explain =
                bad -> Explainer.explain(matrix, failures.tried, bad, Explainer.Ranking.ANY)
                        .blames();
        explain.apply(failures.corrupt)
                .forEach(blame -> charges.add(new Charge(Fault.CORRUPT, blame, () -> wording.corrupt(blame))));
        Explainer.explainDead(matrix, failures.tried, failures.dead)
                .blames()
                .forEach(blame ->
                        charges.add(new Charge(Fault.DEAD, blame, () -> wording.dead(blame, failures.untried))));
        explain.apply(failures.sometimesDead)
                .forEach(blame -> charges.add(new Charge(Fault.UNSTEADY, blame, () -> wording.sometimesDead(blame))));
        unsteadyBlames.forEach(
                blame -> charges.add(new Charge(Fault.UNSTEADY, blame, () -> wording.unsteady(blame, unsteady))));
        for (List<Endpoint> ranks : PortErrors.badPorts(matrix)) {
            Blame blame = Blame.ofPort(ranks);
            charges.add(new Charge(Fault.PORT, blame, () -> wording.portErrors(blame)));
        }
        for (Triage triage : triages) {
            // Only a one-way stream tells the direction, so it goes before the other series.
            Fault fault = triage.check instanceof LimitCheck
                    ? Fault.LIMIT
                    : triage.check.survey.series.oneWay() ? Fault.SLOW_ONE_WAY : Fault.SLOW;
            triage.explain(triage.slow)
                    .blames()
                    .forEach(blame -> charges.add(new Charge(fault, blame, () -> wording.slow(blame, triage.check))));
        }
        return charges;
    }

    /** If every rank is lost, the cause is in the options or the launcher, and no host is to blame. */
    private List<Finding> lostRanks(Matrix matrix) {
        if (matrix.ranks().stream().allMatch(rank -> rank.lost() != null)) {
            return List.of();
        }
        Wording wording = new Wording(matrix, pairs, retests);
        List<Finding> findings = new ArrayList<>();
        for (List<Endpoint> ranks : matrix.ranks().stream()
                .collect(Collectors.groupingBy(Endpoint::host, LinkedHashMap::new, Collectors.toList()))
                .values()) {
            List<Endpoint> lost =
                    ranks.stream().filter(rank -> rank.lost() != null).toList();
            if (lost.size() == ranks.size() && lost.size() > 1) {
                findings.add(wording.lost(lost, true));
            } else {
                lost.forEach(rank -> findings.add(wording.lost(List.of(rank), false)));
            }
        }
        return findings;
    }
}
