package org.linkgauge.internal.measure.matrix;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.analysis.diagnosis.Diagnosis;
import org.linkgauge.internal.analysis.diagnosis.Doubts;
import org.linkgauge.internal.analysis.diagnosis.Expectations;
import org.linkgauge.internal.analysis.diagnosis.Retester;
import org.linkgauge.internal.analysis.diagnosis.Tolerances;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.format.csv.EventsCsv;
import org.linkgauge.internal.format.text.ProgressBar;
import org.linkgauge.internal.job.rank.Schedule;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Result;

/**
 * What {@code linkgauge matrix} does: the steps, once or for a soak, then the retests, the collective patterns and the
 * diagnosis.
 *
 * @param cover whether to take only the steps of a {@link SwitchCover}, and a closer look at their suspects
 * @param soak how long to repeat the steps; null for one pass
 * @param together the workloads of all ranks at once, and {@code schedule} how long each is measured
 */
public record MatrixMeasurement(
        MatrixPlan plan,
        Launch launch,
        Pairing.Options pairs,
        boolean cover,
        @Nullable Duration soak,
        Expectations expectations,
        Tolerances tolerances,
        List<Workload> together,
        Schedule schedule) {

    /** Where standard error is no terminal, progress is a line at most this often. */
    private static final int PROGRESS_LINES = 20;

    private static final ListedSteps NO_STEPS = new ListedSteps(List.of());

    /**
     * A failure is recorded, not thrown.
     *
     * @param bars makes a progress bar of so many steps
     * @param onFailure runs before a failed run is saved, since saving may fail too
     */
    public Result run(MatrixStore store, LongFunction<ProgressBar> bars, Runnable onFailure) {
        List<Diagnosis> finished = new ArrayList<>();
        ProgressBar notices = bars.apply(1);
        boolean whole = store.frame().attempt(launch.first(), () -> {
            try (MatrixRun run = new MatrixRun(plan, launch, store, notices::note)) {
                List<Endpoint> ranks = run.start();
                run.skipWhatIsDone();
                SwitchCover screen =
                        cover ? new SwitchCover(ranks, store.matrix().switches(), pairs) : null;
                IntFunction<Steps> passes =
                        screen != null ? screen::screen : pass -> new Pairing(ranks, pairs.inPass(pass));
                if (soak != null) {
                    soak(run, passes, screen, store, soak, bars.apply(PROGRESS_LINES));
                } else {
                    Steps steps = passes.apply(1);
                    forecast(steps, ranks, store, notices);
                    pass(run, steps, 0, bars);
                    ListedSteps look = screen == null ? NO_STEPS : closerLook(screen, store, notices::note);
                    if (look.steps() > 0) {
                        run.skipWhatIsDone();
                        pass(run, look.after(steps.steps()), steps.steps(), bars);
                    }
                }
                Diagnosis diagnosis = new Diagnosis(
                        store.matrix(), store.pairs(), expectations, tolerances, announcing(run, store, notices));
                notices.clear();
                store.retested(diagnosis.retests());
                finished.add(diagnosis);
                together.forEach(workload -> run.measureTogether(workload, schedule));
                run.finish();
                if (soak != null) {
                    Matrix matrix = store.matrix();
                    TextFiles.streamAtomically(
                            store.path().resolve(EventsCsv.FILE), out -> EventsCsv.write(matrix, diagnosis, out));
                }
            }
        });
        if (!whole) {
            notices.clear();
            onFailure.run();
        }
        // Without retests, congestion would pass for a bad link, so a run that was cut short reports only failures.
        return store.finish(matrix ->
                (finished.isEmpty() ? Diagnosis.ofFailures(matrix, store.pairs()) : finished.get(0)).ofCover(cover));
    }

    private void forecast(Steps steps, List<Endpoint> ranks, MatrixStore store, ProgressBar notices) {
        long left = steps.steps()
                - store.matrix().steps().stream()
                        .map(Matrix.Step::step)
                        .distinct()
                        .count();
        notices.forecast(
                "On a fast network, " + Names.count(left, "step"),
                TimeModel.of(plan, ranks, steps.summed()).seconds(left));
    }

    /** The first {@code empty} steps only keep the numbers of another pass. */
    private static void pass(MatrixRun run, Steps steps, int empty, LongFunction<ProgressBar> bars) {
        int count = steps.steps() - empty;
        ProgressBar progress = bars.apply(count);
        // Neither the steps that were stored before, nor the one in which the JIT settles, tell the pace.
        AtomicBoolean warm = new AtomicBoolean();
        run.pass(steps, (step, summaries) -> {
            if (step > empty) {
                String words = "step " + step + " of " + steps.steps();
                progress.step(words);
                if (summaries.isEmpty() || !warm.getAndSet(true)) {
                    progress.skipTo(step - empty);
                }
                if ((step - empty) % (1 + count / PROGRESS_LINES) == 0) {
                    progress.stage(step - empty, words);
                }
            }
        });
        progress.clear();
    }

    private ListedSteps closerLook(SwitchCover screen, MatrixStore store, Consumer<String> notice) {
        Matrix matrix = store.matrix();
        Doubts doubts = new Doubts(matrix, store.pairs(), expectations, tolerances);
        ListedSteps look = screen.closerLook(matrix.ranks(), pair -> doubts.about(pair.src(), pair.dst()));
        if (look.steps() > 0) {
            notice.accept("Taking a closer look at the pairs in doubt: "
                    + Names.count(look.all().stream().mapToLong(List::size).sum(), "more pair") + " in "
                    + Names.count(look.steps(), "step") + ".");
        }
        return look;
    }

    /** The pass in which the time runs out is finished, so that every pair has had the same chances to fail. */
    private void soak(
            MatrixRun run,
            IntFunction<Steps> passes,
            @Nullable SwitchCover screen,
            MatrixStore store,
            Duration time,
            ProgressBar progress) {
        Matrix.Soak before = store.soak().orElse(new Matrix.Soak(0, 0));
        store.soaked(before);
        long startNs = System.nanoTime() - (long) (before.seconds() * 1e9);
        IntConsumer note = count -> store.soaked(new Matrix.Soak(count, (System.nanoTime() - startNs) / 1e9));
        long shown = -1;
        ListedSteps look = NO_STEPS;
        // A resumed soak may have stopped within a pass, so it makes at least one.
        for (boolean first = true, last = false; !last; first = false) {
            int pass = store.pass();
            long part = Math.min(PROGRESS_LINES, PROGRESS_LINES * (System.nanoTime() - startNs) / time.toNanos());
            if (part > shown) {
                progress.stage(part, "pass " + pass);
                shown = part;
            }
            store.forgetPass();
            // In a fixed order, a pair could fall in step with a fault that comes at regular times, and never meet it.
            Steps steps = passes.apply(pass);
            Consumer<Steps> take = some -> run.pass(some, (step, summaries) -> {
                note.accept(pass - 1);
                progress.show("pass " + pass + ", step " + step + " of " + some.steps());
            });
            take.accept(steps);
            last = System.nanoTime() - startNs >= time.toNanos();
            // Finding the suspects reads all passes, so it is done ever more rarely. Their further pairs are in every
            // pass.
            if (screen != null && (first || last || Integer.bitCount(pass) == 1)) {
                look = closerLook(screen, store, progress::show);
            }
            if (look.steps() > 0) {
                if (first) {
                    run.skipWhatIsDone();
                }
                take.accept(look.after(steps.steps()));
            }
            note.accept(pass);
        }
        progress.clear();
    }

    private static Retester announcing(MatrixRun run, MatrixStore store, ProgressBar notices) {
        return (series, src, dst, leastNs, leastSamples) -> {
            notices.status("Retesting " + store.rankTable().get(src).name() + " to "
                    + store.rankTable().get(dst).name());
            return run.alone(series, src, dst, leastNs, leastSamples);
        };
    }
}
