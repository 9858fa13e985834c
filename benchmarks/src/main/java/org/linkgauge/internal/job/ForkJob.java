package org.linkgauge.internal.job;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.launch.BesideFork;
import org.linkgauge.internal.job.rank.Measurement;
import org.linkgauge.internal.job.rank.Rank;
import org.linkgauge.internal.job.rank.TrialCommands;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.RankRecord;

/**
 * The job of a fork of plain JMH: JMH's worker thread is rank 0, and the last rank responds. Whenever the coordinator has
 * work, it does it on another thread while the worker obeys as a rank.
 */
public final class ForkJob {
    private final ExecutorService coordinator = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "linkgauge-coordinator");
        thread.setDaemon(true);
        return thread;
    });
    private final CompletableFuture<Rank> self = new CompletableFuture<>();
    private final List<RankRecord> ranks = new ArrayList<>();
    private final Workload workload;
    private final Job job;
    private final PairTrial trial;
    private final Surroundings surroundings;
    private final Measurement measurement;
    private volatile boolean measuring = true;

    /** What the ranks between the two ends do. By default there are none. */
    public interface Surroundings {
        /** The transport options in which a rank differs from the others. */
        default Map<String, String> ownOptions(int rank) {
            return Map.of();
        }

        /** Connects all ranks, and sets those between going. */
        default void begin(Job job) {
            job.connectAll(2);
        }

        /** Returns lines that say what they did. */
        default List<String> end() {
            return List.of();
        }
    }

    public ForkJob(JobSpec spec, Workload workload, Surroundings surroundings) {
        this.workload = workload;
        this.surroundings = surroundings;
        job = new Job(
                new JobSpec(
                        spec.transport(),
                        new BesideFork(spec.launcher(), self::complete),
                        spec.options(),
                        spec.variables(),
                        spec.controlPort(),
                        spec.timeout()),
                ForkJob::show);
        trial = new PairTrial(job, workload, 0, job.ranks().size() - 1, job.ranks());
        coordinate(() -> {
            ranks.addAll(job.start(surroundings::ownOptions));
            surroundings.begin(job);
            // JMH will have printed its score before the last payload is checked, so one is checked first.
            requireIntact(trial.run(new TrialCommands.Probe(0)));
            trial.begin().ifPresent(ForkJob::requireIntact);
            return job;
        });
        measurement = self.join().trial().measurement(1);
        coordinator.execute(this::guard);
    }

    public Workload workload() {
        return workload;
    }

    public Measurement measurement() {
        return measurement;
    }

    /** Whether it must be finished by the thread that began it, as MPI asks and a user's transport is promised. */
    public boolean boundToItsThread() {
        return job.transport().needsMpiLauncher()
                || job.transport().foreignCode().isPresent();
    }

    /** Ends the job, and returns the point with its percentiles. It fails if the data was damaged. */
    public Point finish() {
        measuring = false;
        TrialCommands.Measured measured = measurement.result();
        PairTrial.Outcome outcome = coordinate(() -> {
            try (job) {
                PairTrial.Outcome ended = trial.end(measured);
                show(surroundings.end());
                job.finish();
                return ended;
            }
        });
        coordinator.shutdown();
        PairTrial.Measured intact = requireIntact(outcome);
        return Point.planned(
                        new JobRecord(workload.transport(), 1, ranks).withPath(workload.key(0, ranks.size() - 1)),
                        workload.scale())
                .withFork(1, intact.route(), intact.disturbances(), intact.samples());
    }

    /** At a fork's exit, System.err may lead to a connection that JMH has closed. */
    private static void show(List<String> log) {
        log.forEach(new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8)::println);
    }

    private static PairTrial.Measured requireIntact(PairTrial.Outcome outcome) {
        if (outcome instanceof PairTrial.Measured intact) {
            return intact;
        }
        throw new RunFailure(
                outcome instanceof PairTrial.Corrupt corrupt
                        ? corrupt.finding().message()
                        : ((PairTrial.Skipped) outcome).reason());
    }

    /** JMH cannot interrupt a worker that waits for a dead peer, so that ends this fork. */
    private void guard() {
        try {
            job.watchWhile(() -> measuring);
        } catch (RunFailure e) {
            System.err.println("linkgauge: " + e.getMessage());
            job.close();
            Runtime.getRuntime().halt(ExitStatus.FAILED);
        }
    }

    private <T> T coordinate(Supplier<T> work) {
        CompletableFuture<T> done = CompletableFuture.supplyAsync(work, coordinator);
        try {
            CompletableFuture.anyOf(self, done).join();
            self.join().serveUntil(done::isDone);
            return done.join();
        } catch (CompletionException e) {
            job.close();
            throw new RunFailure(RunFailure.explain(Objects.requireNonNullElse(e.getCause(), e)), e);
        }
    }
}
