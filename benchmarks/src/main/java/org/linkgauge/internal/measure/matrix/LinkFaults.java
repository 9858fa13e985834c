package org.linkgauge.internal.measure.matrix;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.job.step.OneFactor;
import org.linkgauge.internal.job.step.PairResult;
import org.linkgauge.internal.job.step.Work;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Matrix;

/** What follows from pairs that die or deliver wrong data: notes, ranks that are dropped, and a new job if one is needed. */
final class LinkFaults {
    private final RestartableJob jobs;
    private final MatrixStore store;
    private final Consumer<String> notice;
    private final SizeLimits sizeLimits;
    private final DeadRankDetector deadRanks = new DeadRankDetector();
    private @Nullable CutDetector cuts;
    private int pass;
    private boolean toldOfCut;
    private boolean anyDead;

    LinkFaults(RestartableJob jobs, Orders orders, MatrixStore store, Consumer<String> notice) {
        this.jobs = jobs;
        this.store = store;
        this.notice = notice;
        sizeLimits = new SizeLimits(jobs, orders, store, notice);
    }

    boolean anyDead() {
        return anyDead;
    }

    /** It is made when it is first needed, as the ranks' hosts may be unknown until they have started. */
    CutDetector cuts() {
        if (cuts == null) {
            Matrix matrix = store.matrix();
            cuts = new CutDetector(matrix.ranks(), matrix.switches());
        }
        return cuts;
    }

    /** Each pass of a soak tries a cut again, since it may have healed. */
    void inPass(int number) {
        if (number != pass) {
            cuts().forgetFailures();
        }
        pass = number;
    }

    /** Hears of a cell that an earlier run stored. */
    void recall(Cell cell) {
        anyDead |= cell.state() == Cell.State.DEAD;
        if (cell.ok()) {
            cuts().succeeded(new Pair(cell.src(), cell.dst()));
        }
    }

    /** Returns what hears of each pair of a step that had these troubles. */
    Consumer<Pair> tally(List<PairResult.Trouble> troubles) {
        Set<Pair> dead = troubles.stream()
                .filter(trouble -> trouble.kind() != PairResult.Kind.CORRUPT)
                .map(trouble -> new Pair(trouble.src(), trouble.dst()))
                .collect(Collectors.toSet());
        Consumer<Pair> paths = tallyPaths(troubles);
        return pair -> {
            paths.accept(pair);
            if (!dead.isEmpty() && (dead.contains(pair) || dead.contains(pair.reversed()))) {
                deadRanks.failed(pair);
            } else if (store.rankTable().betweenHosts(pair)) {
                deadRanks.succeeded(pair);
            }
        };
    }

    /** The same for the cuts alone. A pair that died after its first turn shows that its path is there. */
    Consumer<Pair> tallyPaths(List<PairResult.Trouble> troubles) {
        Set<Pair> silent = troubles.stream()
                .filter(trouble -> trouble.kind() != PairResult.Kind.CORRUPT && trouble.turn() < 1)
                .map(trouble -> new Pair(trouble.src(), trouble.dst()))
                .collect(Collectors.toSet());
        return pair -> {
            if (!silent.isEmpty() && (silent.contains(pair) || silent.contains(pair.reversed()))) {
                cuts().failed(pair);
            } else {
                cuts().succeeded(pair);
            }
        };
    }

    /** Follows up a step that has been stored. The ranks have stopped if any of its pairs died. */
    void afterStep(List<PairResult.Trouble> troubles, Work work) {
        List<String> stuck = new ArrayList<>();
        for (PairResult.Trouble trouble : troubles) {
            String words = note(trouble, work, "");
            if (trouble.kind() != PairResult.Kind.CORRUPT && trouble.turn() >= 0) {
                noteSize(trouble, work);
            }
            if (trouble.kind() == PairResult.Kind.STUCK) {
                stuck.add(words);
            }
        }
        if (!toldOfCut && cuts().anyCut()) {
            toldOfCut = true;
            notice.accept("Nothing gets through between some groups of hosts, so their other pairs are not tried.");
        }
        stuck.stream().findFirst().ifPresent(jobs::abandon);
    }

    /** Goes on without the ranks that reach nobody, or with their small messages. No walk may be under way. */
    void dropDeadRanks() {
        deadRanks.takeConvicted(cuts()::mayExplain).forEach((rank, why) -> {
            if (!sizeLimits.restrict(rank)) {
                jobs.lose(rank, why);
            }
        });
    }

    void inRetest(PairResult.Trouble trouble, Work work) {
        String words = note(trouble, work, " (in a retest)");
        if (trouble.kind() == PairResult.Kind.STUCK) {
            jobs.abandon(words);
        }
    }

    void searchSizeLimits() {
        sizeLimits.searchOthers();
    }

    private void noteSize(PairResult.Trouble trouble, Work work) {
        Work.Turn turn = work.turns().get(trouble.turn());
        Pair pair = new Pair(trouble.src(), trouble.dst());
        long passedBytes = work.turns().subList(0, trouble.turn()).stream()
                .filter(earlier -> earlier.series() != turn.series())
                .mapToLong(earlier -> work.workloads().get(earlier.series()).sizeBytes())
                .max()
                .orElse(-1);
        sizeLimits.died(turn.back() ? pair.reversed() : pair, work.workloads().get(turn.series()), passedBytes);
    }

    private String note(PairResult.Trouble trouble, Work work, String when) {
        if (trouble.kind() == PairResult.Kind.CORRUPT) {
            int sender = trouble.src() + trouble.dst() - trouble.culprit();
            String words =
                    name(trouble.culprit()) + " received wrong data from " + name(sender) + ": " + trouble.words();
            store.note(words);
            return words;
        }
        boolean silent = trouble.culprit() == OneFactor.NOBODY;
        boolean back = trouble.turn() >= 0 && work.turns().get(trouble.turn()).back();
        String words = "no data got through between " + name(back ? trouble.dst() : trouble.src()) + " and "
                + name(back ? trouble.src() : trouble.dst()) + ": " + (silent ? "" : name(trouble.culprit()) + ": ")
                + jobs.job().explain(trouble.words(), silent) + when;
        anyDead = true;
        store.note(words);
        notice.accept("Dead link: " + words);
        return words;
    }

    private String name(int rank) {
        return store.rankTable().get(rank).name();
    }
}
