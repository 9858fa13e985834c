package org.linkgauge.internal.transport;

import java.util.Map;
import java.util.Optional;
import org.linkgauge.internal.platform.host.Cpu;

/**
 * What a rank needs to open a transport.
 *
 * @param localRank its place among the ranks of its host
 * @param cpu where it is pinned
 * @param address an IP address of its host at which the other ranks can reach it
 * @param severalHosts whether some rank of the job is beyond its loopback interface
 * @param token random bytes of this job, by which ranks know each other's connections
 * @param timeoutMs the longest time without progress
 * @param options the values of transport options, by name
 */
public record LinkSetup(
        int rank,
        int ranks,
        int localRank,
        Cpu cpu,
        String address,
        boolean severalHosts,
        String token,
        long timeoutMs,
        Map<String, String> options) {

    public Optional<String> option(TransportOption option) {
        return Optional.ofNullable(options.get(option.name()));
    }
}
