package org.linkgauge.internal.measure.load;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.PairTrial;
import org.linkgauge.internal.job.rank.LoadCommands;
import org.linkgauge.internal.job.rank.TrialCommands;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.Finding;

/** Bulk traffic that is under way. */
final class Bulk {
    /** A paced load comes in bursts at the link's full speed, each with the data of about this long. */
    private static final double BURST_SECONDS = 0.002;

    private final Job job;
    private final List<Flow> flows = new ArrayList<>();

    private record Flow(
            PairTrial trial, int initiator, double bytesPerExchange, Job.Call<TrialCommands.Measured> call) {}

    /** What the load moved in all, and the wrong data that it delivered. */
    record Achieved(double mbS, List<Finding> findings) {}

    /** With a null rate, as fast as it goes. */
    Bulk(Job job, LoadPlan plan, Workload probe, @Nullable Double mbS) {
        this.job = job;
        LoadTopology shape = plan.shape();
        List<List<Integer>> groups = shape.groups(job.ranks().size());
        for (List<Integer> group : groups) {
            double bytesPerSlot = (double) plan.bulkBytes() * shape.streams(group.size());
            double bytesPerS = mbS == null ? Double.POSITIVE_INFINITY : mbS * 1e6 / groups.size();
            int window = (int) Math.max(1, Math.min(plan.window(), bytesPerS * BURST_SECONDS / bytesPerSlot));
            // The initiator receives here, so it has the destination's memory.
            MemoryPair memory = new MemoryPair(
                    /* src= */ probe.memory().dst(), /* dst= */ probe.memory().src());
            Workload bulk = Workload.of(probe.transport(), shape.pattern(), memory, plan.bulkBytes(), window)
                    .among(group.size());
            PairTrial trial = new PairTrial(job, bulk, group, job.ranks());
            trial.begin().ifPresent(skipped -> {
                throw new RunFailure("cannot make the load: " + skipped.reason());
            });
            long intervalNs = (long) (1e9 * bytesPerSlot * window / bytesPerS);
            flows.add(new Flow(
                    trial,
                    group.get(0),
                    bytesPerSlot * window,
                    job.send(group.get(0), new LoadCommands.Drive(intervalNs))));
        }
    }

    Achieved stop() {
        job.askEach(flows.stream().map(Flow::initiator).toList(), rank -> new LoadCommands.Halt());
        double mbS = 0;
        List<Finding> findings = new ArrayList<>();
        for (Flow flow : flows) {
            TrialCommands.Measured measured = job.await(flow.call());
            mbS += 1e3 * flow.bytesPerExchange() / measured.samples().meanNs();
            if (flow.trial().end(measured) instanceof PairTrial.Corrupt corrupt) {
                findings.add(corrupt.finding());
            }
        }
        return new Achieved(mbS, findings);
    }
}
