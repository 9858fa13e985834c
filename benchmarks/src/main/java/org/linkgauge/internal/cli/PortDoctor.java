package org.linkgauge.internal.cli;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.linkgauge.internal.analysis.diagnosis.PortComparison;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.format.text.PortTable;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.rank.HostCommands;
import org.linkgauge.internal.platform.host.Port;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.PortInfo;
import org.linkgauge.internal.transport.registry.Transports;

/** The part of {@code doctor} that holds the hosts' ports against each other. */
final class PortDoctor {
    private PortDoctor() {}

    /**
     * Starts a rank on each host, prints what they find, and returns an exit status.
     *
     * @param used the devices that carried data; other interfaces without hardware, such as containers', are left out
     */
    static int examine(Invocation invocation, Set<String> used, BugReport report) {
        JobSpec spec = new LaunchSettings(invocation)
                .jobs(List.of(Transports.named("tcp")), hosts -> Math.max(2, hosts.size()))
                .get(0);
        List<Endpoint> ranks;
        try (Job job = new Job(spec)) {
            report.ranks(job.start());
            List<HostCommands.Ports> ports = job.askEach(job.ranks(), rank -> new HostCommands.ReadPorts());
            job.finish();
            ranks = Endpoint.on(job.ranks().stream().map(job::host).toList()).stream()
                    .map(rank -> rank.withPorts(shown(ports.get(rank.rank()).byName(), used)))
                    .toList();
            ranks.forEach(
                    rank -> report.counters(rank.host(), ports.get(rank.rank()).byName()));
        } catch (RunFailure e) {
            Interruption.check();
            invocation.out().println("\nThe ports were not examined: " + RunFailure.explain(e));
            return ExitStatus.FAILED;
        }
        PortComparison comparison = PortComparison.ofHosts(ranks);
        invocation.out().print("\n" + PortTable.of(ranks).text());
        comparison.notes().forEach(note -> invocation.out().println("Note: " + note));
        comparison.findings().forEach(finding -> invocation.out().println("Finding: " + finding.message()));
        return comparison.findings().isEmpty() ? ExitStatus.FINE : ExitStatus.FINDING;
    }

    private static List<PortInfo> shown(Map<String, Port> ports, Set<String> used) {
        return ports.values().stream()
                .map(Port::info)
                .filter(port -> port.card() != null
                        || port.kind() != PortInfo.Kind.INTERFACE
                        || (used.contains(port.name()) && !port.name().equals("lo")))
                .toList();
    }
}
