package org.linkgauge.internal.measure.record;

import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.GpuPathProbe;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.result.JobRecord;

/** Opens, records, fails and closes the jobs of a run, so that every command does these alike.
 *
 * @param keep stores a file under a path within the result
 * @param failedProbes by transport; its later jobs avoid that failure
 */
public record JobFrame(
        Recording recording,
        Consumer<List<String>> log,
        BiConsumer<String, byte[]> keep,
        Map<String, GpuPathProbe.Failure> failedProbes) {
    public JobFrame(Recording recording, Consumer<List<String>> log, BiConsumer<String, byte[]> keep) {
        this(recording, log, keep, new HashMap<>());
    }

    public JobFrame(Recording recording, ResultFolder folder) {
        this(recording, folder::log, folder::keep);
    }

    /** A job that has not started. What it prints is kept when it is closed. */
    public Job open(JobSpec spec) {
        Interruption.check();
        GpuPathProbe.Failure failure = failedProbes.get(spec.transport().name());
        if (failure == null) {
            return new Job(spec, log);
        }
        Optional<JobRecord> earlier = recording.result().jobs().stream()
                .filter(job -> job.transport().equals(spec.transport().name()))
                .findFirst();
        return new Job(failure.avoidedIn(spec, earlier), log);
    }

    /** Starts a job as one fork, records where its ranks ran, has them do the work, and ends it in good order. */
    public void run(JobSpec spec, int fork, IntFunction<Map<String, String>> ownOptions, Consumer<Job> work) {
        try (Job job = open(spec)) {
            recording.add(new JobRecord(spec.transport().name(), fork, job.start(ownOptions)));
            work.accept(job);
            job.finish();
        } catch (GpuPathProbe.Failure e) {
            failedProbes.put(spec.transport().name(), e);
            run(spec, fork, ownOptions, work);
        }
    }

    /** Does the work of a transport. A failure is recorded and not thrown, so that what was measured is saved. */
    public boolean attempt(JobSpec spec, Runnable work) {
        try {
            work.run();
            return true;
        } catch (RunFailure | UncheckedIOException | OutOfMemoryError e) {
            recording.fail(spec.transport().name(), RunFailure.explain(e));
            return false;
        }
    }

    /** Whether a signal has ended the run, so that further transports are not tried. */
    public boolean interrupted() {
        return Interruption.requested() && !recording.result().failures().isEmpty();
    }
}
