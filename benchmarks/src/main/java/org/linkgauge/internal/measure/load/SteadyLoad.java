package org.linkgauge.internal.measure.load;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.ForkJob;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.rank.Workload;

/** One load that lasts as long as a trial of plain JMH. */
public final class SteadyLoad implements ForkJob.Surroundings {
    private final LoadPlan plan;
    private final Workload probe;
    private final int ranks;
    private @Nullable Bulk bulk;

    /** The load is the plan's last. */
    public SteadyLoad(LoadPlan plan, Workload probe, int ranks) {
        this.plan = plan;
        this.probe = probe;
        this.ranks = ranks;
    }

    @Override
    public Map<String, String> ownOptions(int rank) {
        return rank == 0 || rank == ranks - 1 ? plan.probeOptions() : Map.of();
    }

    @Override
    public void begin(Job job) {
        LoadedRun.connect(job, plan);
        Load load = plan.loads().get(plan.loads().size() - 1);
        if (!load.equals(Load.NONE)) {
            bulk = LoadedRun.start(job, plan, probe, load, LoadedRun.calibrate(job, plan, probe));
        }
    }

    @Override
    public List<String> end() {
        if (bulk == null) {
            return List.of();
        }
        Bulk.Achieved achieved = bulk.stop();
        achieved.findings().forEach(finding -> {
            throw new RunFailure(finding.message());
        });
        return List.of(
                String.format(Locale.ROOT, "The load moved %.1f MB/s.", achieved.mbS()),
                "These figures count a stall once, so they can be far too low; 'linkgauge run --pattern loaded' counts every delayed probe.");
    }
}
