package org.linkgauge.internal.measure.cliff;

import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.engine.link.Threshold;
import org.linkgauge.internal.format.text.ProgressBar;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.PairTrial;
import org.linkgauge.internal.job.Warmup;
import org.linkgauge.internal.job.rank.LinkCommands;
import org.linkgauge.internal.job.rank.TrialCommands;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.Cliff;
import org.linkgauge.internal.result.Percentiles;

/** Looks for the cliffs of a plan's sweeps, in a job of its own. */
public final class CliffSearch {
    private static final long LOOK_NS = 1_000_000;

    /** One pause of the machine can fill a look, so it goes on for so many exchanges, as far as they fit into so many bytes. */
    private static final long LOOK_EXCHANGES = 31;

    private static final long LOOK_BYTES = 256 << 10;

    /** Some libraries count their headers into a threshold. */
    private static final long HEADER_BYTES = 128;

    private final Job job;
    private final ProgressBar progress;
    private List<Threshold> thresholds = List.of();

    /** A size could not be measured, so its interval is left out. The sweep that follows reports why. */
    private static final class Unmeasurable extends RuntimeException {}

    public CliffSearch(Job job, ProgressBar progress) {
        this.job = job;
        this.progress = progress;
    }

    /** For each cliff, the workload of the first size after it. {@code sweep} differs only in size and window. */
    public Map<Workload, Cliff> search(List<Workload> sweep) {
        List<Workload> rising = sweep.stream()
                .sorted(Comparator.comparingLong(Workload::sizeBytes))
                .toList();
        int responder = rising.get(0).ranks() - 1;
        job.connectAll(responder + 1);
        Warmup.untilCompiled(job, rising.get(0), 0, responder);
        thresholds = job.ask(0, new LinkCommands.AskThresholds(responder)).all();
        Map<Workload, Cliff> cliffs = new LinkedHashMap<>();
        for (int i = 1; i < rising.size(); i++) {
            // One window serves the whole interval, or a change of window would pass for a cliff.
            Workload upper = rising.get(i);
            progress.show("looking for cliffs below " + upper);
            for (StepFinder.Jump jump : between(rising.get(i - 1).sizeBytes(), upper)) {
                Workload after = upper.ofSize(jump.sizeBytes());
                cliffs.put(after, new Cliff(after.key(), jump.beforeNs(), jump.afterNs(), setting(jump.sizeBytes())));
            }
        }
        job.disconnect();
        return cliffs;
    }

    /** A threshold that the library names is tried too, since two steps close together can hide each other. */
    private Collection<StepFinder.Jump> between(long low, Workload upper) {
        StepFinder finder = new StepFinder(size -> timeNs(upper.ofSize(size)));
        Map<Long, StepFinder.Jump> jumps = new TreeMap<>();
        try {
            finder.between(low, upper.sizeBytes()).forEach(jump -> jumps.put(jump.sizeBytes(), jump));
            thresholds.stream()
                    .flatMap(threshold -> Stream.of(threshold.sizeBytes(), threshold.sizeBytes() + 1))
                    .distinct()
                    .filter(size -> size > low && size <= upper.sizeBytes() && !jumps.containsKey(size))
                    .forEachOrdered(size -> finder.at(size).ifPresent(jump -> jumps.put(size, jump)));
        } catch (Unmeasurable e) {
            progress.note("Note: not every size up to " + upper + " can be measured, so cliffs there may be missed.");
        }
        return jumps.values();
    }

    private double timeNs(Workload workload) {
        PairTrial trial = new PairTrial(job, workload, 0, workload.ranks() - 1, List.of(0, 1));
        long fitting = LOOK_BYTES / Math.max(1, workload.sizeBytes() * workload.window());
        if (trial.run(new TrialCommands.Probe(LOOK_NS, Math.max(1, Math.min(LOOK_EXCHANGES, fitting))))
                instanceof PairTrial.Measured measured) {
            return Percentiles.of(workload.scale(), List.of(measured.samples())).latencyNs(50);
        }
        throw new Unmeasurable();
    }

    private @Nullable String setting(long size) {
        List<Threshold> exact = near(size, 0);
        List<Threshold> matching = exact.isEmpty() ? near(size, HEADER_BYTES) : exact;
        return matching.isEmpty()
                ? null
                : matching.stream().map(Threshold::setting).distinct().collect(Collectors.joining(" or "));
    }

    /** A library may name the last size before a change, or the first after it. */
    private List<Threshold> near(long size, long header) {
        return thresholds.stream()
                .filter(threshold ->
                        threshold.sizeBytes() >= size - 1 && threshold.sizeBytes() <= size + Math.min(header, size / 8))
                .toList();
    }
}
