package org.linkgauge.internal.job;

import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.linkgauge.internal.job.rank.Schedule;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.Disturbance;

/** Keeps the JVM's own work out of the figures. */
public final class Warmup {
    public static final int ATTEMPTS = 3;
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    /** Many short iterations, so that the code around the hot loop gets compiled too. */
    private static final Schedule ROUND = new Schedule(0, 10, TimeUnit.MILLISECONDS.toNanos(4), 1);

    /** One quiet round may lie between two tiers of the JIT. */
    private static final int QUIET_ROUNDS = 2;

    /** The JIT optimizes a user's transport by its usual rules, a method after 15,000 calls at the latest. */
    private static final long FOREIGN_EXCHANGES = 30_000;

    private static final Duration FOREIGN_PATIENCE = Duration.ofSeconds(15);

    private static final Set<Disturbance> OF_JVM = Set.of(Disturbance.COMPILATION, Disturbance.GC);

    private Warmup() {}

    /** Runs a pattern until neither rank compiles any more. Single short messages make the JIT's counters rise fastest. */
    public static void untilCompiled(Job job, Workload like, int initiator, int responder) {
        PairTrial trial = new PairTrial(job, like.brief(), initiator, responder, List.of(initiator, responder));
        ofForeignCode(job, trial);
        untilQuiet(() -> trial.run(ROUND), QUIET_ROUNDS);
    }

    /** Gives a user's transport the calls that the JIT waits for. */
    public static void ofForeignCode(Job job, PairTrial brief) {
        long deadlineNs = System.nanoTime() + FOREIGN_PATIENCE.toNanos();
        long left = job.transport().foreignCode().isPresent() ? FOREIGN_EXCHANGES : 0;
        while (left > 0 && System.nanoTime() - deadlineNs < 0 && brief.run(ROUND) instanceof PairTrial.Measured round) {
            left -= round.samples().count();
        }
    }

    /** Repeats a measurement until so many in a row were not disturbed by the JVM. */
    public static void untilQuiet(Supplier<PairTrial.Outcome> round, int rounds) {
        long deadlineNs = System.nanoTime() + PATIENCE.toNanos();
        int quietRounds = 0;
        while (quietRounds < rounds && System.nanoTime() - deadlineNs < 0) {
            quietRounds = disturbed(round.get(), OF_JVM) ? 0 : quietRounds + 1;
        }
    }

    /**
     * Measures a point. An attempt during which the JVM compiled or collected, or a rank was preempted or suspended,
     * counts as more warm-up; the last one that was not suspended stands, with its disturbances. Nothing that the link does causes another.
     */
    public static PairTrial.Outcome measureSettled(Supplier<PairTrial.Outcome> attempt) {
        return repeatWhile(EnumSet.complementOf(EnumSet.of(Disturbance.SHARED_CORE)), attempt);
    }

    /** The same for a probe that is there to show stalls, a suspended rank's among them. */
    public static PairTrial.Outcome measureStalls(Supplier<PairTrial.Outcome> attempt) {
        return repeatWhile(OF_JVM, attempt);
    }

    private static PairTrial.Outcome repeatWhile(Set<Disturbance> causes, Supplier<PairTrial.Outcome> attempt) {
        PairTrial.Outcome outcome = attempt.get();
        for (int attempts = 1; attempts < ATTEMPTS && disturbed(outcome, causes); attempts++) {
            PairTrial.Outcome next = attempt.get();
            boolean worse = causes.contains(Disturbance.SUSPENDED) && disturbed(next, Set.of(Disturbance.SUSPENDED));
            outcome = worse ? outcome : next;
        }
        return outcome;
    }

    private static boolean disturbed(PairTrial.Outcome outcome, Set<Disturbance> causes) {
        return outcome instanceof PairTrial.Measured measured
                && measured.disturbances().stream().anyMatch(causes::contains);
    }
}
