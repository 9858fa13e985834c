package org.linkgauge.internal.measure.matrix;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.launch.Launcher;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.result.Endpoint;

/**
 * How the jobs of a matrix start.
 *
 * @param first the job of all ranks
 * @param restart how to start another with a rank on each of some hosts; null if mpirun or srun started this one, so that there can be no other
 */
public record Launch(JobSpec first, @Nullable Function<List<String>, Launcher> restart) {
    /** The ranks, if their hosts are known before they start. */
    public Optional<List<Endpoint>> plannedRanks() {
        Launcher launcher = first.launcher();
        List<String> hosts = IntStream.range(0, launcher.ranks())
                .mapToObj(rank -> launcher.local() ? Optional.of(Host.name()) : launcher.host(rank))
                .flatMap(Optional::stream)
                .toList();
        return hosts.isEmpty() ? Optional.empty() : Optional.of(Endpoint.on(hosts));
    }

    /** A job of these ranks alone, each on its own host. */
    JobSpec of(List<Endpoint> ranks) {
        return new JobSpec(
                first.transport(),
                requireNonNull(restart).apply(ranks.stream().map(Endpoint::host).toList()),
                first.options(),
                first.variables(),
                first.controlPort(),
                first.timeout());
    }
}
