package org.linkgauge.internal.cli;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Counts;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.measure.sweep.Plan;

/** The options by which {@code run} sweeps over the number of ranks or of pairs. Each count has jobs of its own. */
final class ScalingSettings {
    static final Setting<List<Integer>> RANKS = Setting.of(
            LaunchSettings.RANKS.name(),
            "LIST",
            "How many ranks to start. For collectives, several counts as 2,4,8 are measured in turn.",
            Setting.each(text -> Counts.parse(text, 2, LaunchSettings.MAX_RANKS)));
    static final Setting<List<Integer>> PAIRS = Setting.of(
            "concurrent-pairs",
            "LIST",
            "Run this many pairs at once and sum their rates, as 1,2,4. The first half of the hosts sends.",
            Setting.each(text -> Counts.parse(text, 1, LaunchSettings.MAX_RANKS / 2)));

    /** What to measure with one count, and its job for each transport. */
    record Count(Plan plan, List<JobSpec> jobs) {}

    private ScalingSettings() {}

    static List<Count> counts(Invocation invocation, int forks) {
        List<Pattern> patterns = invocation.get(SweepSettings.PATTERN);
        List<Integer> ranks = invocation.all(RANKS);
        List<Integer> pairs = invocation.all(PAIRS);
        if (!pairs.isEmpty()
                && (!ranks.isEmpty()
                        || patterns.stream().anyMatch(Pattern::collective)
                        || invocation.get(RunCommand.FIND_CLIFFS))) {
            throw new UsageException(
                    "--concurrent-pairs sets the ranks itself, and is for patterns of pairs; leave out --ranks, --find-cliffs and the collectives");
        }
        if (ranks.size() > 1 && !patterns.stream().allMatch(Pattern::collective)) {
            throw new UsageException(
                    "several --ranks are for collectives only; for patterns of pairs, use --concurrent-pairs");
        }
        if (ranks.size() + pairs.size() > 1
                && new LaunchSettings(invocation).direct().isPresent()) {
            throw LaunchSettings.needsLauncher("several counts of ranks or pairs");
        }
        if (!pairs.isEmpty()) {
            return pairs.stream()
                    .map(count -> count(halved(invocation, count), forks, count))
                    .toList();
        }
        return ranks.isEmpty()
                ? List.of(count(invocation, forks, 1))
                : ranks.stream()
                        .map(count -> count(invocation.with(RANKS, count.toString()), forks, 1))
                        .toList();
    }

    /** Senders go on the first half of the hosts, and receivers on the second. */
    private static Invocation halved(Invocation invocation, int pairs) {
        Invocation sized = invocation.with(RANKS, Integer.toString(2 * pairs));
        List<String> hosts = new LaunchSettings(invocation).hosts();
        int half = hosts.size() / 2;
        if (half == 0) {
            return sized;
        }
        int used = Math.min(half, pairs);
        if (pairs % used != 0 || invocation.has(LaunchSettings.RANKS_PER_HOST)) {
            throw new UsageException(pairs + " pairs are spread evenly over " + used
                    + " sending hosts; give a multiple of that, and no --ranks-per-host");
        }
        return sized.without(LaunchSettings.HOSTFILE)
                .with(
                        LaunchSettings.HOSTS,
                        Stream.concat(hosts.subList(0, used).stream(), hosts.subList(half, half + used).stream())
                                .collect(Collectors.joining(",")));
    }

    private static Count count(Invocation invocation, int forks, int pairs) {
        int perHost = invocation.find(LaunchSettings.RANKS_PER_HOST).orElse(1);
        boolean collective = invocation.get(SweepSettings.PATTERN).stream().anyMatch(Pattern::collective);
        List<JobSpec> jobs = new LaunchSettings(invocation)
                .jobs(
                        invocation.get(LaunchSettings.TRANSPORT),
                        hosts -> collective ? Math.max(2, Math.max(1, hosts.size()) * perHost) : 2);
        return new Count(
                SweepSettings.plan(invocation, forks)
                        .among(jobs.get(0).launcher().ranks(), pairs),
                jobs);
    }
}
