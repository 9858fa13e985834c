package org.linkgauge.internal.job;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.engine.link.Staging;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.job.rank.GpuCommands;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.RankRecord;

/** Has the ranks of a job stage alike: what one library cannot take, none is given. */
final class StagingAgreement {
    private StagingAgreement() {}

    /** Returns the ranks' provenance, with what they stage. */
    static List<RankRecord> reach(Job job, JobSpec spec, List<RankRecord> ranks) {
        Map<String, String> options = spec.options();
        Set<MemoryKind> kinds = job.askEach(job.ranks(), rank -> new GpuCommands.Ask(options)).stream()
                .flatMap(own -> own.kinds().stream())
                .collect(Collectors.toCollection(TreeSet::new));
        job.askEach(job.ranks(), rank -> new GpuCommands.Agree(new Staging(kinds)));
        GpuPathProbe.run(job, spec, kinds);
        String afterFailure = options.get(JobRecord.STAGED_AFTER_FAILURE);
        String names = kinds.stream().map(Names::of).collect(Collectors.joining(","));
        return kinds.isEmpty()
                ? ranks
                : ranks.stream().map(rank -> with(rank, names, afterFailure)).toList();
    }

    private static RankRecord with(RankRecord rank, String staged, @Nullable String afterFailure) {
        Map<String, String> facts = new TreeMap<>(rank.facts());
        facts.put(JobRecord.STAGED, staged);
        if (afterFailure != null) {
            facts.put(JobRecord.STAGED_AFTER_FAILURE, afterFailure);
        }
        return new RankRecord(rank.rank(), rank.host(), rank.cpu(), facts, rank.environment(), rank.jvmArgs());
    }
}
